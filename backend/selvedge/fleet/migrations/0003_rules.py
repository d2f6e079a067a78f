from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("fleet", "0002_edge_certificates")]

    operations = [
        migrations.AddField("edge", "predates_firewall", models.BooleanField(db_default=False)),
        migrations.AddField("publication", "requires_version", models.BigIntegerField(db_default=0)),
        migrations.AddField("publication", "has_firewall", models.BooleanField(db_default=False)),
    ]
