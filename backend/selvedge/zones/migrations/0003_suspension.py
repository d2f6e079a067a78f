from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("zones", "0002_partial_and_moves")]

    operations = [
        migrations.AddField(
            model_name="zone",
            name="suspended_for",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
    ]
