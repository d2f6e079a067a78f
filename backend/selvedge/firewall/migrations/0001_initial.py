import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("changes", "0002_append_only"),
        ("fleet", "0003_rules"),
        ("zones", "0002_partial_and_moves"),
    ]

    operations = [
        migrations.CreateModel(
            name="Bookmark",
            fields=[
                (
                    "edge",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="fleet.edge",
                    ),
                ),
                ("run", models.BinaryField(default=b"")),
                (
                    "positions",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), default=list, size=None
                    ),
                ),
            ],
        ),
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
            name="AccessRule",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("owner_id", models.UUIDField()),
                (
                    "mode",
                    models.TextField(
                        choices=[
                            ("block", "Block"),
                            ("challenge", "Challenge"),
                            ("js_challenge", "Js Challenge"),
                            ("managed_challenge", "Managed Challenge"),
                            ("whitelist", "Allow"),
                        ]
                    ),
                ),
                (
                    "target",
                    models.TextField(
                        choices=[
                            ("ip", "Ip"),
                            ("ip6", "Ip6"),
                            ("ip_range", "Ip Range"),
                            ("asn", "Asn"),
                            ("country", "Country"),
                        ]
                    ),
                ),
                ("value", models.TextField(db_collation="C")),
                ("notes", models.TextField(default="")),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("modified_on", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "indexes": [models.Index(fields=["owner_id", "created_on", "id"], name="access_rules_by_age")],
                "constraints": [
                    models.UniqueConstraint(fields=("owner_id", "value"), name="one_access_rule_per_value")
                ],
            },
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
            name="Logbook",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("organization_id", models.UUIDField(db_index=True)),
                ("added_rows", models.IntegerField(default=0)),
                ("prune_on", models.DateTimeField(db_index=True)),
                (
                    "zone",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="zones.zone",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sample",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("occurred_at", models.DateTimeField()),
                ("visit", models.BinaryField()),
                (
                    "logbook",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="firewall.logbook",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SecurityEvent",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("occurred_at", models.DateTimeField()),
                ("ray", models.TextField()),
                ("edge", models.TextField()),
                (
                    "source",
                    models.TextField(
                        choices=[
                            ("operator", "Operator"),
                            ("access_rule", "Access Rule"),
                            ("custom_rule", "Custom Rule"),
                            ("security_level", "Security Level"),
                            ("rate_limit", "Rate Limit"),
                            ("managed_rule", "Managed Rule"),
                            ("work_budget", "Work Budget"),
                        ]
                    ),
                ),
                (
                    "action",
                    models.TextField(
                        choices=[
                            ("block", "Block"),
                            ("challenge", "Challenge"),
                            ("js_challenge", "Js Challenge"),
                            ("managed_challenge", "Managed Challenge"),
                            ("log", "Log"),
                            ("skip", "Skip"),
                            ("allow", "Allow"),
                        ]
                    ),
                ),
                (
                    "passage",
                    models.TextField(blank=True, choices=[("by_clearance", "By Clearance"), ("by_token", "By Token")]),
                ),
                ("ruleset_id", models.UUIDField(null=True)),
                ("rule_id", models.UUIDField(null=True)),
                ("executor_id", models.UUIDField(null=True)),
                ("score", models.BigIntegerField()),
                ("threshold", models.BigIntegerField()),
                ("matches", models.JSONField()),
                ("client_ip", models.GenericIPAddressField()),
                ("country", models.TextField(blank=True)),
                ("asn", models.BigIntegerField(null=True)),
                ("method", models.TextField()),
                ("is_secure", models.BooleanField()),
                ("version", models.TextField()),
                ("host", models.TextField()),
                ("path", models.TextField()),
                ("query", models.TextField(blank=True)),
                ("user_agent", models.TextField(blank=True)),
                ("referer", models.TextField(blank=True)),
                (
                    "logbook",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="firewall.logbook",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("occurred_at", models.DateTimeField()),
                (
                    "source",
                    models.TextField(
                        choices=[
                            ("operator", "Operator"),
                            ("access_rule", "Access Rule"),
                            ("custom_rule", "Custom Rule"),
                            ("security_level", "Security Level"),
                            ("rate_limit", "Rate Limit"),
                            ("managed_rule", "Managed Rule"),
                            ("work_budget", "Work Budget"),
                        ]
                    ),
                ),
                (
                    "action",
                    models.TextField(
                        blank=True,
                        choices=[
                            ("block", "Block"),
                            ("challenge", "Challenge"),
                            ("js_challenge", "Js Challenge"),
                            ("managed_challenge", "Managed Challenge"),
                            ("log", "Log"),
                            ("skip", "Skip"),
                            ("allow", "Allow"),
                        ],
                    ),
                ),
                ("rule_id", models.UUIDField()),
                ("hits", models.BigIntegerField()),
                ("verdicts", models.BigIntegerField()),
                ("dropped", models.BigIntegerField()),
                (
                    "logbook",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="firewall.logbook",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="EventSetting",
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
                "constraints": [models.UniqueConstraint(fields=("zone", "name"), name="one_eventsetting_per_name")],
            },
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
        migrations.AddConstraint(
            model_name="logbook",
            constraint=models.UniqueConstraint(fields=("zone", "organization_id"), name="one_logbook_per_owner"),
        ),
        migrations.AddIndex(
            model_name="sample",
            index=models.Index(fields=["logbook", "occurred_at"], name="samples_by_time"),
        ),
        migrations.AddIndex(
            model_name="securityevent",
            index=models.Index(fields=["logbook", "occurred_at", "id"], name="events_by_time"),
        ),
        migrations.AddIndex(
            model_name="securityevent",
            index=models.Index(fields=["logbook", "ray"], name="events_by_ray"),
        ),
        migrations.AddIndex(
            model_name="tally",
            index=models.Index(
                condition=models.Q(("source", "operator")), fields=["occurred_at"], name="operators_tallies"
            ),
        ),
        migrations.AddConstraint(
            model_name="tally",
            constraint=models.UniqueConstraint(
                fields=("logbook", "occurred_at", "source", "action", "rule_id"), name="one_tally_per_minute"
            ),
        ),
    ]
