"""Who may read which changes and edits."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import Q, QuerySet

from selvedge.accounts.permissions import GROUPS, Level, Permission
from selvedge.changes.edits import RowEdit
from selvedge.changes.kinds import registered
from selvedge.changes.models import Change, Edit
from selvedge.changes.scopes import ScopeKind, ScopeRef
from selvedge.organizations.authorization import Rights
from selvedge.organizations.replaying import holds_in
from selvedge.rules.models.rulesets import Rule, Ruleset
from selvedge.rules.phases import phases

# A token's kind names what its user needs. Among an organization's changes, the token is the organization's.
_IN_ORGANIZATION = {Permission.TOKENS_READ: Permission.ORGANIZATION_TOKENS_READ}


def readable_changes(rights: Rights, organization_id: UUID) -> QuerySet[Change]:
    """Those whose every edit the caller may read."""
    everyones = Change.objects.all()
    changes = rights.restrict(everyones.filter(organization_id=organization_id), Permission.ZONE_READ)
    permissions = {kind.permission_in(scope) for kind in registered().values() for scope in ScopeKind}
    permissions |= {phase.needs(scope) for phase in phases().values() for scope in ScopeKind}
    for stored in permissions - {Permission.ZONE_READ}:
        if (
            isinstance(stored, Permission)
            and GROUPS[needed := _IN_ORGANIZATION.get(stored, stored)].level != Level.USER
        ):
            changes &= everyones.exclude(permissions__contains=[stored]) | rights.restrict(everyones, needed)
    if rights.actor.record_limits:  # a summary may name any record
        changes = changes.filter(
            ~Q(permissions__contains=[Permission.DNS_READ]) | Q(actor_token_id=rights.actor.token_id)
        )
    return changes


def scope_of(change: Change) -> ScopeRef:
    """As it was then."""
    kind = ScopeKind.ZONE if change.zone_id else ScopeKind.ORGANIZATION
    return ScopeRef(kind, change.scope_id, change.scope_name, change.organization_id)


def readable_edits(edits: Sequence[RowEdit], scope: ScopeRef, rights: Rights) -> list[RowEdit]:
    """Of a zone's edits that belong to no change yet. A rule needs what its phase needs."""
    if scope.kind != ScopeKind.ZONE:
        return list(edits)
    phase_of = {edit.object_id.hex: _row(edit)["phase"] for edit in edits if edit.kind.model is Ruleset}
    phase_of |= {key.hex: phase for key, phase in Ruleset.objects.filter(owner_id=scope.id).values_list("id", "phase")}
    held = {permission for permission in GROUPS if holds_in(rights, permission, scope)}

    def needed(edit: RowEdit) -> str:
        if edit.kind.model not in (Rule, Ruleset):
            return edit.kind.permission
        phase = phase_of.get(_row(edit).get("ruleset_id", edit.object_id.hex))
        return phases()[phase].read if phase else edit.kind.permission

    return [edit for edit in edits if needed(edit) in held]


def may_read_all_phases(change: Change, rights: Rights) -> bool:
    """A zone's deletion asks only for the firewall's permission, whatever the phases of the rules that went with it."""
    scope = scope_of(change)
    rulesets = Edit.objects.filter(change=change, kind="ruleset", action="delete").values_list("before", flat=True)
    return all(holds_in(rights, phases()[row["phase"]].needs(scope.kind), scope) for row in rulesets if row)


def _row(edit: RowEdit) -> dict[str, str]:
    return edit.after or edit.before or {}
