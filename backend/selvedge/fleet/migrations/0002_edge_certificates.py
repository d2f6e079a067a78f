from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("fleet", "0001_initial")]

    operations = [
        migrations.AddField("edge", "predates_https", models.BooleanField(db_default=False)),
        migrations.AddField("edge", "key_digest", models.TextField(blank=True, db_default="")),
        migrations.AddField("edge", "certified_until", models.DateTimeField(null=True)),
        migrations.AddField("edge", "renewal_due_on", models.DateTimeField(null=True)),
    ]
