from collections.abc import Mapping, Sequence
from typing import Any

from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.changes.edits import RowEdit
from selvedge.changes.recording import OpenChange, changing, reload
from selvedge.traffic.lowering import TRAFFIC
from selvedge.traffic.models import PageRule
from selvedge.traffic.page_rules.lowering import lower_page_rule
from selvedge.zones.models import Zone

MAX_PAGE_RULES = 1000


def create_page_rule(zone: Zone, columns: Mapping[str, Any], *, actor: Actor) -> PageRule:
    with changing(zone, actor=actor) as change:
        rule = PageRule.objects.create(zone=zone, **columns)
        change.created(rule)
        settle(change, change.edits[-1:])
    return rule


def edit_page_rule(rule: PageRule, columns: Mapping[str, Any], *, actor: Actor) -> None:
    with changing(rule.zone, actor=actor) as change:
        reload(rule)
        earlier = len(change.edits)
        with change.editing(rule):
            vars(rule).update(columns)
        settle(change, change.edits[earlier:])


def delete_page_rule(rule: PageRule, *, actor: Actor) -> None:
    with changing(rule.zone, actor=actor) as change:
        reload(rule)
        change.delete(rule)


def settle(change: OpenChange, edits: Sequence[RowEdit]) -> None:
    """Makes the edge's form of the rules that the edits have left, and has the edge's binary load them."""
    rules = PageRule.objects.filter(zone_id=change.scope.id)
    if not (written := list(rules.filter(id__in=[edit.object_id for edit in edits]).select_related("zone"))):
        return
    if rules.count() > MAX_PAGE_RULES:
        raise Invalid(f"A zone may have at most {MAX_PAGE_RULES:,} page rules. A list of redirects holds far more.")
    for rule in written:
        rule.lowered = lower_page_rule(rule, rule.zone.name).SerializeToString()
    PageRule.objects.bulk_update(written, ["lowered"])
    if (refusal := TRAFFIC.load(change.scope)) is not None:
        raise Invalid(f"The edges would refuse this beside the zone's redirects: {refusal.reason}")
