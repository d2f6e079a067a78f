from uuid import uuid4

from cryptography.fernet import InvalidToken
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models, transaction
from django.utils import timezone

from selvedge.api import sql
from selvedge.changes.encryption import decrypt, encrypt
from selvedge.changes.scopes import ScopeKind


class Scope(models.Model):
    """The row that writers lock. It stays when its zone goes, so that the removal can be published."""

    id = models.UUIDField(primary_key=True)
    kind = models.TextField(choices=ScopeKind)
    version = models.BigIntegerField(default=0)


class Change(models.Model):
    """Names its zone, organization and actor by plain ids, because it outlives them. Append-only, by a trigger."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    scope = models.ForeignKey(Scope, models.PROTECT, db_index=False)
    version = models.BigIntegerField()
    organization_id = models.UUIDField(null=True)
    zone_id = models.UUIDField(null=True)
    shared_with = ArrayField(models.UUIDField(), null=True)
    scope_name = models.TextField()
    actor_id = models.UUIDField(null=True)
    actor_email = models.TextField()
    actor_token_id = models.UUIDField(null=True)
    actor_token_name = models.TextField()
    actor_via = models.TextField()
    actor_ip = models.GenericIPAddressField(null=True)
    request_line = models.TextField()
    user_agent = models.TextField()
    succeeded = models.BooleanField(default=True)
    summary = models.TextField()
    # What a reader must hold to see all of its edits.
    permissions = ArrayField(models.TextField())
    reaches_edges = models.BooleanField()
    created_on = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scope", "version"], name="one_change_per_version")]
        indexes = [
            models.Index(fields=["organization_id", "-created_on"], name="changes_of_organization"),
            GinIndex(fields=["shared_with"], condition=models.Q(shared_with__isnull=False), name="shared_changes"),
        ]


class Edit(models.Model):
    """One row before and after, with null where it did not exist. Or an event, with its details in `after`."""

    pk = models.CompositePrimaryKey("change", "position")
    change = models.ForeignKey(Change, models.PROTECT, related_name="edits", db_index=False)
    position = models.IntegerField()
    kind = models.TextField()
    # "create", "update", "delete", or an event's name.
    action = models.TextField()
    format = models.SmallIntegerField()
    object_id = models.UUIDField()
    before = models.JSONField(null=True)
    after = models.JSONField(null=True)


class Secret(models.Model):
    """Something that must be read back, such as a TOTP seed. Rows point to it, so edits name it by id only."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    ciphertext = models.BinaryField()

    @classmethod
    def keep(cls, text: str) -> "Secret":
        with transaction.atomic(savepoint=False):
            sql.run("SELECT")  # begins the transaction, as `encrypt` asks
            return cls.objects.create(ciphertext=encrypt(text))

    def reveal(self) -> str:
        try:
            return decrypt(bytes(self.ciphertext))
        except InvalidToken:
            self.refresh_from_db()  # the wrapping key may have been replaced since this was read
            return decrypt(bytes(self.ciphertext))


class OutboxItem(models.Model):
    """A version that is not yet published, with the topics that it touched."""

    pk = models.CompositePrimaryKey("scope", "version")
    scope = models.ForeignKey(Scope, models.PROTECT, db_index=False)
    version = models.BigIntegerField()
    topics = ArrayField(models.TextField())
    # Lets the fast queue pass on a large item without reading it.
    size = models.IntegerField()
    created_on = models.DateTimeField(default=timezone.now)
