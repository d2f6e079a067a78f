from typing import Any
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import success
from selvedge.api.views import route, tagged
from selvedge.delivery import actions
from selvedge.delivery.models import ErrorPage
from selvedge.delivery.pages import OCCASIONS, fetch_page, require_occasion
from selvedge.delivery.serializers import (
    CustomPagePutSerializer,
    CustomPageSerializer,
    CustomPageSummarySerializer,
    described,
)
from selvedge.zones.models import Zone
from selvedge.zones.views.base import ZoneScopedView


def _result(zone: Zone, occasion: str) -> Any:
    page = actions.find_page(zone, occasion)
    return CustomPageSerializer(described(occasion, page) | {"content": page and page.content}).data


class CustomPagesView(ZoneScopedView):
    @route("list_custom_pages", needs=Permission.CUSTOM_PAGES_READ, result=CustomPageSummarySerializer, many=True)
    def get(self, request: Request, zone_id: UUID) -> Response:
        pages = {page.occasion: page for page in ErrorPage.objects.filter(zone=self.zone(zone_id)).defer("content")}
        return success([CustomPageSummarySerializer(described(name, pages.get(name))).data for name in OCCASIONS])


class CustomPageView(ZoneScopedView):
    @route("get_custom_page", needs=Permission.CUSTOM_PAGES_READ, result=CustomPageSerializer)
    def get(self, request: Request, zone_id: UUID, occasion: str) -> Response:
        zone = self.zone(zone_id)
        require_occasion(occasion)
        return tagged(_result(zone, occasion))

    @route(
        "replace_custom_page",
        needs=Permission.CUSTOM_PAGES_WRITE,
        body=CustomPagePutSerializer,
        result=CustomPageSerializer,
    )
    def put(self, request: Request, zone_id: UUID, occasion: str) -> Response:
        """The state `default` brings the edge's own page back."""
        zone = self.zone(zone_id)
        require_occasion(occasion)
        body = self.body()
        is_customized, content = body["state"] == "customized", body.get("content", "")
        url = body["url"] if is_customized and not content else ""
        if url:
            content = fetch_page(zone, url)
        with self.locked_zone(zone_id) as zone:
            self.refuse_if_stale(_result(zone, occasion))
            if is_customized:
                actions.customize_page(zone, occasion, content, url=url, actor=self.actor)
            else:
                actions.reset_page(zone, occasion, actor=self.actor)
            return tagged(_result(zone, occasion))
