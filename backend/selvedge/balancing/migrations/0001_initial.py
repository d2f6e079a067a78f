import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("fleet", "0007_dnssec"),
        ("organizations", "0004_traffic_permissions"),
        ("zones", "0002_partial_and_moves"),
    ]

    operations = [
        migrations.CreateModel(
            name="Monitor",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("description", models.TextField()),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("modified_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("type", models.TextField()),
                ("port", models.IntegerField()),
                ("interval", models.IntegerField()),
                ("timeout", models.IntegerField()),
                ("retries", models.IntegerField()),
                ("consecutive_up", models.IntegerField()),
                ("consecutive_down", models.IntegerField()),
                ("method", models.TextField()),
                ("path", models.TextField()),
                ("header", models.JSONField()),
                ("expected_codes", models.TextField()),
                ("expected_body", models.TextField()),
                ("allow_insecure", models.BooleanField()),
                ("probe_zone", models.TextField()),
                (
                    "organization",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="organizations.organization"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Pool",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("description", models.TextField()),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("modified_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.TextField()),
                ("enabled", models.BooleanField()),
                ("disabled_at", models.DateTimeField(null=True)),
                ("origins", models.JSONField()),
                ("minimum_origins", models.IntegerField()),
                ("origin_steering", models.JSONField()),
                (
                    "monitor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="pools",
                        to="balancing.monitor",
                    ),
                ),
                (
                    "organization",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="organizations.organization"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="PoolReading",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "pool_id", "edge", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("pool_id", models.UUIDField()),
                ("is_healthy", models.BooleanField()),
                ("origins", models.JSONField()),
                (
                    "edge",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="fleet.edge"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Balancer",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("description", models.TextField()),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("modified_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.TextField(db_collation="C")),
                ("enabled", models.BooleanField()),
                ("proxied", models.BooleanField()),
                ("ttl", models.IntegerField()),
                ("steering_policy", models.TextField()),
                ("default_pools", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                ("fallback_pool", models.TextField()),
                ("country_pools", models.JSONField()),
                ("random_steering", models.JSONField()),
                ("adaptive_routing", models.JSONField()),
                ("session_affinity", models.TextField()),
                ("session_affinity_ttl", models.IntegerField()),
                ("session_affinity_attributes", models.JSONField()),
                (
                    "zone",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="zones.zone"
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["zone", "name"], name="balancers_by_name")],
            },
        ),
    ]
