"""Which universal packs a zone has, and which hosts are in each."""

from collections.abc import Collection
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from selvedge.api import sql
from selvedge.changes.actors import SYSTEM
from selvedge.changes.recording import OpenChange, changing
from selvedge.tls.actions.packs import drop_universal_packs
from selvedge.tls.coverage import covers, host_for, is_certifiable, is_wildcard, main_hosts, wildcard_over
from selvedge.tls.models import AcmeOrder, CertificatePack, CoverageReview, ManagedCertificate, PackType, Setback
from selvedge.tls.settings import UNIVERSAL_SSL
from selvedge.zones.models import Zone
from selvedge.zones.settings import read_setting
from selvedge_workers.certificates import orders
from selvedge_workers.certificates.noticing import PROXYING_KINDS, is_proxied
from selvedge_workers.certificates.store import changing_pack

# A wildcard that cannot be renewed has this long to recover before its names are ordered one by one.
FALLBACK_MARGIN = timedelta(days=10)
MAX_FALLBACK_NAMES = 100

_NAMES = """
    SELECT name, key, value FROM fleet_entry, substr(topic, strpos(topic, ':') + 1) AS name
    WHERE scope_id = %s AND key > %s AND key < %s AND value IS NOT NULL
"""
_COVERED = " AND (name = ANY(%s) OR '*' || substr(name, strpos(name, '.')) = ANY(%s))"


def review(zone: Zone) -> bool:
    """Does what the zone's reviews ask for. Returns whether there were any."""
    if not (asked := list(CoverageReview.objects.filter(zone_id=zone.id))):
        return False
    # A zone without packs may have older names that nothing has announced.
    is_whole = any(each.names is None for each in asked) or not zone.packs.filter(type=PackType.UNIVERSAL).exists()
    failing = _failing_wildcards(zone)
    names = {name for each in asked for name in each.names or ()}
    if (is_whole or failing) and _wants_universal_ssl(zone):
        names = _proxied_names(zone.id)
    with changing(zone, actor=SYSTEM) as change:
        now = timezone.now()
        if _wants_universal_ssl(zone):
            _add_hosts(zone, _hosts_for(zone, names, failing))
        else:
            drop_universal_packs(change, zone.packs.all())
        if any(each.retries for each in asked):
            free = zone.packs.exclude(held_until__gt=now)
            Setback.objects.filter(pack__in=free).update(retry_on=now)
            AcmeOrder.objects.filter(pack__in=free).update(due_on=now)
        if is_whole:
            _leave_former_authority(change, zone)
            zone.packs.exclude(due_on__lt=now).update(due_on=now)
        CoverageReview.objects.filter(id__in=[each.id for each in asked]).delete()
    return True


def prune(pack: CertificatePack) -> None:
    """Drops the hosts that no proxied name needs any more, and the pack with its last."""
    zone = pack.zone
    # Any name at all keeps the main hosts.
    names = _proxied_names(zone.id, None if set(main_hosts(zone)) & set(pack.hosts) else pack.hosts)
    others = ManagedCertificate.objects.filter(pack__zone=zone, pack__type=PackType.UNIVERSAL).exclude(pack=pack)
    served = others.filter(deployed_on__isnull=False, expires_on__gt=timezone.now()).values_list("hosts", flat=True)
    certified_elsewhere = {host for hosts in served for host in hosts}
    needed = _hosts_for(zone, names, _failing_wildcards(zone))
    # After a change of the zone's type, a name relies on its old host until the new one has a certificate.
    relying = [name for name in names if not covers(certified_elsewhere, name)]
    needed.update(relying, map(wildcard_over, relying))
    if (kept := [host for host in pack.hosts if host in needed]) == pack.hosts:
        return
    with changing_pack(pack) as change:
        pack.hosts = kept
        pack.save(update_fields=["hosts"])
        pack.setbacks.exclude(host__in=kept).delete()
        if not kept:
            drop_universal_packs(change, zone.packs.filter(id=pack.id))


def _wants_universal_ssl(zone: Zone) -> bool:
    return zone.is_served and read_setting(zone, UNIVERSAL_SSL)


def _leave_former_authority(change: OpenChange, zone: Zone) -> None:
    """Its limits or its outage may be why the operator chose another."""
    for order in AcmeOrder.objects.filter(zone_id=zone.id).exclude(directory=settings.ACME_DIRECTORY):
        orders.drop(change, order)
    setbacks = Setback.objects.filter(pack__zone=zone).exclude(directory=settings.ACME_DIRECTORY)
    zone.packs.filter(id__in=setbacks.values("pack_id")).update(held_until=None)
    setbacks.delete()


def _proxied_names(zone_id: UUID, covered_by: Collection[str] | None = None) -> set[str]:
    query, hosts = (_NAMES, []) if covered_by is None else (_NAMES + _COVERED, [list(covered_by)] * 2)
    return {
        name
        for kind in PROXYING_KINDS
        for name, key, value in sql.run(query, zone_id, bytes([kind]), bytes([kind + 1]), *hosts)
        if is_proxied(key, value)
    }


def _failing_wildcards(zone: Zone) -> set[str]:
    setbacks = Setback.objects.filter(pack__zone=zone, pack__type=PackType.UNIVERSAL, falls_back_to_http=True)
    if not (wildcards := set(filter(is_wildcard, setbacks.values_list("host", flat=True)))):
        return wildcards
    lasting = ManagedCertificate.objects.filter(pack__zone=zone, expires_on__gt=timezone.now() + FALLBACK_MARGIN)
    return wildcards.difference(*lasting.values_list("hosts", flat=True))


def _hosts_for(zone: Zone, names: Collection[str], failing_wildcards: Collection[str]) -> set[str]:
    hosts = {host_for(zone, name) for name in names}
    if names:
        hosts.update(main_hosts(zone))
    stranded = (name for name in names if name != zone.name and wildcard_over(name) in failing_wildcards)
    hosts.update(sorted(stranded, key=lambda name: (len(name), name))[:MAX_FALLBACK_NAMES])
    return set(filter(is_certifiable, hosts))


def _add_hosts(zone: Zone, hosts: set[str]) -> None:
    packs = list(zone.packs.filter(type=PackType.UNIVERSAL).order_by("created_on"))
    missing = hosts.difference(*(pack.hosts for pack in packs))
    if main := [host for host in main_hosts(zone) if host in missing]:
        zone.packs.create(type=PackType.UNIVERSAL, hosts=main)
    rest, size = sorted(missing.difference(main)), settings.ACME_MAX_NAMES
    for pack in packs:
        if rest and (room := size - len(pack.hosts)) > 0 and f"*.{zone.name}" not in pack.hosts:
            pack.hosts, rest, pack.due_on = pack.hosts + rest[:room], rest[room:], timezone.now()
            pack.save(update_fields=["hosts", "due_on"])
    CertificatePack.objects.bulk_create(
        CertificatePack(zone=zone, type=PackType.UNIVERSAL, hosts=rest[start : start + size])
        for start in range(0, len(rest), size)
    )
