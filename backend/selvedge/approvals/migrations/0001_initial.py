import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("organizations", "0005_notifications"),
        ("zones", "0002_partial_and_moves"),
    ]

    operations = [
        migrations.CreateModel(
            name="Approver",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("membership_id", models.UUIDField(unique=True)),
                ("user_id", models.UUIDField()),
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
            name="Proposal",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("organization_id", models.UUIDField()),
                ("zone_id", models.UUIDField(null=True)),
                ("scope_name", models.TextField()),
                ("author_id", models.UUIDField(null=True)),
                ("author_email", models.TextField()),
                ("author_token_id", models.UUIDField(null=True)),
                ("author_token_name", models.TextField()),
                ("author_via", models.TextField()),
                ("author_ip", models.GenericIPAddressField(null=True)),
                ("request_line", models.TextField()),
                ("user_agent", models.TextField()),
                (
                    "status",
                    models.TextField(
                        choices=[
                            ("draft", "Draft"),
                            ("awaiting_approval", "Awaiting Approval"),
                            ("applied", "Applied"),
                            ("rejected", "Rejected"),
                            ("withdrawn", "Withdrawn"),
                            ("expired", "Expired"),
                        ]
                    ),
                ),
                ("summary", models.TextField()),
                ("steps", models.JSONField(default=list)),
                ("edit_count", models.IntegerField(default=0)),
                (
                    "permissions",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                ("needs", models.JSONField(default=list)),
                ("fingerprint", models.TextField()),
                (
                    "used_ids",
                    django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), default=list, size=None),
                ),
                (
                    "secret_ids",
                    django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), default=list, size=None),
                ),
                ("approvals", models.JSONField(default=list)),
                ("closed_by", models.TextField()),
                ("reason", models.TextField()),
                ("change_id", models.UUIDField(null=True)),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_on", models.DateTimeField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["organization_id", "-created_on"], name="proposals_of_organization"),
                    models.Index(
                        condition=models.Q(("status__in", ("draft", "awaiting_approval"))),
                        fields=["expires_on"],
                        name="open_proposals",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="ProposedEdit",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "proposal", "position", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("position", models.IntegerField()),
                ("step", models.IntegerField()),
                ("kind", models.TextField()),
                ("action", models.TextField()),
                ("format", models.SmallIntegerField()),
                ("object_id", models.UUIDField()),
                ("before", models.JSONField(null=True)),
                ("after", models.JSONField(null=True)),
                (
                    "proposal",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="edits",
                        to="approvals.proposal",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ProtectedZone",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.TextField()),
                (
                    "organization",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="organizations.organization"
                    ),
                ),
                (
                    "zone",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="zones.zone"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Exemption",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("token_id", models.UUIDField()),
                ("token_digest", models.TextField()),
                ("reach", models.TextField()),
                (
                    "organization",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="organizations.organization"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("organization", "token_id"), name="one_exemption_per_token")
                ],
            },
        ),
    ]
