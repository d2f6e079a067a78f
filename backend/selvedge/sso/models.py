from uuid import UUID, uuid4

from django.conf import settings
from django.db import models
from django.utils import timezone

from selvedge.accounts.models import User
from selvedge.changes.models import Secret
from selvedge.organizations.models import Organization


def redirect_uri(organization_id: UUID) -> str:
    """Each organization has its own, so that no provider can have a code that is meant for another sent to it."""
    return f"{settings.PUBLIC_URL}/sso/callback/{organization_id.hex}"


class Connection(models.Model):
    """An organization's OpenID Connect provider."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    organization = models.OneToOneField(Organization, models.PROTECT, related_name="sso_connection")
    # What people type on the sign-in page.
    name = models.TextField(unique=True)
    issuer = models.TextField()
    client_id = models.TextField()
    client_secret = models.ForeignKey(Secret, models.PROTECT, related_name="+")
    # For newcomers who have no invitation. Null keeps them out.
    default_role_id = models.UUIDField(null=True)
    # As `granting.author_of` gives it.
    configured_by = models.UUIDField(null=True)
    created_on = models.DateTimeField(default=timezone.now)

    # Discovered when it is saved, so that a stranger who starts a sign-in makes us fetch nothing.
    authorization_endpoint = models.TextField()
    token_endpoint = models.TextField()
    jwks_uri = models.TextField()
    userinfo_endpoint = models.TextField(blank=True)
    auth_method = models.TextField()


class Identity(models.Model):
    """Who a user is to a provider. Sign-ins are matched by this, and never by an address."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    organization = models.ForeignKey(Organization, models.PROTECT, related_name="sso_identities", db_index=False)
    issuer = models.TextField()
    subject = models.TextField()
    user = models.ForeignKey(User, models.PROTECT, related_name="sso_identities", db_index=False)
    # As the provider gave it at the time, for people to tell identities apart.
    email = models.TextField(blank=True)
    created_on = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["organization", "issuer", "subject"], name="one_user_per_identity"),
            models.UniqueConstraint(fields=["user", "organization"], name="one_identity_per_member"),
        ]
