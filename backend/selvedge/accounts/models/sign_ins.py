from uuid import uuid4

from django.db import models
from django.utils import timezone

from selvedge.accounts.models.users import Factor, User


class SignIn(models.Model):
    """A browser's session. Its cookie is stored only as a hash."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    user = models.ForeignKey(User, models.CASCADE, related_name="sign_ins")
    digest = models.BinaryField(unique=True)
    # The strongest that it has shown, and when it last showed any.
    factor = models.SmallIntegerField(choices=Factor, default=Factor.PASSWORD.value)
    proved_on = models.DateTimeField(default=timezone.now)
    created_on = models.DateTimeField(default=timezone.now)
    expires_on = models.DateTimeField(db_index=True)
