from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("fleet", "0003_rules")]

    operations = [
        migrations.AddField("edge", "knows_countries", models.BooleanField(db_default=False)),
        migrations.AddField("edge", "knows_as_numbers", models.BooleanField(db_default=False)),
    ]
