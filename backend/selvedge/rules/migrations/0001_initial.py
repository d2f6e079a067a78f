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
            name="Rule",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("owner_id", models.UUIDField(db_index=True)),
                ("rank", models.BigIntegerField()),
                ("ref", models.TextField()),
                ("description", models.TextField(blank=True)),
                ("enabled", models.BooleanField()),
                ("expression", models.TextField()),
                ("action", models.TextField()),
                ("action_parameters", models.JSONField(null=True)),
                ("ratelimit", models.JSONField(null=True)),
                ("logging", models.JSONField(null=True)),
                ("version", models.IntegerField(default=1)),
                ("modified_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("lowered", models.BinaryField(default=b"")),
            ],
            options={
                "ordering": ["rank", "id"],
            },
        ),
        migrations.CreateModel(
            name="RuleList",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("kind", models.TextField(choices=[("ip", "Ip"), ("asn", "Asn"), ("hostname", "Hostname")])),
                ("description", models.TextField(default="")),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("modified_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("items_modified_on", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="organizations.organization",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ListUse",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "rule", "rule_list", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "rule",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="list_uses",
                        to="rules.rule",
                    ),
                ),
                (
                    "rule_list",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="uses", to="rules.rulelist"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ListOperation",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("completed", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "rule_list",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="operations", to="rules.rulelist"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ListItem",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("value", models.TextField(db_collation="C")),
                ("includes_base", models.BooleanField(default=False)),
                ("comment", models.TextField(default="")),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("modified_on", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "organization",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="organizations.organization"
                    ),
                ),
                (
                    "rule_list",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="items",
                        to="rules.rulelist",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Ruleset",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("owner_id", models.UUIDField(db_index=True)),
                ("phase", models.TextField()),
                (
                    "kind",
                    models.TextField(
                        choices=[("zone", "Zone"), ("root", "Root"), ("custom", "Custom"), ("managed", "Managed")]
                    ),
                ),
                ("name", models.TextField()),
                ("description", models.TextField(blank=True)),
                ("version", models.IntegerField(default=0)),
                ("last_updated", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("kind", "custom"), _negated=True),
                        fields=("owner_id", "phase"),
                        name="one_entrypoint_per_phase",
                    )
                ],
            },
        ),
        migrations.AddField(
            model_name="rule",
            name="ruleset",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="rules", to="rules.ruleset"
            ),
        ),
        migrations.CreateModel(
            name="RulesetVersion",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "ruleset", "number", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("number", models.IntegerField()),
                ("heading", models.JSONField()),
                ("rules", models.JSONField()),
                (
                    "ruleset",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="rules.ruleset",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="rulelist",
            constraint=models.UniqueConstraint(fields=("organization", "name"), name="one_list_per_name"),
        ),
        migrations.AddConstraint(
            model_name="listitem",
            constraint=models.UniqueConstraint(fields=("rule_list", "value"), name="one_item_per_value"),
        ),
    ]
