from contextlib import suppress
from functools import cached_property
from typing import Any
from uuid import UUID

from django.db.models import Count, Model, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, Greatest
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.accounts.views.base import lacking
from selvedge.api.envelope import success
from selvedge.api.errors import NotFound
from selvedge.api.fields import IdSerializer
from selvedge.api.views import route, tagged
from selvedge.changes.kinds import find
from selvedge.organizations.models import Organization
from selvedge.organizations.views.base import OrganizationScopedView
from selvedge.rules.actions import lists as actions
from selvedge.rules.addresses import read_range
from selvedge.rules.list_items import read_items
from selvedge.rules.list_rights import needed_for_list
from selvedge.rules.models.lists import ListItem, ListKind, ListOperation, RuleList
from selvedge.rules.models.rulesets import ListUse
from selvedge.rules.serializers.lists import (
    ListDescriptionSerializer,
    ListItemIdsSerializer,
    ListItemQuery,
    ListItemSerializer,
    ListItemsInfoSerializer,
    ListOperationSerializer,
    NewListItemsSerializer,
    NewListSerializer,
    RuleListSerializer,
    StartedOperationSerializer,
)

READ, WRITE = Permission.ORGANIZATION_FIREWALL_READ, Permission.ORGANIZATION_FIREWALL_WRITE


def _count(model: type[Model]) -> Coalesce:
    rows = model._default_manager.filter(rule_list=OuterRef("pk")).values("rule_list")
    return Coalesce(Subquery(rows.annotate(count=Count("*")).values("count")), 0)


def _counted_lists(organization: Organization) -> QuerySet[RuleList]:
    return RuleList.objects.filter(organization=organization).annotate(
        num_items=_count(ListItem),
        num_referencing_filters=_count(ListUse),
        last_modified_on=Greatest("modified_on", "items_modified_on"),
    )


def _shown(organization: Organization, list_id: UUID) -> Any:
    return RuleListSerializer(find(_counted_lists(organization), list_id)).data


def _searching(kind: str, text: str) -> Q:
    if kind == ListKind.REDIRECT:
        written = Q(redirect__source_url__icontains=text) | Q(redirect__target_url__icontains=text)
        return Q(value__icontains=text) | written
    if kind == ListKind.HOSTNAME:
        return Q(value__contains=text.lower())
    if kind == ListKind.ASN:
        return Q(value=text.upper().removeprefix("AS"))
    # A client looks for its new item as it wrote it.
    with suppress(ValueError):
        return Q(value__startswith=text.lower()) | Q(value=str(read_range(text)))
    return Q(value__startswith=text.lower())


class ListRightsView(OrganizationScopedView):
    """A route declares the firewall's permission, and that of any kind of list opens it. So check the one at hand."""

    @cached_property
    def permission(self) -> Permission:
        of_redirects = self.needed_for(ListKind.REDIRECT)
        holds_it = self.rights.holds(of_redirects, self.kwargs["account_id"])
        return of_redirects if holds_it else Permission(self.route.needs)

    def needed_for(self, kind: str) -> Permission:
        return needed_for_list(kind, writes=self.route.needs == WRITE)

    def allows(self, kind: str) -> bool:
        return self.rights.holds(self.needed_for(kind), self.kwargs["account_id"])

    def require(self, kind: str) -> None:
        if not self.allows(kind):
            raise lacking(self.needed_for(kind))


class ListsView(ListRightsView):
    @route("list_lists", needs=READ, result=RuleListSerializer, many=True)
    def get(self, request: Request, account_id: UUID) -> Response:
        """Those that the caller may read."""
        lists = _counted_lists(self.organization(account_id)).order_by("name")
        lists = lists.filter(kind__in=list(filter(self.allows, ListKind.values)))
        return success(RuleListSerializer(lists, many=True).data)

    @route("create_list", needs=WRITE, body=NewListSerializer, result=RuleListSerializer)
    def post(self, request: Request, account_id: UUID) -> Response:
        organization, body = self.organization(account_id), self.body()
        self.require(body["kind"])
        return tagged(_shown(organization, actions.create_list(organization, **body, actor=self.actor).id))


class OneListView(ListRightsView):
    def rule_list(self, account_id: UUID, list_id: UUID) -> RuleList:
        rule_list = find(RuleList.objects.filter(organization=self.organization(account_id)), list_id)
        self.require(rule_list.kind)
        return rule_list

    def refuse_if_list_is_stale(self, rule_list: RuleList) -> None:
        if "If-Match" in self.request.headers:
            self.refuse_if_stale(_shown(rule_list.organization, rule_list.id))


class ListView(OneListView):
    @route("get_list", needs=READ, result=RuleListSerializer)
    def get(self, request: Request, account_id: UUID, list_id: UUID) -> Response:
        return tagged(_shown(self.rule_list(account_id, list_id).organization, list_id))

    @route("describe_list", needs=WRITE, body=ListDescriptionSerializer, result=RuleListSerializer)
    def put(self, request: Request, account_id: UUID, list_id: UUID) -> Response:
        with self.locked_organization(account_id) as organization:
            rule_list = self.rule_list(account_id, list_id)
            self.refuse_if_list_is_stale(rule_list)
            actions.describe_list(rule_list, **self.body(), actor=self.actor)
            return tagged(_shown(organization, list_id))

    @route("delete_list", needs=WRITE, result=IdSerializer)
    def delete(self, request: Request, account_id: UUID, list_id: UUID) -> Response:
        """Refused while a rule uses it."""
        with self.locked_organization(account_id):
            rule_list = self.rule_list(account_id, list_id)
            self.refuse_if_list_is_stale(rule_list)
            actions.delete_list(rule_list, actor=self.actor)
        return success({"id": list_id.hex})


class ListItemsView(OneListView):
    @route("list_list_items", needs=READ, query=ListItemQuery, result=ListItemSerializer, info=ListItemsInfoSerializer)
    def get(self, request: Request, account_id: UUID, list_id: UUID) -> Response:
        """While there is more, `result_info.cursors.after` is the next request's `cursor`."""
        rule_list, size = self.rule_list(account_id, list_id), self.query["per_page"]
        items = rule_list.items.filter(value__gt=self.query.get("cursor", "")).order_by("value")
        if text := self.query.get("search"):
            items = items.filter(_searching(rule_list.kind, text))
        page = list(items[: size + 1])
        info: dict[str, Any] = {"cursors": {"after": page[size - 1].value} if len(page) > size else {}}
        return success(ListItemSerializer(page[:size], many=True).data, result_info=info)

    @route("add_list_items", needs=WRITE, body=NewListItemsSerializer, result=StartedOperationSerializer)
    def post(self, request: Request, account_id: UUID, list_id: UUID) -> Response:
        return self.put_items(self.rule_list(account_id, list_id), replace=False)

    @route("replace_list_items", needs=WRITE, body=NewListItemsSerializer, result=StartedOperationSerializer)
    def put(self, request: Request, account_id: UUID, list_id: UUID) -> Response:
        return self.put_items(self.rule_list(account_id, list_id), replace=True)

    @route("delete_list_items", needs=WRITE, body=ListItemIdsSerializer, result=StartedOperationSerializer)
    def delete(self, request: Request, account_id: UUID, list_id: UUID) -> Response:
        rule_list, item_ids = self.rule_list(account_id, list_id), [item["id"] for item in self.body()["items"]]
        with self.locked_organization(account_id):
            self.refuse_if_list_is_stale(rule_list)
            operation = actions.delete_items(rule_list, item_ids, actor=self.actor)
        return success(StartedOperationSerializer(operation).data)

    def put_items(self, rule_list: RuleList, *, replace: bool) -> Response:
        drafts = list(read_items(rule_list.kind, self.request.data))
        with self.locked_organization(rule_list.organization_id):
            self.refuse_if_list_is_stale(rule_list)
            operation = actions.put_items(rule_list, drafts, replace=replace, actor=self.actor)
        return success(StartedOperationSerializer(operation).data)


class ListItemView(OneListView):
    @route("get_list_item", needs=READ, result=ListItemSerializer)
    def get(self, request: Request, account_id: UUID, list_id: UUID, item_id: UUID) -> Response:
        return tagged(ListItemSerializer(find(self.rule_list(account_id, list_id).items.all(), item_id)).data)


class ListOperationView(ListRightsView):
    @route("get_list_operation", needs=READ, result=ListOperationSerializer)
    def get(self, request: Request, account_id: UUID, operation_id: UUID) -> Response:
        """Always completed, since an edit of items is answered only when it is stored."""
        operations = ListOperation.objects.filter(rule_list__organization=self.organization(account_id))
        if not (operation := operations.filter(id=operation_id).first()):
            raise NotFound("There is no such operation. Each is kept for a day.")
        self.require(operation.rule_list.kind)
        return tagged(ListOperationSerializer(operation).data)
