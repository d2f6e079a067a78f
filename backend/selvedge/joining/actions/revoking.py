from django.conf import settings
from django.db import transaction

from selvedge.api import sql
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing, reload
from selvedge.changes.scopes import PLATFORM
from selvedge.contract import edge_pb2
from selvedge.fleet.actions import remove_edge
from selvedge.fleet.background import announce
from selvedge.fleet.models import Edge
from selvedge.fleet.receipts import LEASES_CHANNEL
from selvedge.joining.models import Revocation

# By today's entries, which for an edge that is behind are more than it had.
_HELD = """
    SELECT count(*) > 0,
           count(*) FILTER (WHERE scope.kind = 'zone' AND held.zones > 0),
           coalesce(sum(held.certificates), 0),
           count(*) FILTER (WHERE held.signing_keys > 0)
    FROM fleet_holding holding JOIN changes_scope scope ON scope.id = holding.scope_id,
    LATERAL (
        SELECT count(*) FILTER (WHERE key = %s) AS zones,
               count(*) FILTER (WHERE key > %s AND key < %s) AS certificates,
               count(*) FILTER (WHERE key = %s) AS signing_keys
        FROM fleet_entry
        WHERE scope_id = scope.id AND value IS NOT NULL AND (key IN (%s, %s) OR key > %s AND key < %s)
    ) held
    WHERE holding.edge_id = %s AND holding.version > 0
"""


def revoke(edge: Edge, *, actor: Actor) -> Revocation:
    """Takes the edge out of service for good: its key cannot join again."""
    zone, signing_key = bytes([edge_pb2.ZONE]), bytes([edge_pb2.SIGNING_KEY])
    certificates = bytes([edge_pb2.CERTIFICATE]), bytes([edge_pb2.CERTIFICATE + 1])
    with changing(PLATFORM, actor=actor) as change:
        reload(edge)
        ((holds_anything, zones, certificate_keys, signed_zones),) = sql.run(
            _HELD, zone, *certificates, signing_key, zone, signing_key, *certificates, edge.id
        )
        revocation = Revocation.objects.create(
            name=edge.name,
            key_digest=edge.key_digest,
            held_anything=holds_anything,
            zones=zones,
            certificate_keys=int(certificate_keys),
            signed_zones=signed_zones,
        )
        remove_edge(edge, actor=actor)
        change.summary = f"Revoked the edge {edge.name}"
        # Its push worker then drops the link now, and not at its next renewal.
        transaction.on_commit(lambda: announce(LEASES_CHANNEL))
    return revocation


def remedies(revocation: Revocation) -> list[str]:
    """What to do if the machine may be in other hands."""
    if not revocation.held_anything:
        return []
    steps = [
        "Run `selvedge manage reissue_certificates`, which replaces certificates' keys, the sealing key, "
        "session ticket seeds and the challenges' keys."
    ]
    if revocation.certificate_keys:
        steps.append("Have the owners of custom certificates replace them. That command lists them.")
    if revocation.signed_zones:
        steps.append("Have the owners of signed zones roll their zone-signing keys.")
    if revocation.zones:
        steps.append("Tell the zones' owners: it knew their origins, and any secret in their rules or monitors.")
    if settings.DASHBOARD_PORT:
        steps.append("Have users change their passwords and roll their tokens: it could pose as the dashboard.")
    return steps
