from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("zones", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="zonegrant",
            name="granted_by",
            field=models.UUIDField(null=True),
        ),
    ]
