from collections.abc import Mapping
from typing import Any
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import success
from selvedge.api.fields import IdSerializer
from selvedge.api.views import route, tagged
from selvedge.changes.kinds import find
from selvedge.traffic.models import PageRule, in_running_order
from selvedge.traffic.page_rules import actions
from selvedge.traffic.page_rules.serializers import (
    PageRuleInputSerializer,
    PageRulePatchSerializer,
    PageRuleQuery,
    PageRuleSerializer,
)
from selvedge.zones.models import Zone
from selvedge.zones.views import ZoneScopedView

READ, WRITE = Permission.PAGE_RULES_READ, Permission.PAGE_RULES_WRITE
_DEFAULTS = {"priority": 1, "is_active": False}


def _rule_of(zone: Zone, rule_id: UUID) -> PageRule:
    return find(PageRule.objects.filter(zone=zone), rule_id)


class PageRulesView(ZoneScopedView):
    @route("list_page_rules", needs=Permission.ZONE_READ, query=PageRuleQuery, result=PageRuleSerializer, many=True)
    def get(self, request: Request, zone_id: UUID) -> Response:
        """In the order in which they are tried. Empty without Page Rules Read, since octoDNS asks on every run."""
        zone = self.zone(zone_id)
        if not self.rights.holds(READ, zone.organization_id, zone.id):
            return success([])
        found = PageRule.objects.filter(zone=zone)
        if status := self.query.get("status"):
            found = found.filter(is_active=status == "active")
        rules = list(in_running_order(found).defer("lowered"))
        if self.query.get("order") == "status":
            rules.sort(key=lambda rule: rule.is_active)
        return success(PageRuleSerializer(rules if self.query["direction"] == "desc" else rules[::-1], many=True).data)

    @route("create_page_rule", needs=WRITE, body=PageRuleInputSerializer, result=PageRuleSerializer)
    def post(self, request: Request, zone_id: UUID) -> Response:
        rule = actions.create_page_rule(self.zone(zone_id), _DEFAULTS | self.body(), actor=self.actor)
        return tagged(PageRuleSerializer(rule).data)


class PageRuleView(ZoneScopedView):
    @route("get_page_rule", needs=READ, result=PageRuleSerializer)
    def get(self, request: Request, zone_id: UUID, pagerule_id: UUID) -> Response:
        return tagged(PageRuleSerializer(_rule_of(self.zone(zone_id), pagerule_id)).data)

    @route("replace_page_rule", needs=WRITE, body=PageRuleInputSerializer, result=PageRuleSerializer)
    def put(self, request: Request, zone_id: UUID, pagerule_id: UUID) -> Response:
        return self.edit(zone_id, pagerule_id, _DEFAULTS)

    @route("edit_page_rule", needs=WRITE, body=PageRulePatchSerializer, result=PageRuleSerializer)
    def patch(self, request: Request, zone_id: UUID, pagerule_id: UUID) -> Response:
        return self.edit(zone_id, pagerule_id, {})

    @route("delete_page_rule", needs=WRITE, result=IdSerializer)
    def delete(self, request: Request, zone_id: UUID, pagerule_id: UUID) -> Response:
        with self.locked_zone(zone_id) as zone:
            actions.delete_page_rule(self.fresh_rule(zone, pagerule_id), actor=self.actor)
        return success({"id": pagerule_id.hex})

    def edit(self, zone_id: UUID, rule_id: UUID, defaults: Mapping[str, Any]) -> Response:
        with self.locked_zone(zone_id) as zone:
            rule = self.fresh_rule(zone, rule_id)
            actions.edit_page_rule(rule, {**defaults, **self.body()}, actor=self.actor)
        return tagged(PageRuleSerializer(rule).data)

    def fresh_rule(self, zone: Zone, rule_id: UUID) -> PageRule:
        rule = _rule_of(zone, rule_id)
        self.refuse_if_stale(PageRuleSerializer(rule).data)
        return rule
