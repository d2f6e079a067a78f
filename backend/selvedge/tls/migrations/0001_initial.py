import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("changes", "0002_append_only"),
        ("zones", "0002_partial_and_moves"),
    ]

    operations = [
        migrations.CreateModel(
            name="CoverageReview",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("zone_id", models.UUIDField(db_index=True)),
                (
                    "names",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), null=True, size=None),
                ),
                ("retries", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Drill",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("started_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_on", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="ExpiryWarning",
            fields=[
                ("subject_id", models.UUIDField(primary_key=True, serialize=False)),
                ("expires_on", models.DateTimeField()),
                ("stage", models.SmallIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="RetiredCertificate",
            fields=[
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("zone_id", models.UUIDField()),
                ("pem", models.TextField()),
                ("directory", models.TextField()),
                ("ordered_on", models.DateTimeField(db_index=True)),
                ("expires_on", models.DateTimeField()),
                ("problem", models.TextField(blank=True)),
                ("retry_on", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="AcmeAccount",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("directory", models.TextField(unique=True)),
                ("url", models.TextField(blank=True)),
                ("contact", models.TextField(blank=True)),
                ("external_id", models.TextField(blank=True)),
                (
                    "caa_identities",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                ("held_until", models.DateTimeField(null=True)),
                ("new_orders_held_until", models.DateTimeField(null=True)),
                (
                    "key",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="changes.secret"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Authority",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "purpose",
                    models.TextField(
                        choices=[
                            ("local", "Local CA"),
                            ("origins", "Origin CA"),
                            ("workers", "Workers CA"),
                            ("edges", "Edges CA"),
                            ("clients", "Client CA"),
                            ("pulls", "Origin Pull CA"),
                        ]
                    ),
                ),
                ("owner_id", models.UUIDField()),
                ("pem", models.TextField()),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "key",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="changes.secret"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CertificatePack",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("type", models.TextField(choices=[("universal", "Universal"), ("advanced", "Advanced")])),
                ("hosts", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                ("validation_method", models.TextField(choices=[("txt", "Txt"), ("http", "Http")], default="txt")),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("due_on", models.DateTimeField(db_index=True, default=django.utils.timezone.now, null=True)),
                ("held_until", models.DateTimeField(null=True)),
                (
                    "delegated_names",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                (
                    "zone",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="packs", to="zones.zone"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AcmeOrder",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("zone_id", models.UUIDField(db_index=True)),
                ("directory", models.TextField()),
                ("url", models.TextField()),
                ("methods", models.JSONField()),
                ("is_rsa", models.BooleanField()),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("due_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("zone_version", models.BigIntegerField(null=True)),
                ("platform_version", models.BigIntegerField(null=True)),
                ("answered_on", models.DateTimeField(null=True)),
                (
                    "key",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="changes.secret"
                    ),
                ),
                (
                    "pack",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="order",
                        to="tls.certificatepack",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AdvancedPack",
            fields=[],
            options={
                "proxy": True,
                "indexes": [],
                "constraints": [],
            },
            bases=("tls.certificatepack",),
        ),
        migrations.CreateModel(
            name="Challenge",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("host", models.TextField()),
                ("method", models.TextField(choices=[("txt", "Txt"), ("http", "Http")])),
                ("token", models.TextField()),
                ("answer", models.TextField()),
                ("delegated_to", models.TextField(blank=True)),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="challenges", to="tls.acmeorder"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ClientCertificate",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("csr", models.TextField()),
                ("pem", models.TextField()),
                ("fingerprint", models.TextField(unique=True)),
                ("validity_days", models.IntegerField()),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_on", models.DateTimeField(db_index=True)),
                ("revoked_on", models.DateTimeField(null=True)),
                ("common_name", models.TextField(blank=True)),
                (
                    "authority",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="client_certificates",
                        to="tls.authority",
                    ),
                ),
                (
                    "zone",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="zones.zone"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="CustomCertificate",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("chain", models.TextField()),
                ("hosts", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                ("is_rsa", models.BooleanField()),
                ("expires_on", models.DateTimeField()),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("modified_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("priority", models.IntegerField(default=0)),
                (
                    "bundle_method",
                    models.TextField(choices=[("ubiquitous", "Ubiquitous"), ("force", "Force")], default="ubiquitous"),
                ),
                (
                    "key",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="changes.secret"
                    ),
                ),
                (
                    "zone",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="zones.zone"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="IssuedPullCertificate",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("chain", models.TextField()),
                ("hosts", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                ("is_rsa", models.BooleanField()),
                ("expires_on", models.DateTimeField()),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("modified_on", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "authority",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="pull_certificates",
                        to="tls.authority",
                    ),
                ),
                (
                    "key",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="changes.secret"
                    ),
                ),
                (
                    "zone",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="zones.zone"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ManagedCertificate",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("chain", models.TextField()),
                ("hosts", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                ("is_rsa", models.BooleanField()),
                ("expires_on", models.DateTimeField()),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("modified_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("directory", models.TextField(blank=True)),
                ("ordered_on", models.DateTimeField()),
                ("valid_from", models.DateTimeField()),
                ("version", models.BigIntegerField()),
                ("deployed_on", models.DateTimeField(null=True)),
                ("renew_on", models.DateTimeField()),
                ("ask_on", models.DateTimeField(null=True)),
                (
                    "key",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="changes.secret"
                    ),
                ),
                (
                    "pack",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="certificates",
                        to="tls.certificatepack",
                    ),
                ),
                (
                    "zone",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="zones.zone",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="OriginCertificate",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("csr", models.TextField()),
                ("pem", models.TextField()),
                ("fingerprint", models.TextField(unique=True)),
                ("validity_days", models.IntegerField()),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_on", models.DateTimeField(db_index=True)),
                ("revoked_on", models.DateTimeField(null=True)),
                ("hosts", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                ("request_type", models.TextField(choices=[("origin-rsa", "Rsa"), ("origin-ecc", "Ecc")])),
                (
                    "zone",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="zones.zone"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="PlacedOrder",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("organization_id", models.UUIDField()),
                ("zone_id", models.UUIDField()),
                ("placed_on", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "indexes": [models.Index(fields=["organization_id", "placed_on"], name="orders_of_organization")],
            },
        ),
        migrations.CreateModel(
            name="SealingKey",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("due_on", models.DateTimeField(null=True)),
                (
                    "secret",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="changes.secret"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Setback",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("host", models.TextField()),
                ("problem", models.TextField()),
                ("directory", models.TextField(blank=True)),
                ("since", models.DateTimeField()),
                ("failures", models.IntegerField(default=0)),
                ("retry_on", models.DateTimeField()),
                ("falls_back_to_http", models.BooleanField(default=False)),
                (
                    "pack",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="setbacks",
                        to="tls.certificatepack",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TicketSeed",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("not_before", models.DateTimeField()),
                (
                    "secret",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="changes.secret"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TlsSetting",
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
            },
        ),
        migrations.CreateModel(
            name="UploadedPullCertificate",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("chain", models.TextField()),
                ("hosts", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                ("is_rsa", models.BooleanField()),
                ("expires_on", models.DateTimeField()),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("modified_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("is_for_hosts", models.BooleanField()),
                ("text", models.TextField()),
                (
                    "key",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="changes.secret"
                    ),
                ),
                (
                    "zone",
                    models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="+", to="zones.zone"),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="PullHost",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("host", models.TextField()),
                ("enabled", models.BooleanField()),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("modified_on", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "zone",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="zones.zone"
                    ),
                ),
                (
                    "certificate",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="pull_hosts",
                        to="tls.uploadedpullcertificate",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="authority",
            constraint=models.UniqueConstraint(fields=("owner_id", "purpose"), name="one_authority_per_purpose"),
        ),
        migrations.AddIndex(
            model_name="clientcertificate",
            index=models.Index(fields=["zone", "created_on"], name="clientcertificates_of_zone"),
        ),
        migrations.AddIndex(
            model_name="clientcertificate",
            index=models.Index(
                condition=models.Q(("revoked_on", None)),
                fields=["zone", "authority", "expires_on"],
                name="unrevoked_client_certificates",
            ),
        ),
        migrations.AddIndex(
            model_name="customcertificate",
            index=models.Index(fields=["expires_on"], name="custom_certificates_by_expiry"),
        ),
        migrations.AddConstraint(
            model_name="issuedpullcertificate",
            constraint=models.UniqueConstraint(fields=("zone",), name="one_issued_pull_certificate"),
        ),
        migrations.AddIndex(
            model_name="origincertificate",
            index=models.Index(fields=["zone", "created_on"], name="origincertificates_of_zone"),
        ),
        migrations.AddConstraint(
            model_name="setback",
            constraint=models.UniqueConstraint(fields=("pack", "host"), name="one_setback_per_host"),
        ),
        migrations.AddConstraint(
            model_name="tlssetting",
            constraint=models.UniqueConstraint(fields=("zone", "name"), name="one_tlssetting_per_name"),
        ),
        migrations.AddConstraint(
            model_name="pullhost",
            constraint=models.UniqueConstraint(fields=("zone", "host"), name="one_pull_certificate_per_host"),
        ),
    ]
