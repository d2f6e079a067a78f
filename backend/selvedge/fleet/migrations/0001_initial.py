import uuid

import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("changes", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Edge",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.TextField(unique=True)),
                ("control_address", models.TextField()),
                (
                    "public_addresses",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None),
                ),
                ("lease_holder", models.UUIDField(null=True)),
                ("lease_turn", models.BigIntegerField(default=0)),
                ("lease_ends_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("link_is_up", models.BooleanField(default=False)),
                ("link_problem", models.TextField(blank=True)),
                ("withheld_removals", models.IntegerField(default=0)),
                ("removals_confirmed", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Publication",
            fields=[
                (
                    "scope",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        serialize=False,
                        to="changes.scope",
                    ),
                ),
                ("version", models.BigIntegerField(default=0)),
                (
                    "digest",
                    models.BinaryField(
                        default=b"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"
                    ),
                ),
                ("size", models.BigIntegerField(default=0)),
                ("requires", models.UUIDField(null=True)),
                ("published_on", models.DateTimeField(db_index=True, null=True)),
                ("failed_version", models.BigIntegerField(default=0)),
                ("failed_on", models.DateTimeField(null=True)),
                ("failure", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Arrival",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "scope", "version", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("version", models.BigIntegerField()),
                ("arrived_on", models.DateTimeField()),
                (
                    "scope",
                    models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to="changes.scope"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Holding",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "scope", "edge", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("version", models.BigIntegerField()),
                ("digest", models.BinaryField()),
                ("refused_version", models.BigIntegerField(default=0)),
                ("refusal", models.TextField(blank=True)),
                ("edge", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="fleet.edge")),
                (
                    "scope",
                    models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to="changes.scope"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "scope", "key", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("key", models.BinaryField()),
                ("value", models.BinaryField(null=True)),
                ("version", models.BigIntegerField()),
                ("topic", models.TextField()),
                (
                    "depends_on",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), null=True, size=None),
                ),
                (
                    "scope",
                    models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to="changes.scope"),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["scope", "version"], name="entries_by_version"),
                    models.Index(condition=models.Q(("value", None)), fields=["scope"], name="removed_entries"),
                    django.contrib.postgres.indexes.GinIndex(
                        condition=models.Q(("depends_on__isnull", False)),
                        fastupdate=False,
                        fields=["depends_on"],
                        name="entries_by_dependency",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Lookup",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                (
                    "addresses",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), null=True, size=None),
                ),
                ("ttl", models.IntegerField(default=0)),
                ("due_on", models.DateTimeField(db_index=True)),
                (
                    "scope",
                    models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to="changes.scope"),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("scope", "name"), name="one_lookup_per_name")],
            },
        ),
    ]
