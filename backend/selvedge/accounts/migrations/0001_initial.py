import uuid

import django.contrib.postgres.fields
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
            name="AttemptCount",
            fields=[
                ("key", models.BinaryField(primary_key=True, serialize=False)),
                ("count", models.IntegerField()),
                ("expires_on", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="PlatformSettings",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.UUID("00000000-0000-0000-0000-000000000000"), primary_key=True, serialize=False
                    ),
                ),
                (
                    "sign_up",
                    models.TextField(
                        choices=[("open", "Open"), ("invitation", "Invitation"), ("closed", "Closed")],
                        default="invitation",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TokenSecret",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("digest", models.BinaryField(unique=True)),
                ("last_used_on", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("email", models.TextField(unique=True)),
                ("email_verified", models.BooleanField(default=False)),
                ("password_hash", models.TextField()),
                (
                    "strongest_factor",
                    models.SmallIntegerField(choices=[(0, "Password"), (1, "Code"), (2, "Security Key")], default=0),
                ),
                ("is_operator", models.BooleanField(default=False)),
                ("managed_by", models.UUIDField(null=True)),
                ("first_name", models.TextField(blank=True)),
                ("last_name", models.TextField(blank=True)),
                ("country", models.TextField(blank=True)),
                ("telephone", models.TextField(blank=True)),
                ("zipcode", models.TextField(blank=True)),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Ticket",
            fields=[
                ("digest", models.BinaryField(primary_key=True, serialize=False)),
                ("purpose", models.TextField()),
                ("details", models.JSONField(default=dict)),
                ("expires_on", models.DateTimeField(db_index=True)),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tickets",
                        to="accounts.user",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SignIn",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("digest", models.BinaryField(unique=True)),
                (
                    "began_with",
                    models.TextField(
                        choices=[
                            ("password", "a password"),
                            ("sso", "single sign-on"),
                            ("totp", "an authenticator app"),
                            ("recovery_code", "a recovery code"),
                            ("security_key", "a security key"),
                            ("passkey", "a passkey"),
                        ],
                        default="password",
                    ),
                ),
                ("confined_to", models.UUIDField(null=True)),
                (
                    "factor",
                    models.SmallIntegerField(choices=[(0, "Password"), (1, "Code"), (2, "Security Key")], default=0),
                ),
                ("proved_on", models.DateTimeField(default=django.utils.timezone.now, null=True)),
                ("ip", models.GenericIPAddressField(null=True)),
                ("user_agent", models.TextField(blank=True)),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_seen_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_on", models.DateTimeField(db_index=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="sign_ins", to="accounts.user"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SecurityKey",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.TextField()),
                ("credential_id", models.BinaryField(unique=True)),
                ("public_key", models.BinaryField()),
                (
                    "transports",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                ("is_passkey", models.BooleanField(default=False)),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("sign_count", models.BigIntegerField(default=0)),
                ("last_used_on", models.DateTimeField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="security_keys", to="accounts.user"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RecoveryCode",
            fields=[
                ("digest", models.BinaryField(primary_key=True, serialize=False)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="recovery_codes", to="accounts.user"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AuthenticatorApp",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_step", models.BigIntegerField(default=0)),
                (
                    "seed",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="changes.secret"
                    ),
                ),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="authenticator_app",
                        to="accounts.user",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("organization_id", models.UUIDField(db_index=True, null=True)),
                ("name", models.TextField()),
                ("policies", models.JSONField()),
                (
                    "allowed_ranges",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                (
                    "denied_ranges",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                ("record_limits", models.JSONField(default=list)),
                ("is_unmetered", models.BooleanField(default=False)),
                ("enabled", models.BooleanField(default=True)),
                ("not_before", models.DateTimeField(null=True)),
                ("expires_on", models.DateTimeField(null=True)),
                ("issued_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("modified_on", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "secret",
                    models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, to="accounts.tokensecret"),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tokens",
                        to="accounts.user",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ApiKey",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("issued_on", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "secret",
                    models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, to="accounts.tokensecret"),
                ),
                ("user", models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, to="accounts.user")),
            ],
        ),
    ]
