from django.db import migrations

TABLES = ["changes_change", "changes_edit"]


class Migration(migrations.Migration):
    dependencies = [("changes", "0001_initial")]

    operations = [
        migrations.RunSQL(
            """
            CREATE FUNCTION refuse_rewriting_history() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN
                RAISE insufficient_privilege USING MESSAGE = TG_TABLE_NAME || ' is append-only';
            END $$
            """,
            "DROP FUNCTION refuse_rewriting_history",
        ),
        *(
            migrations.RunSQL(
                f"CREATE TRIGGER {name} BEFORE {operations} ON {table} EXECUTE FUNCTION refuse_rewriting_history()",
                f"DROP TRIGGER {name} ON {table}",
            )
            for table in TABLES
            for name, operations in [("append_only", "UPDATE OR DELETE"), ("never_emptied", "TRUNCATE")]
        ),
    ]
