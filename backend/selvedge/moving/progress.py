"""How far a move has come, by what was published and by the edges' own word."""

from django.db.models import QuerySet
from django.utils import timezone

from selvedge.api import sql
from selvedge.fleet.models import Entry
from selvedge.tls.models import CustomCertificate, KeyedCertificate, ManagedCertificate
from selvedge.tls.topics import CERTIFIED_NAME
from selvedge.zones.models import Zone

# The newest version of a scope that every edge serves over HTTPS. One that is cut off counts: it still gets visitors.
SERVED_VERSION = """
    SELECT min(coalesce(holding.version, 0)) FROM fleet_edge edge
    LEFT JOIN fleet_holding holding
      ON holding.edge_id = edge.id AND holding.scope_id = {scope} AND NOT edge.predates_https
"""


def served_version(zone: Zone) -> int:
    return sql.run(SERVED_VERSION.format(scope="%s"), zone.id)[0][0] or 0


def certified_hosts(zone: Zone, version: int) -> set[str]:
    """The hosts of the unexpired certificates that an edge with this version of the zone can show."""
    unexpired = {"zone": zone, "expires_on__gt": timezone.now()}
    managed = _hosts(ManagedCertificate.objects.filter(**unexpired, pack__isnull=False, version__lte=version))
    if not (uploaded := _hosts(CustomCertificate.objects.filter(**unexpired)) - managed):
        return managed
    # These have no version of their own, but their hosts' entries do.
    entries = Entry.objects.filter(scope_id=zone.id, value__isnull=False, version__lte=version)
    return managed | uploaded.intersection(_names(entries.filter(topic__startswith=CERTIFIED_NAME)))


def held_names(zone: Zone, version: int | None = None) -> list[str]:
    """The proxied names that answer with the origin for want of a certificate, or those that did by this version."""
    entries = Entry.objects.filter(scope_id=zone.id, depends_on__overlap=[zone.held_topic])
    return sorted(_names(entries if version is None else entries.filter(version__lte=version)))


def _hosts(certificates: QuerySet[KeyedCertificate]) -> set[str]:
    return {host for hosts in certificates.values_list("hosts", flat=True) for host in hosts}


def _names(entries: QuerySet[Entry]) -> list[str]:
    return [topic.partition(":")[2] for topic in entries.values_list("topic", flat=True)]
