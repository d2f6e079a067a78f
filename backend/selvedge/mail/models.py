from uuid import uuid4

from django.db import models
from django.utils import timezone


class OutgoingMail(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    recipient = models.TextField()
    subject = models.TextField()
    # Encrypted, since it may hold a link that signs someone in.
    body = models.BinaryField()
    created_on = models.DateTimeField(default=timezone.now)
    due_on = models.DateTimeField(null=True, default=timezone.now, db_index=True)
