from uuid import uuid4

from django.db import models
from django.utils import timezone

from selvedge.accounts.models.users import Factor, User


class Method(models.TextChoices):
    """A way to show who one is. The labels finish sentences in the audit log."""

    PASSWORD = "password", "a password"
    SSO = "sso", "single sign-on"
    TOTP = "totp", "an authenticator app"
    RECOVERY_CODE = "recovery_code", "a recovery code"
    SECURITY_KEY = "security_key", "a security key"
    PASSKEY = "passkey", "a passkey"

    @property
    def factor(self) -> Factor:
        if self in (Method.SECURITY_KEY, Method.PASSKEY):
            return Factor.SECURITY_KEY
        return Factor.CODE if self in (Method.TOTP, Method.RECOVERY_CODE) else Factor.PASSWORD


class SignIn(models.Model):
    """A browser's session. Its cookie is stored only as a hash."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    user = models.ForeignKey(User, models.CASCADE, related_name="sign_ins")
    digest = models.BinaryField(unique=True)
    began_with = models.TextField(choices=Method, default=Method.PASSWORD.value)
    # The organization whose identity provider vouched for it, and which alone it reaches.
    confined_to = models.UUIDField(null=True)
    # The strongest that it has shown.
    factor = models.SmallIntegerField(choices=Factor, default=Factor.PASSWORD.value)
    # When it last showed something that counts as proof for a sensitive act.
    proved_on = models.DateTimeField(null=True, default=timezone.now)
    ip = models.GenericIPAddressField(null=True)
    user_agent = models.TextField(blank=True)
    created_on = models.DateTimeField(default=timezone.now)
    last_seen_on = models.DateTimeField(default=timezone.now)
    expires_on = models.DateTimeField(db_index=True)


class Ticket(models.Model):
    """A secret that works once, for one purpose and a short time: a link, a challenge, a half-finished sign-in."""

    digest = models.BinaryField(primary_key=True)
    purpose = models.TextField()
    user = models.ForeignKey(User, models.CASCADE, related_name="tickets", null=True)
    details = models.JSONField(default=dict)
    expires_on = models.DateTimeField(db_index=True)


class AttemptCount(models.Model):
    """What has been tried against one limit, in its present window."""

    key = models.BinaryField(primary_key=True)
    count = models.IntegerField()
    expires_on = models.DateTimeField(db_index=True)
