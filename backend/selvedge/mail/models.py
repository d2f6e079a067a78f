from uuid import uuid4

from django.db import models
from django.utils import timezone


class MailStatus(models.TextChoices):
    QUEUED = "queued"
    RETRYING = "retrying"
    SENT = "sent"
    FAILED = "failed"


class OutgoingMail(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    recipient = models.TextField()
    subject = models.TextField()
    # Encrypted, since it may hold a link that signs someone in. Erased once it is sent or given up.
    body = models.BinaryField()
    status = models.TextField(choices=MailStatus, default=MailStatus.QUEUED)
    attempts = models.IntegerField(default=0)
    # Why the last attempt failed.
    problem = models.TextField(default="")
    created_on = models.DateTimeField(default=timezone.now, db_index=True)
    attempted_on = models.DateTimeField(null=True)
    due_on = models.DateTimeField(null=True, default=timezone.now, db_index=True)
