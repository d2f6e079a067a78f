import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("fleet", "0009_groups_and_draining"),
    ]

    operations = [
        migrations.CreateModel(
            name="Revocation",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("key_digest", models.TextField(blank=True, db_index=True)),
                ("revoked_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("held_anything", models.BooleanField()),
                ("zones", models.IntegerField()),
                ("certificate_keys", models.IntegerField()),
                ("signed_zones", models.IntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="EdgeInvitation",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.TextField(unique=True)),
                ("group_id", models.UUIDField(null=True)),
                ("digest", models.BinaryField(unique=True)),
                ("expires_on", models.DateTimeField()),
                (
                    "edge",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="fleet.edge"
                    ),
                ),
            ],
        ),
    ]
