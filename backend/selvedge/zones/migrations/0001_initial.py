import uuid

import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.db import migrations, models

import selvedge.zones.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("organizations", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Zone",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.TextField(db_index=True)),
                (
                    "status",
                    models.TextField(
                        choices=[("pending", "Pending"), ("active", "Active"), ("moved", "Moved")], default="pending"
                    ),
                ),
                ("is_served", models.BooleanField(default=False)),
                (
                    "proof",
                    models.TextField(
                        blank=True, choices=[("delegation", "Delegation"), ("txt", "Txt"), ("operator", "Operator")]
                    ),
                ),
                ("paused", models.BooleanField(default=False)),
                ("verification_key", models.TextField(default=selvedge.zones.models.new_verification_key)),
                (
                    "former_name_server_labels",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("modified_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("activated_on", models.DateTimeField(null=True)),
                ("check_due_on", models.DateTimeField(db_index=True, default=django.utils.timezone.now, null=True)),
                ("checked_on", models.DateTimeField(null=True)),
                ("check_problem", models.TextField(blank=True)),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="zones",
                        to="organizations.organization",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ZoneGrant",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("grantee_id", models.UUIDField()),
                ("granted_by", models.UUIDField(null=True)),
                ("name", models.TextField()),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "zone",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="grants",
                        to="zones.zone",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ZoneTransfer",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("recipient_id", models.UUIDField(db_index=True)),
                ("offered_by", models.UUIDField(null=True)),
                ("expires_on", models.DateTimeField()),
                ("zone", models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, to="zones.zone")),
            ],
        ),
        migrations.AddIndex(
            model_name="zone",
            index=models.Index(
                django.contrib.postgres.indexes.OpClass(
                    django.db.models.functions.text.Reverse("name"), "text_pattern_ops"
                ),
                name="zones_by_suffix",
            ),
        ),
        migrations.AddConstraint(
            model_name="zone",
            constraint=models.UniqueConstraint(
                fields=("organization", "name"), name="one_zone_per_name_and_organization"
            ),
        ),
        migrations.AddConstraint(
            model_name="zone",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_served", True)), fields=("name",), name="one_served_zone_per_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="zonegrant",
            constraint=models.UniqueConstraint(fields=("zone", "grantee_id", "name"), name="one_grant_per_name"),
        ),
    ]
