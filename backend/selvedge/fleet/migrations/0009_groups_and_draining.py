from uuid import uuid4

from django.contrib.postgres.fields import ArrayField
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("fleet", "0008_newest_entry_kind")]

    operations = [
        migrations.CreateModel(
            "EdgeGroup",
            [
                ("id", models.UUIDField(default=uuid4, primary_key=True, serialize=False)),
                ("name", models.TextField(unique=True)),
                ("public_addresses", ArrayField(models.TextField(), size=None)),
            ],
        ),
        migrations.AddField(
            "edge", "group", models.ForeignKey("fleet.edgegroup", models.PROTECT, null=True, related_name="edges")
        ),
        migrations.AddField("edge", "probe_address", models.TextField(blank=True, db_default="")),
        migrations.AddField("edge", "is_drained", models.BooleanField(default=False, db_default=False)),
        migrations.AddField("edge", "is_filled", models.BooleanField(default=True, db_default=True)),
    ]
