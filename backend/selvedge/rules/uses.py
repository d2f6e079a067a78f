"""Which rules use which lists."""

from collections.abc import Mapping, Set
from uuid import UUID

from selvedge.api import sql
from selvedge.api.errors import Invalid
from selvedge.rules.models.rulesets import ListUse


def list_ids_used_by(*scope_ids: UUID) -> set[UUID]:
    return set(ListUse.objects.filter(rule__owner_id__in=scope_ids).values_list("rule_list_id", flat=True))


def record_uses(lists_by_rule: Mapping[UUID, Set[UUID]]) -> None:
    """Also keeps the lists from being deleted meanwhile, which a zone's lock does not."""
    ListUse.objects.filter(rule_id__in=lists_by_rule).delete()
    if not (wanted := list(set[UUID]().union(*lists_by_rule.values()))):
        return
    if len(sql.run("SELECT id FROM rules_rulelist WHERE id = ANY(%s) FOR KEY SHARE", wanted)) < len(wanted):
        raise Invalid("A list that these rules use has just been deleted.")
    ListUse.objects.bulk_create(
        ListUse(rule_id=rule_id, rule_list_id=list_id) for rule_id, used in lists_by_rule.items() for list_id in used
    )
