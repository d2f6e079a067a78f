from uuid import UUID, uuid4

from django.db import models
from django.utils import timezone

from selvedge.changes.scopes import ScopeKind, ScopeRef


class Factor(models.IntegerChoices):
    """How strongly a user is, or can be, authenticated. Weakest first."""

    PASSWORD = 0
    CODE = 1  # TOTP, or a recovery code
    SECURITY_KEY = 2


class User(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    email = models.TextField(unique=True)  # lower case
    email_verified = models.BooleanField(default=False)
    password_hash = models.TextField()  # empty for a user who came by single sign-on
    strongest_factor = models.SmallIntegerField(choices=Factor, default=Factor.PASSWORD.value)
    is_operator = models.BooleanField(default=False)
    # The organization whose identity provider made this user. None of the user's credentials reaches another.
    managed_by = models.UUIDField(null=True)
    first_name = models.TextField(blank=True)
    last_name = models.TextField(blank=True)
    country = models.TextField(blank=True)
    telephone = models.TextField(blank=True)
    zipcode = models.TextField(blank=True)
    created_on = models.DateTimeField(default=timezone.now)

    @property
    def scope(self) -> ScopeRef:
        return ScopeRef(ScopeKind.USER, self.id, self.email, audience=self._organization_ids)

    def _organization_ids(self) -> list[UUID]:
        return list(self.memberships.values_list("organization_id", flat=True))


class SignUpMode(models.TextChoices):
    OPEN = "open"
    INVITATION = "invitation"
    CLOSED = "closed"


class PlatformSettings(models.Model):
    """What the operator has set. There is at most one row, with the platform's id."""

    id = models.UUIDField(primary_key=True, default=UUID(int=0))
    sign_up = models.TextField(choices=SignUpMode, default=SignUpMode.INVITATION.value)

    @classmethod
    def current(cls) -> "PlatformSettings":
        return cls.objects.first() or cls()
