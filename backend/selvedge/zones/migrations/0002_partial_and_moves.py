import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("organizations", "0001_initial"),
        ("zones", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Move",
            fields=[
                (
                    "zone",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to="zones.zone"
                    ),
                ),
                (
                    "certified_hosts",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                (
                    "remaining_names",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), null=True, size=None),
                ),
                ("seen_version", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.AddField(
            model_name="zone",
            name="awaits_certificate",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="zone",
            name="type",
            field=models.TextField(
                choices=[("full", "Full"), ("partial", "Partial")], db_default="full", default="full"
            ),
        ),
        migrations.AddIndex(
            model_name="zone",
            index=models.Index(
                condition=models.Q(("awaits_certificate", True)), fields=["id"], name="zones_awaiting_certificates"
            ),
        ),
    ]
