import uuid

import django.contrib.postgres.fields
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("zones", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="DnsRecord",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.TextField(db_collation="C")),
                ("type", models.TextField(db_collation="C")),
                ("rdata", models.BinaryField()),
                ("content", models.TextField()),
                ("plain_text", models.TextField(blank=True)),
                ("ttl", models.IntegerField(default=1)),
                ("proxied", models.BooleanField(default=False)),
                ("settings", models.JSONField(default=dict)),
                ("comment", models.TextField(blank=True)),
                (
                    "tags",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                ("created_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("modified_on", models.DateTimeField(default=django.utils.timezone.now)),
                ("comment_modified_on", models.DateTimeField(null=True)),
                ("tags_modified_on", models.DateTimeField(null=True)),
                (
                    "zone",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="records",
                        to="zones.zone",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["zone", "name"], name="records_by_name"),
                    models.Index(
                        models.F("zone"), django.db.models.functions.text.Reverse("name"), name="records_by_suffix"
                    ),
                ],
            },
        ),
    ]
