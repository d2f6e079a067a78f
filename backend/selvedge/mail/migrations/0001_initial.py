import uuid

import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="OutgoingMail",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("recipient", models.TextField()),
                ("subject", models.TextField()),
                ("body", models.BinaryField()),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("queued", "Queued"),
                            ("retrying", "Retrying"),
                            ("sent", "Sent"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                    ),
                ),
                ("attempts", models.IntegerField(default=0)),
                ("problem", models.TextField(default="")),
                ("created_on", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("attempted_on", models.DateTimeField(null=True)),
                ("due_on", models.DateTimeField(db_index=True, default=django.utils.timezone.now, null=True)),
            ],
        ),
    ]
