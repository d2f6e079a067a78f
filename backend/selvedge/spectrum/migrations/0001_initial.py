import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("fleet", "0008_newest_entry_kind"),
        ("organizations", "0004_traffic_permissions"),
        ("zones", "0002_partial_and_moves"),
    ]

    operations = [
        migrations.CreateModel(
            name="EdgePorts",
            fields=[
                (
                    "edge",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="spectrum",
                        serialize=False,
                        to="fleet.edge",
                    ),
                ),
                ("ports", django.contrib.postgres.fields.ArrayField(base_field=models.IntegerField(), size=None)),
            ],
        ),
        migrations.CreateModel(
            name="Allotment",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("first_port", models.IntegerField()),
                ("last_port", models.IntegerField()),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("modified_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("udp_reply_factor", models.IntegerField(default=10)),
                ("comment", models.TextField(default="")),
                (
                    "organization",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="allotments",
                        to="organizations.organization",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Application",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("first_port", models.IntegerField()),
                ("last_port", models.IntegerField()),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("modified_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("checked_for", models.UUIDField()),
                ("name", models.TextField(db_collation="C")),
                ("dns_type", models.TextField(default="CNAME")),
                (
                    "connectivity",
                    models.TextField(choices=[("all", "All"), ("ipv4", "Ipv4"), ("ipv6", "Ipv6")], default="all"),
                ),
                ("transport", models.TextField(choices=[("tcp", "Tcp"), ("udp", "Udp")])),
                (
                    "origin_direct",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                ("origin_name", models.TextField(default="")),
                ("origin_port", models.TextField(default="")),
                (
                    "tls",
                    models.TextField(
                        choices=[("off", "Off"), ("flexible", "Flexible"), ("full", "Full"), ("strict", "Strict")],
                        default="off",
                    ),
                ),
                (
                    "proxy_protocol",
                    models.TextField(
                        choices=[("off", "Off"), ("v1", "V1"), ("v2", "V2"), ("simple", "Simple")], default="off"
                    ),
                ),
                ("ip_firewall", models.BooleanField(default=False)),
                (
                    "zone",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="spectrum_applications",
                        to="zones.zone",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["zone", "name"], name="spectrum_applications_by_name")],
            },
        ),
    ]
