import uuid

import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Change",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("version", models.BigIntegerField()),
                ("organization_id", models.UUIDField(null=True)),
                ("zone_id", models.UUIDField(null=True)),
                (
                    "shared_with",
                    django.contrib.postgres.fields.ArrayField(base_field=models.UUIDField(), null=True, size=None),
                ),
                ("scope_name", models.TextField()),
                ("actor_id", models.UUIDField(null=True)),
                ("actor_email", models.TextField()),
                ("actor_token_id", models.UUIDField(null=True)),
                ("actor_token_name", models.TextField()),
                ("actor_via", models.TextField()),
                ("actor_ip", models.GenericIPAddressField(null=True)),
                ("request_line", models.TextField()),
                ("user_agent", models.TextField()),
                ("succeeded", models.BooleanField(default=True)),
                ("summary", models.TextField()),
                ("permissions", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                ("reaches_edges", models.BooleanField()),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Scope",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                (
                    "kind",
                    models.TextField(
                        choices=[
                            ("platform", "Platform"),
                            ("organization", "Organization"),
                            ("zone", "Zone"),
                            ("user", "User"),
                        ]
                    ),
                ),
                ("version", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Secret",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("ciphertext", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Edit",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "change", "position", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("position", models.IntegerField()),
                ("kind", models.TextField()),
                ("action", models.TextField()),
                ("format", models.SmallIntegerField()),
                ("object_id", models.UUIDField()),
                ("before", models.JSONField(null=True)),
                ("after", models.JSONField(null=True)),
                (
                    "change",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="edits",
                        to="changes.change",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="OutboxItem",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "scope", "version", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("version", models.BigIntegerField()),
                ("topics", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                ("size", models.IntegerField()),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "scope",
                    models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to="changes.scope"),
                ),
            ],
        ),
        migrations.AddField(
            model_name="change",
            name="scope",
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to="changes.scope"),
        ),
        migrations.AddIndex(
            model_name="change",
            index=models.Index(fields=["organization_id", "-created_on"], name="changes_of_organization"),
        ),
        migrations.AddIndex(
            model_name="change",
            index=django.contrib.postgres.indexes.GinIndex(
                condition=models.Q(("shared_with__isnull", False)), fields=["shared_with"], name="shared_changes"
            ),
        ),
        migrations.AddConstraint(
            model_name="change",
            constraint=models.UniqueConstraint(fields=("scope", "version"), name="one_change_per_version"),
        ),
    ]
