"""Which changes must wait for a second person. Whatever is not known to be harmless does."""

from functools import cache, partial
from uuid import UUID

from selvedge.api import sql
from selvedge.approvals.exemptions import is_exempt
from selvedge.approvals.models import Approver, Exemption, Proposal, ProtectedZone
from selvedge.balancing.models import Balancer, Monitor, Pool
from selvedge.changes.actors import Actor
from selvedge.changes.edits import RowEdit
from selvedge.changes.gates import Judge
from selvedge.changes.recording import OpenChange
from selvedge.changes.scopes import ScopeKind, ScopeRef
from selvedge.organizations.models import Organization
from selvedge.rules.models import ListItem, RuleList, Ruleset
from selvedge.rules.uses import list_ids_used_by
from selvedge.zones.models import Zone, ZoneGrant, ZoneTransfer
from selvedge.zones.names import ancestors

_ZONE_IS_COVERED = """
    SELECT 1 FROM approvals_protectedzone WHERE zone_id = %s OR (organization_id = %s AND name = ANY(%s)) LIMIT 1
"""
_ORGANIZATION_HAS_RULE = "SELECT 1 FROM approvals_protectedzone WHERE organization_id = %s LIMIT 1"
# What the platform or its operator finds about a zone. No member can set them.
_FINDINGS = {"status", "is_served", "proof", "activated_on", "former_name_server_labels"}
# They reach the edges, but only the operator sets what does.
_OPERATORS_KINDS = {"organization", "spectrum_allotment"}


def gate(scope: ScopeRef, actor: Actor) -> Judge | None:
    if scope.kind == ScopeKind.ZONE:
        names = [scope.name, *ancestors(scope.name)]
        if sql.run(_ZONE_IS_COVERED, scope.id, scope.organization_id, names) and not is_exempt(actor, scope):
            return _judge_zones_change
    elif scope.kind == ScopeKind.ORGANIZATION and sql.run(_ORGANIZATION_HAS_RULE, scope.id):
        return _judge_organizations_change
    return None


def changed_columns(edit: RowEdit) -> set[str]:
    before, after = edit.before or {}, edit.after or {}
    return {name for name in before.keys() | after.keys() if before.get(name) != after.get(name)} - {"modified_on"}


def _judge_zones_change(change: OpenChange) -> bool:
    return not change.edits or not all(map(_is_harmless_to_zone, change.edits))


def _is_harmless_to_zone(edit: RowEdit) -> bool:
    if edit.kind.model in (ZoneGrant, ZoneTransfer):
        return edit.action == "delete"
    return edit.kind.model is Zone and edit.action == "update" and changed_columns(edit) <= _FINDINGS


def _judge_organizations_change(change: OpenChange) -> bool:
    guarded_ids = cache(partial(_guarded_ids, change.scope.id))

    def must_wait(edit: RowEdit) -> bool:
        model = edit.kind.model
        if model in (Approver, Ruleset):
            return True
        # One person may tighten the rule.
        if model is ProtectedZone:
            return edit.action != "create"
        if model is Exemption:
            return edit.action != "delete"
        if model in (RuleList, Pool, Monitor):
            return edit.object_id in guarded_ids()
        if model is ListItem:
            return UUID((edit.after or edit.before or {})["rule_list_id"]) in guarded_ids()
        if model is Organization and edit.action == "delete":
            return True
        return bool(change.topics) and edit.kind.name not in _OPERATORS_KINDS

    return not change.edits or any(map(must_wait, change.edits))


def _guarded_ids(organization_id: UUID) -> set[UUID]:
    """With what waiting changes would use, or a pool could be shown harmless and then be pointed elsewhere."""
    waiting = Proposal.objects.waiting().filter(organization_id=organization_id)
    ids = used_ids(organization_id).union(*waiting.values_list("used_ids", flat=True))
    return ids | _monitors_of(ids)  # a pool may have been given another since the change was asked for


def _monitors_of(pool_ids: set[UUID]) -> set[UUID]:
    return set(filter(None, Pool.objects.filter(id__in=pool_ids).values_list("monitor_id", flat=True)))


def used_ids(organization_id: UUID) -> set[UUID]:
    """Of the lists, pools and monitors on which the zones under the rule depend."""
    names = set(ProtectedZone.objects.filter(organization_id=organization_id).values_list("name", flat=True))
    zones = Zone.objects.filter(organization_id=organization_id).values_list("id", "name")
    zone_ids = [key for key, name in zones if not names.isdisjoint([name, *ancestors(name)])]
    pool_ids = {UUID(key) for balancer in Balancer.objects.filter(zone_id__in=zone_ids) for key in balancer.pool_ids}
    return {*list_ids_used_by(organization_id, *zone_ids), *pool_ids, *_monitors_of(pool_ids)}
