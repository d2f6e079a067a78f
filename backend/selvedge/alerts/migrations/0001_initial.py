import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("changes", "0002_append_only"),
        ("mail", "0001_initial"),
        ("organizations", "0005_notifications"),
    ]

    operations = [
        migrations.CreateModel(
            name="AlertPolicy",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("description", models.TextField()),
                ("enabled", models.BooleanField()),
                (
                    "alert_type",
                    models.TextField(
                        choices=[
                            ("real_origin_monitoring", "Origin Unreachable"),
                            ("load_balancing_health_alert", "Pool Health"),
                            ("http_alert_origin_error", "Errors"),
                            ("clickhouse_alert_fw_anomaly", "Threats"),
                            ("dos_attack_l4", "Dns Flood"),
                            ("certificate_expiry_alert", "Certificate"),
                            ("change_refused_alert", "Refused"),
                            ("change_approval_alert", "Approval"),
                        ]
                    ),
                ),
                ("only", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                ("emails", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                ("webhook_ids", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("modified_on", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "organization",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="organizations.organization"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Incident",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("organization_id", models.UUIDField()),
                ("zone_id", models.UUIDField(null=True)),
                ("pool_id", models.UUIDField(null=True)),
                (
                    "alert_type",
                    models.TextField(
                        choices=[
                            ("real_origin_monitoring", "Origin Unreachable"),
                            ("load_balancing_health_alert", "Pool Health"),
                            ("http_alert_origin_error", "Errors"),
                            ("clickhouse_alert_fw_anomaly", "Threats"),
                            ("dos_attack_l4", "Dns Flood"),
                            ("certificate_expiry_alert", "Certificate"),
                            ("change_refused_alert", "Refused"),
                            ("change_approval_alert", "Approval"),
                        ]
                    ),
                ),
                ("subject", models.TextField()),
                ("title", models.TextField()),
                ("text", models.TextField()),
                ("path", models.TextField()),
                ("data", models.JSONField()),
                ("stage", models.IntegerField()),
                ("told", models.JSONField(default=dict)),
                ("started_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("calm_since", models.DateTimeField(null=True)),
                ("ended_on", models.DateTimeField(null=True)),
            ],
            options={
                "indexes": [models.Index(fields=["organization_id", "-started_on"], name="incidents_of_organization")],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("ended_on", None)),
                        fields=("alert_type", "organization_id", "subject"),
                        name="one_open_incident",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("url", models.TextField()),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_success", models.DateTimeField(null=True)),
                ("last_failure", models.DateTimeField(null=True)),
                (
                    "organization",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="organizations.organization"
                    ),
                ),
                (
                    "secret",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="changes.secret"
                    ),
                ),
                (
                    "signing_secret",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="changes.secret"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("organization_id", models.UUIDField()),
                ("zone_id", models.UUIDField(null=True)),
                ("event", models.TextField(choices=[("start", "Start"), ("end", "End"), ("test", "Test")])),
                ("alert_type", models.TextField()),
                ("policy_id", models.UUIDField(null=True)),
                ("policy_name", models.TextField()),
                ("mechanism", models.TextField(choices=[("email", "Email"), ("webhook", "Webhook")])),
                ("destination", models.TextField()),
                ("title", models.TextField()),
                ("text", models.TextField()),
                ("path", models.TextField()),
                ("data", models.JSONField(default=dict)),
                ("detail", models.TextField(default="")),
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
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("due_on", models.DateTimeField(default=django.utils.timezone.now, null=True)),
                (
                    "mail",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="mail.outgoingmail"
                    ),
                ),
                (
                    "incident",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="alerts.incident",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["organization_id", "-created_on"], name="deliveries_of_organization"),
                    models.Index(
                        condition=models.Q(("due_on__isnull", False)), fields=["due_on"], name="due_deliveries"
                    ),
                ],
            },
        ),
    ]
