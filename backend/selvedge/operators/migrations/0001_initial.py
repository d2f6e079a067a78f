import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("organizations", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="OperatorConsent",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("role_id", models.UUIDField()),
                ("ends_on", models.DateTimeField()),
                ("given_by", models.UUIDField(null=True)),
                ("given_by_email", models.TextField(blank=True)),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "organization",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="operator_consent",
                        to="organizations.organization",
                    ),
                ),
            ],
        ),
    ]
