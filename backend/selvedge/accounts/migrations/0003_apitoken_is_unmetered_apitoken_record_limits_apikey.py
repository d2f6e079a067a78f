import django.db.models.deletion
import django.utils.timezone
import uuid
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0002_attemptcount_signin_began_with_signin_ip_and_more'),
    ]

    operations = [
        migrations.AddField(
            model_name='apitoken',
            name='is_unmetered',
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name='apitoken',
            name='record_limits',
            field=models.JSONField(default=list),
        ),
        migrations.CreateModel(
            name='ApiKey',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ('issued_on', models.DateTimeField(default=django.utils.timezone.now)),
                ('secret', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, to='accounts.tokensecret')),
                ('user', models.OneToOneField(on_delete=django.db.models.deletion.PROTECT, to='accounts.user')),
            ],
        ),
    ]
