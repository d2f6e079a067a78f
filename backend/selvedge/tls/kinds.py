from collections.abc import Callable, Sequence

from django.db import models

from selvedge.accounts.permissions import Permission
from selvedge.changes.kinds import Kind, Snapshot, Topics, register
from selvedge.changes.undoing import Undo, always, needing, never
from selvedge.tls import topics
from selvedge.tls.actions import replaying
from selvedge.tls.actions.following import follow_settings
from selvedge.tls.models import (
    AdvancedPack,
    ClientCertificate,
    CustomCertificate,
    IssuedPullCertificate,
    KeyedCertificate,
    OriginCertificate,
    PullHost,
    TlsSetting,
    UploadedPullCertificate,
)
from selvedge.tls.settings import SETTINGS, refuse_contradictions
from selvedge.zones.settings import Feature, register_settings

_WRITERS = needing(Permission.TLS_WRITE)
_ISSUED = never("A certificate that was issued can only be revoked, and one that was revoked stays so.")


def _register(
    name: str,
    model: type[models.Model],
    noun: str,
    which: Callable[[Snapshot], str],
    touches: Topics,
    undo: Undo = always,
) -> None:
    """A zone's rows are deleted in the reverse of the order in which their kinds are registered."""
    register(
        Kind(
            name,
            model,
            nouns=(noun, f"{noun}s"),
            describe=lambda row: f"the {noun} {which(row)}",
            permission=Permission.TLS_READ,
            touches=touches,
            owner_columns=("zone_id",),
            secret_columns=("key_id",) if issubclass(model, KeyedCertificate) else (),
            writers=_WRITERS,
            undo=undo,
            is_derived=model is IssuedPullCertificate,
            settle=replaying.settle,
        )
    )


def _listed(hosts: Sequence[str]) -> str:
    return " and ".join(hosts) if len(hosts) <= 2 else f"{hosts[0]} and {len(hosts) - 1:,} other hosts"


def _for_hosts(certificate: Snapshot) -> str:
    return f"for {_listed(certificate['hosts'])}"


register_settings(
    Feature(
        TlsSetting,
        read=Permission.TLS_READ,
        write=Permission.TLS_WRITE,
        settings=SETTINGS,
        check=refuse_contradictions,
        follow=follow_settings,
    )
)
_register("tls_setting", TlsSetting, "TLS setting", lambda setting: setting["name"], topics.of_policy)
_register("custom_certificate", CustomCertificate, "custom certificate", _for_hosts, topics.of_served_certificate)
_register(
    "origin_certificate", OriginCertificate, "origin certificate", _for_hosts, topics.of_issued_certificate, _ISSUED
)
_register(
    "client_certificate",
    ClientCertificate,
    "client certificate",
    lambda certificate: certificate["common_name"] or certificate["fingerprint"][:16],
    topics.of_client_certificate,
    _ISSUED,
)
_register(
    "issued_pull_certificate", IssuedPullCertificate, "origin pull certificate", _for_hosts, topics.of_pull_certificate
)
_register(
    "uploaded_pull_certificate",
    UploadedPullCertificate,
    "uploaded origin pull certificate",
    lambda certificate: f"that expires on {certificate['expires_on'][:10]}",
    topics.of_pull_certificate,
)
_register(
    "pull_host",
    PullHost,
    "origin pull choice",
    lambda choice: f"for {choice['host']}",
    topics.of_policy,
    replaying.obstacle_to_pull_host,
)
register(
    Kind(
        "certificate_pack",
        AdvancedPack,
        nouns=("certificate pack", "certificate packs"),
        describe=lambda pack: f"the certificate pack {_for_hosts(pack)}",
        permission=Permission.TLS_READ,
        owner_columns=("zone_id",),
        unrecorded=("due_on", "held_until", "delegated_names"),
        writers=_WRITERS,
        undo=replaying.obstacle_to_pack,
        prepare=replaying.withdraw_packs,
        settle=replaying.settle,
    )
)
