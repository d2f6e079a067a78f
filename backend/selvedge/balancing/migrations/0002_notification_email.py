from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("balancing", "0001_initial")]
    operations = [migrations.AddField("pool", "notification_email", models.TextField(db_default="", default=""))]
