from uuid import uuid4

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from selvedge.accounts.models.users import User
from selvedge.changes.models import Secret


class SecurityKey(models.Model):
    """A WebAuthn credential."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    user = models.ForeignKey(User, models.PROTECT, related_name="security_keys")
    name = models.TextField()
    credential_id = models.BinaryField(unique=True)
    public_key = models.BinaryField()
    transports = ArrayField(models.TextField(), default=list)
    # It may sign its user in without a password.
    is_passkey = models.BooleanField(default=False)
    created_on = models.DateTimeField(default=timezone.now)
    sign_count = models.BigIntegerField(default=0)
    last_used_on = models.DateTimeField(null=True)


class AuthenticatorApp(models.Model):
    """TOTP."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    user = models.OneToOneField(User, models.PROTECT, related_name="authenticator_app")
    seed = models.OneToOneField(Secret, models.PROTECT, related_name="+")
    created_on = models.DateTimeField(default=timezone.now)
    # Only codes of later time steps are accepted.
    last_step = models.BigIntegerField(default=0)


class RecoveryCode(models.Model):
    """Stored only as a hash, and deleted when used."""

    digest = models.BinaryField(primary_key=True)
    user = models.ForeignKey(User, models.CASCADE, related_name="recovery_codes")
