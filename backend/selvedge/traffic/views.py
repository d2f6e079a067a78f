from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import success
from selvedge.api.fields import IdSerializer
from selvedge.api.queries import Query, direction_field, match_field
from selvedge.api.views import route
from selvedge.zones.views import ZoneScopedView


class PageRuleQuery(Query):
    status = serializers.ChoiceField(["active", "disabled"], required=False)
    order = serializers.ChoiceField(["status", "priority"], required=False)
    direction = direction_field("desc")
    match = match_field()


class PageRulesView(ZoneScopedView):
    @route("list_page_rules", needs=Permission.ZONE_READ, query=PageRuleQuery, result=IdSerializer, many=True)
    def get(self, request: Request, zone_id: UUID) -> Response:
        """Always empty, as page rules cannot be created. octoDNS asks for this list on every run."""
        self.zone(zone_id)
        return success([])
