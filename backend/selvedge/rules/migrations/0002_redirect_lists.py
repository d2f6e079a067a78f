from django.db import migrations, models

KINDS = [("ip", "Ip"), ("asn", "Asn"), ("hostname", "Hostname"), ("redirect", "Redirect")]


class Migration(migrations.Migration):
    dependencies = [("rules", "0001_initial")]
    operations = [
        migrations.AddField("listitem", "redirect", models.JSONField(null=True)),
        migrations.AlterField("rulelist", "kind", models.TextField(choices=KINDS)),
    ]
