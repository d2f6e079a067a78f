import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import selvedge.organizations.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Organization",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.TextField()),
                (
                    "name_server_label",
                    models.TextField(default=selvedge.organizations.models.new_name_server_label, unique=True),
                ),
                (
                    "allowed_origin_ranges",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                (
                    "required_factor",
                    models.SmallIntegerField(choices=[(0, "Password"), (1, "Code"), (2, "Security Key")], default=0),
                ),
                ("idle_timeout_minutes", models.IntegerField(null=True)),
                ("absolute_timeout_minutes", models.IntegerField(null=True)),
                ("abuse_contact_email", models.TextField(blank=True)),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="CustomRole",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("description", models.TextField(blank=True)),
                ("permissions", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                (
                    "organization",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="custom_roles",
                        to="organizations.organization",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("email", models.TextField(db_index=True)),
                ("assignments", models.JSONField()),
                ("api_access_enabled", models.BooleanField(default=True)),
                ("ends_on", models.DateTimeField(null=True)),
                ("ends_after_days_unused", models.IntegerField(null=True)),
                ("is_operator_visit", models.BooleanField(default=False)),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_used_on", models.DateTimeField(null=True)),
                ("invited_by", models.UUIDField(null=True)),
                ("invited_by_operator", models.BooleanField(default=False)),
                ("invitation_digest", models.BinaryField(null=True, unique=True)),
                ("invitation_expires_on", models.DateTimeField(null=True)),
                ("invitation_was_mailed", models.BooleanField(default=False)),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to="accounts.user",
                    ),
                ),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to="organizations.organization",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("organization", "email"), name="one_membership_per_address")
                ],
            },
        ),
    ]
