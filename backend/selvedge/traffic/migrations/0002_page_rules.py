import uuid

from django.db import migrations, models
from django.utils import timezone


class Migration(migrations.Migration):
    dependencies = [("traffic", "0001_permissions"), ("zones", "0001_initial")]
    operations = [
        migrations.CreateModel(
            "PageRule",
            [
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("zone", models.ForeignKey("zones.zone", models.PROTECT, related_name="+")),
                ("pattern", models.TextField()),
                ("url", models.TextField()),
                ("status_code", models.IntegerField()),
                ("priority", models.IntegerField()),
                ("is_active", models.BooleanField()),
                ("created_on", models.DateTimeField(default=timezone.now)),
                ("modified_on", models.DateTimeField(default=timezone.now)),
                ("lowered", models.BinaryField(default=b"")),
            ],
        )
    ]
