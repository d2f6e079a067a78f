from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("fleet", "0007_dnssec")]

    operations = [migrations.AddField("edge", "newest_entry_kind", models.IntegerField(db_default=255))]
