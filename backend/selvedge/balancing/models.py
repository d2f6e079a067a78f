"""The columns have the API's names, and the nested ones its shapes."""

from uuid import uuid4

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Cast
from django.utils import timezone

from selvedge.fleet.models import Edge
from selvedge.organizations.models import Organization
from selvedge.zones.models import Zone


class Described(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    description = models.TextField()
    created_on = models.DateTimeField(default=timezone.now)
    modified_on = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class Monitor(Described):
    organization = models.ForeignKey(Organization, models.PROTECT, related_name="+")
    type = models.TextField()
    port = models.IntegerField()
    interval = models.IntegerField()
    timeout = models.IntegerField()
    retries = models.IntegerField()
    consecutive_up = models.IntegerField()
    consecutive_down = models.IntegerField()
    method = models.TextField()
    path = models.TextField()
    header = models.JSONField()
    expected_codes = models.TextField()
    expected_body = models.TextField()
    allow_insecure = models.BooleanField()
    probe_zone = models.TextField()


class Pool(Described):
    organization = models.ForeignKey(Organization, models.PROTECT, related_name="+")
    name = models.TextField()
    enabled = models.BooleanField()
    disabled_at = models.DateTimeField(null=True)
    # A list of `origins.Origin`.
    origins = models.JSONField()
    minimum_origins = models.IntegerField()
    origin_steering = models.JSONField()
    # The constraint is deferred, so `settling` gets to say which pools still use a monitor.
    monitor = models.ForeignKey(Monitor, models.DO_NOTHING, null=True, related_name="pools")
    # Members' addresses, apart by commas.
    notification_email = models.TextField(default="", db_default="")


class BalancerQuerySet(models.QuerySet["Balancer"]):
    def naming(self, pool_id: str) -> "BalancerQuerySet":
        return self.alias(countries=Cast("country_pools", models.TextField())).filter(
            models.Q(default_pools__contains=[pool_id])
            | models.Q(fallback_pool=pool_id)
            | models.Q(countries__contains=pool_id)
        )


class Balancer(Described):
    """It names pools by their ids in hex."""

    zone = models.ForeignKey(Zone, models.PROTECT, related_name="+", db_index=False)
    name = models.TextField(db_collation="C")
    enabled = models.BooleanField()
    proxied = models.BooleanField()
    ttl = models.IntegerField()
    steering_policy = models.TextField()
    default_pools = ArrayField(models.TextField())
    fallback_pool = models.TextField()
    country_pools = models.JSONField()
    random_steering = models.JSONField()
    adaptive_routing = models.JSONField()
    session_affinity = models.TextField()
    session_affinity_ttl = models.IntegerField()
    session_affinity_attributes = models.JSONField()

    objects = BalancerQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["zone", "name"], name="balancers_by_name")]

    @property
    def pool_ids(self) -> set[str]:
        return {self.fallback_pool, *self.default_pools}.union(*self.country_pools.values())


class PoolReading(models.Model):
    """What one edge last said of a pool. It is bookkeeping, and goes once the edge no longer reports the pool."""

    pk = models.CompositePrimaryKey("pool_id", "edge")
    pool_id = models.UUIDField()
    edge = models.ForeignKey(Edge, models.CASCADE, related_name="+")
    is_healthy = models.BooleanField()
    # A `health.Sighting` for each origin, by its identity in hex.
    origins = models.JSONField()
