from django.core.management import call_command


def test_every_change_to_a_model_has_its_migration(db, capsys):
    call_command("makemigrations", check=True, dry_run=True)
    assert capsys.readouterr().out == "No changes detected\n"
