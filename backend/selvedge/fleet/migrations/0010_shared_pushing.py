from django.contrib.postgres.fields import ArrayField
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("fleet", "0009_groups_and_draining")]
    operations = [
        migrations.CreateModel(
            "PushWorker",
            [
                ("id", models.UUIDField(primary_key=True, serialize=False)),
                ("turn", models.BigIntegerField()),
                ("present_until", models.DateTimeField()),
            ],
        ),
        migrations.AddField("edge", "caught_up_on", models.DateTimeField(null=True)),
        migrations.AddField("publication", "audience", ArrayField(models.UUIDField(), null=True)),
        migrations.AddIndex(
            "holding", models.Index(fields=["edge"], condition=models.Q(refused_version__gt=0), name="refusals")
        ),
    ]
