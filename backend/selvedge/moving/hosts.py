"""The names that a move is about."""

from selvedge.dns import claiming
from selvedge.tls.coverage import host_for, is_certifiable, main_hosts
from selvedge.zones.models import Zone


def by_prominence(name: str) -> tuple[int, bool, str]:
    """Where only some names can be looked at, the apex and `www` are among them."""
    return name.count("."), not name.startswith("www."), name


def proxied_names(zone: Zone) -> list[str]:
    return sorted(claiming.proxied_names(zone), key=by_prominence)


def hosts_to_certify(zone: Zone, names: list[str]) -> list[str]:
    hosts = dict.fromkeys([*main_hosts(zone), *(host_for(zone, name) for name in names)])
    return list(filter(is_certifiable, hosts))
