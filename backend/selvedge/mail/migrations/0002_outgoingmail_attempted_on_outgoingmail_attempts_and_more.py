import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("mail", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="outgoingmail",
            name="attempted_on",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="outgoingmail",
            name="attempts",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="outgoingmail",
            name="problem",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="outgoingmail",
            name="status",
            field=models.TextField(
                choices=[("queued", "Queued"), ("retrying", "Retrying"), ("sent", "Sent"), ("failed", "Failed")],
                default="queued",
            ),
        ),
        migrations.AlterField(
            model_name="outgoingmail",
            name="created_on",
            field=models.DateTimeField(db_index=True, default=django.utils.timezone.now),
        ),
    ]
