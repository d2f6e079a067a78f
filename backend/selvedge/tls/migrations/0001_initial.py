import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("changes", "0002_append_only"),
    ]

    operations = [
        migrations.CreateModel(
            name="Authority",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "purpose",
                    models.TextField(
                        choices=[
                            ("local", "Local CA"),
                            ("origins", "Origin CA"),
                            ("workers", "Workers CA"),
                            ("edges", "Edges CA"),
                            ("clients", "Client CA"),
                            ("pulls", "Origin Pull CA"),
                        ]
                    ),
                ),
                ("owner_id", models.UUIDField()),
                ("pem", models.TextField()),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "key",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="changes.secret"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("owner_id", "purpose"), name="one_authority_per_purpose")
                ],
            },
        ),
    ]
