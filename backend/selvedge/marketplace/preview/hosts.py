"""Which hosts a zone's previews may read."""

from selvedge.dns.aliases import answering
from selvedge.dns.names import is_host_name
from selvedge.dns.reading import ZoneRecords
from selvedge.marketplace.preview.limits import MAX_HOSTS_OFFERED
from selvedge.zones.models import Zone


def is_proxied(zone: Zone, host: str) -> bool:
    """Whether the edges take `host` for this zone's: by a wildcard too, but not below a delegation."""
    if not (zone.is_served and is_host_name(host)) or zone.suspension:
        return False
    return any(record.proxied and record.serves_http for record in answering(ZoneRecords(zone), host) or [])


def offered_hosts(zone: Zone) -> list[str]:
    """The likeliest to be the site comes first. A wildcard is offered as its `www`."""
    if not zone.is_served or zone.suspension:
        return []
    names = zone.records.filter(proxied=True).values_list("name", flat=True)
    hosts = filter(is_host_name, {f"www{name[1:]}" if name.startswith("*.") else name for name in names})
    return sorted(hosts, key=lambda host: (host != f"www.{zone.name}", host.count("."), host))[:MAX_HOSTS_OFFERED]
