from uuid import uuid4

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models.functions import Now
from django.utils import timezone

from selvedge.changes.models import Scope
from selvedge.contract import edge_pb2

NEWEST_ENTRY_KIND: int = max(edge_pb2.EntryKind.values())
# An edge counts as connected only while the worker that says so still holds its lease.
CONNECTED = models.Q(link_is_up=True, lease_ends_on__gt=Now())


class EdgeGroup(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    name = models.TextField(unique=True)
    # Anycast addresses or a balancer's. If there are any, they stand in for the members' own.
    public_addresses = ArrayField(models.TextField())


class Edge(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    # Also the name in its certificate.
    name = models.TextField(unique=True)
    control_address = models.TextField()
    public_addresses = ArrayField(models.TextField())
    group = models.ForeignKey(EdgeGroup, models.PROTECT, null=True, related_name="edges")
    # ADDRESS:PORT of its health endpoint, for other edges. Empty for the HTTP port of its public addresses.
    probe_address = models.TextField(blank=True, db_default="")
    # It is in no answer and fails its health endpoint, but serves whoever comes and takes changes.
    is_drained = models.BooleanField(default=False, db_default=False)
    # False from when it is added until it first holds every zone. Meanwhile it is in no answer.
    is_filled = models.BooleanField(default=True, db_default=True)

    lease_holder = models.UUIDField(null=True)
    # Only the push workers of earlier releases number their renewals here.
    lease_turn = models.BigIntegerField(default=0)
    lease_ends_on = models.DateTimeField(default=timezone.now)
    link_is_up = models.BooleanField(default=False)
    link_problem = models.TextField(blank=True)
    # It has been sent all that was published before. Null while that is not known of any time.
    caught_up_on = models.DateTimeField(null=True)
    # It is sent all but the entries for HTTPS.
    predates_https = models.BooleanField(db_default=False)
    # It is sent no origins for a zone to which a firewall applies.
    predates_firewall = models.BooleanField(db_default=False)
    # It is sent no apps, redirects or header rules.
    predates_apps = models.BooleanField(db_default=False)
    # It serves signed zones without their signatures.
    predates_dnssec = models.BooleanField(db_default=False)
    # It is sent none of the operator's lists, signatures or packet limits.
    predates_packets = models.BooleanField(db_default=False)
    # It is sent no entry of a higher EntryKind. Until it has said, it counts as knowing all.
    newest_entry_kind = models.IntegerField(db_default=255)
    # Whether its `--geoip` files tell these.
    knows_countries = models.BooleanField(db_default=False)
    knows_as_numbers = models.BooleanField(db_default=False)
    # Zones that the edge still serves because removing so many at once needs the operator's word, and that word.
    withheld_removals = models.IntegerField(default=0)
    removals_confirmed = models.BooleanField(default=False)

    # SHA-256 of the one key that it may show, in hex. Empty until the Edges CA has certified it.
    key_digest = models.TextField(blank=True, db_default="")
    certified_until = models.DateTimeField(null=True)
    renewal_due_on = models.DateTimeField(null=True)

    @property
    def is_certified(self) -> bool:
        return self.certified_until is not None and self.certified_until > timezone.now()

    @property
    def is_outdated(self) -> bool:
        return self.newest_entry_kind < NEWEST_ENTRY_KIND

    @property
    def is_connected(self) -> bool:
        return self.link_is_up and self.lease_ends_on > timezone.now()


class PushWorker(models.Model):
    """One run of a push loop. Those that are present share the edges equally."""

    id = models.UUIDField(primary_key=True)
    # Counts its renewals.
    turn = models.BigIntegerField()
    present_until = models.DateTimeField()


class Publication(models.Model):
    """A scope as the edges should hold it. Apart from Scope, so that publishing never waits for a writer."""

    scope = models.OneToOneField(Scope, models.PROTECT, primary_key=True)
    version = models.BigIntegerField(default=0)
    digest = models.BinaryField(default=bytes(32))
    size = models.BigIntegerField(default=0)  # of keys and values, in bytes
    # The scope that an edge must hold before this one makes sense, and at least which version of it.
    requires = models.UUIDField(null=True)
    requires_version = models.BigIntegerField(db_default=0)
    has_firewall = models.BooleanField(db_default=False)
    # The only edges that get it, unless all do. For the others it is empty.
    audience = ArrayField(models.UUIDField(), null=True)
    published_on = models.DateTimeField(null=True, db_index=True)

    failed_version = models.BigIntegerField(default=0)
    failed_on = models.DateTimeField(null=True)
    failure = models.TextField(blank=True)


class Entry(models.Model):
    """One compiled key and value. A removed one stays for a while without a value, so that deltas can name it."""

    pk = models.CompositePrimaryKey("scope", "key")
    scope = models.ForeignKey(Scope, models.PROTECT, db_index=False)
    key = models.BinaryField()
    value = models.BinaryField(null=True)
    version = models.BigIntegerField()
    # The topic that it is compiled from, and others that it must follow, as a flattened CNAME follows its target.
    topic = models.TextField()
    depends_on = ArrayField(models.TextField(), null=True)

    class Meta:
        indexes = [
            models.Index(fields=["scope", "version"], name="entries_by_version"),
            models.Index(fields=["scope"], condition=models.Q(value=None), name="removed_entries"),
            GinIndex(
                fields=["depends_on"],
                condition=models.Q(depends_on__isnull=False),
                fastupdate=False,
                name="entries_by_dependency",
            ),
        ]


class Lookup(models.Model):
    """The addresses of a name outside the zone, at which one of its flattened CNAMEs ends."""

    scope = models.ForeignKey(Scope, models.PROTECT, db_index=False)
    name = models.TextField()
    # Null until it has been resolved once.
    addresses = ArrayField(models.TextField(), null=True)
    ttl = models.IntegerField(default=0)
    due_on = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["scope", "name"], name="one_lookup_per_name")]


class Holding(models.Model):
    """What an edge itself has said about a scope. Receipts rest on nothing else."""

    pk = models.CompositePrimaryKey("scope", "edge")
    scope = models.ForeignKey(Scope, models.PROTECT, db_index=False)
    edge = models.ForeignKey(Edge, models.CASCADE)
    version = models.BigIntegerField()
    digest = models.BinaryField()
    refused_version = models.BigIntegerField(default=0)
    refusal = models.TextField(blank=True)

    class Meta:
        # Its condition names no column that an acknowledgement changes, so that one writes to no index.
        indexes = [models.Index(fields=["edge"], condition=models.Q(refused_version__gt=0), name="refusals")]


class Arrival(models.Model):
    """When every connected edge had acknowledged a version."""

    pk = models.CompositePrimaryKey("scope", "version")
    scope = models.ForeignKey(Scope, models.PROTECT, db_index=False)
    version = models.BigIntegerField()
    arrived_on = models.DateTimeField()
