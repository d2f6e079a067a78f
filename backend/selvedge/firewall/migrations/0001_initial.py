from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="ManagedRelease",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("version", models.PositiveIntegerField(default=0)),
                ("release", models.TextField(default="")),
                ("compiled_on", models.DateTimeField(null=True)),
                ("compiled", models.BinaryField(default=b"")),
                ("catalogue", models.JSONField(default=dict)),
                ("fingerprint", models.TextField(default="")),
                ("problem", models.TextField(default="")),
            ],
        ),
    ]
