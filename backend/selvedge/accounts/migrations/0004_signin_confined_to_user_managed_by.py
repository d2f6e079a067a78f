from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0003_apitoken_is_unmetered_apitoken_record_limits_apikey'),
    ]

    operations = [
        migrations.AddField(
            model_name='signin',
            name='confined_to',
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name='user',
            name='managed_by',
            field=models.UUIDField(null=True),
        ),
    ]
