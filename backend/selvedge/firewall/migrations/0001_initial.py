import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("changes", "0002_append_only"),
        ("zones", "0002_partial_and_moves"),
    ]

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
        migrations.CreateModel(
            name="ChallengeKey",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("not_before", models.DateTimeField()),
                (
                    "seed",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="changes.secret"
                    ),
                ),
                (
                    "token_key",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="changes.secret"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FirewallSetting",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("value", models.JSONField()),
                ("modified_on", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "zone",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="zones.zone"
                    ),
                ),
            ],
            options={
                "abstract": False,
                "constraints": [models.UniqueConstraint(fields=("zone", "name"), name="one_firewallsetting_per_name")],
            },
        ),
    ]
