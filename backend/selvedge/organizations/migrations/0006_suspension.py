from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("organizations", "0005_notifications")]

    operations = [
        migrations.AddField(
            model_name="organization",
            name="suspended_for",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
    ]
