from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.api.envelope import success
from selvedge.api.fields import IdSerializer
from selvedge.api.queries import Page, Query, matching, ordering
from selvedge.api.views import tagged
from selvedge.changes.kinds import find
from selvedge.changes.recording import changing
from selvedge.changes.scopes import Scoped
from selvedge.firewall.actions import access as actions
from selvedge.firewall.models.access import AccessRule
from selvedge.firewall.serializers.access import (
    ORDER_COLUMNS,
    AccessRuleEditSerializer,
    AccessRuleQuery,
    AccessRuleSerializer,
    NewAccessRuleSerializer,
)
from selvedge.rules.addresses import read_range
from selvedge.rules.views.levels import LevelView, operation


def _rules_of(owner: Scoped) -> QuerySet[AccessRule]:
    return AccessRule.objects.filter(owner_id=owner.scope.id)


def _shown(owner: Scoped, rule: AccessRule) -> Any:
    return AccessRuleSerializer(rule, context={"scope": owner.scope}).data


def _spellings(text: str) -> list[str]:
    with suppress(ValueError):
        return [str(read_range(text))]
    return [text.upper(), f"AS{text}"]


def _conditions(query: Mapping[str, Any]) -> Iterator[Q]:
    for name, lookup in (("mode", "mode"), ("configuration__target", "target"), ("notes", "notes__icontains")):
        if name in query:
            yield Q(**{lookup: query[name]})
    if value := query.get("configuration__value"):
        yield Q(value__in=_spellings(value))
    if text := query.get("search"):
        yield Q(value__icontains=text) | Q(notes__icontains=text)


class AccessRulesView(LevelView):
    @operation("list_{}s", query=AccessRuleQuery, result=AccessRuleSerializer)
    def get(self, request: Request, **ids: UUID) -> Response:
        """A zone's list has its own alone. Its organization's hold for it too."""
        owner = self.owner()
        rules = _rules_of(owner).filter(matching(_conditions(self.query), self.query["match"]))
        page = Page(rules.order_by(*ordering(self.query, ORDER_COLUMNS[self.query["order"]])), self.query)
        return page.respond(AccessRuleSerializer(page.rows, many=True, context={"scope": owner.scope}).data)

    @operation("create_{}", query=Query, body=NewAccessRuleSerializer, result=AccessRuleSerializer)
    def post(self, request: Request, **ids: UUID) -> Response:
        owner, body = self.owner(), self.body()
        configuration = body.pop("configuration")
        return tagged(_shown(owner, actions.create_access_rule(owner, **body, **configuration, actor=self.actor)))


class AccessRuleView(LevelView):
    @operation("get_{}", result=AccessRuleSerializer)
    def get(self, request: Request, rule_id: UUID, **ids: UUID) -> Response:
        owner = self.owner()
        return tagged(_shown(owner, find(_rules_of(owner), rule_id)))

    @operation("edit_{}", query=Query, body=AccessRuleEditSerializer, result=AccessRuleSerializer)
    def patch(self, request: Request, rule_id: UUID, **ids: UUID) -> Response:
        with changing(owner := self.owner(), actor=self.actor):
            rule, body = find(_rules_of(owner), rule_id), self.body()
            self.refuse_if_stale(_shown(owner, rule))
            configuration = body.pop("configuration", {"target": rule.target, "value": rule.value})
            wanted = {"mode": rule.mode, "notes": rule.notes, **body, **configuration}
            actions.edit_access_rule(owner, rule, **wanted, actor=self.actor)
        return tagged(_shown(owner, rule))

    @operation("delete_{}", query=Query, result=IdSerializer)
    def delete(self, request: Request, rule_id: UUID, **ids: UUID) -> Response:
        with changing(owner := self.owner(), actor=self.actor):
            rule = find(_rules_of(owner), rule_id)
            self.refuse_if_stale(_shown(owner, rule))
            actions.delete_access_rule(owner, rule, actor=self.actor)
        return success({"id": rule_id.hex})
