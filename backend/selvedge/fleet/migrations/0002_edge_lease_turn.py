from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("fleet", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="edge",
            name="lease_turn",
            field=models.BigIntegerField(default=0),
        ),
    ]
