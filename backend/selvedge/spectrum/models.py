from uuid import uuid4

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

from selvedge.fleet.models import Edge
from selvedge.organizations.models import Organization
from selvedge.spectrum.ports import DirectOrigin, Ports
from selvedge.zones.models import Zone

DEFAULT_REPLY_FACTOR = 10


class PortRange(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    first_port = models.IntegerField()
    last_port = models.IntegerField()
    created_on = models.DateTimeField(default=timezone.now)
    modified_on = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    @property
    def ports(self) -> Ports:
        return Ports(self.first_port, self.last_port)

    @property
    def overlap(self) -> models.Q:
        """Selects the other rows that share a port with it."""
        return models.Q(first_port__lte=self.last_port, last_port__gte=self.first_port) & ~models.Q(id=self.id)


class Allotment(PortRange):
    """For TCP and UDP alike. No two overlap."""

    organization = models.ForeignKey(Organization, models.PROTECT, related_name="allotments")
    udp_reply_factor = models.IntegerField(default=DEFAULT_REPLY_FACTOR)
    comment = models.TextField(default="")


class Transport(models.TextChoices):
    TCP = "tcp"
    UDP = "udp"


class TlsMode(models.TextChoices):
    OFF = "off"
    FLEXIBLE = "flexible"
    FULL = "full"
    STRICT = "strict"


class ProxyProtocol(models.TextChoices):
    OFF = "off"
    V1 = "v1"
    V2 = "v2"
    SIMPLE = "simple"


class Connectivity(models.TextChoices):
    ALL = "all"
    IPV4 = "ipv4"
    IPV6 = "ipv6"


class Application(PortRange):
    zone = models.ForeignKey(Zone, models.PROTECT, related_name="spectrum_applications")
    # Whose ports it was checked against. A zone that moves must not bring a claim to its new organization's.
    checked_for = models.UUIDField()
    name = models.TextField(db_collation="C")
    dns_type = models.TextField(default="CNAME")
    connectivity = models.TextField(choices=Connectivity, default=Connectivity.ALL)
    transport = models.TextField(choices=Transport)
    # Either these, or the next two.
    origin_direct = ArrayField(models.TextField(), default=list)
    origin_name = models.TextField(default="")
    origin_port = models.TextField(default="")
    tls = models.TextField(choices=TlsMode, default=TlsMode.OFF)
    proxy_protocol = models.TextField(choices=ProxyProtocol, default=ProxyProtocol.OFF)
    ip_firewall = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["zone", "name"], name="spectrum_applications_by_name")]

    @property
    def protocol(self) -> str:
        return f"{self.transport}/{self.ports}"

    @property
    def direct_origins(self) -> list[DirectOrigin]:
        return [DirectOrigin.read(text) for text in self.origin_direct]


class EdgePorts(models.Model):
    """What an edge's `--spectrum` flags named when it last connected."""

    edge = models.OneToOneField(Edge, models.CASCADE, primary_key=True, related_name="spectrum")
    ports = ArrayField(models.IntegerField())
