import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("changes", "0001_initial"),
        ("organizations", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Connection",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.TextField(unique=True)),
                ("issuer", models.TextField()),
                ("client_id", models.TextField()),
                ("default_role_id", models.UUIDField(null=True)),
                ("configured_by", models.UUIDField(null=True)),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("authorization_endpoint", models.TextField()),
                ("token_endpoint", models.TextField()),
                ("jwks_uri", models.TextField()),
                ("userinfo_endpoint", models.TextField(blank=True)),
                ("auth_method", models.TextField()),
                (
                    "client_secret",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="changes.secret"
                    ),
                ),
                (
                    "organization",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sso_connection",
                        to="organizations.organization",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Identity",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("issuer", models.TextField()),
                ("subject", models.TextField()),
                ("email", models.TextField(blank=True)),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "organization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sso_identities",
                        to="organizations.organization",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sso_identities",
                        to="accounts.user",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("organization", "issuer", "subject"), name="one_user_per_identity"),
                    models.UniqueConstraint(fields=("user", "organization"), name="one_identity_per_member"),
                ],
            },
        ),
    ]
