"""DNS-01 for a zone whose DNS is elsewhere: a CNAME there leads the CA to a name in the platform zone."""

import hashlib
from collections.abc import Iterable

from django.conf import settings

from selvedge.tls.coverage import base_of
from selvedge.zones.models import Proof, Status, Zone


def dcv_uuid(zone: Zone) -> str:
    """Belongs to this claim of the name, so that a forgotten CNAME serves no later claimant."""
    return hashlib.sha256(zone.id.bytes + zone.verification_key.encode()).hexdigest()[:16]


def dcv_parent() -> str:
    return f"dcv.{settings.PLATFORM_ZONE}"


def dcv_target(zone: Zone) -> str:
    return f"_acme-challenge.{dcv_uuid(zone)}.{dcv_parent()}"


def challenge_name(host: str) -> str:
    return f"_acme-challenge.{base_of(host)}"


def challenge_names(hosts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(challenge_name, hosts)))


def needs_dcv(zone: Zone) -> bool:
    return zone.has_dns_elsewhere or zone.status == Status.MOVED


def may_use_dcv(zone: Zone) -> bool:
    """The operator's word says nothing about where the zone's DNS is."""
    return needs_dcv(zone) or zone.proof == Proof.OPERATOR
