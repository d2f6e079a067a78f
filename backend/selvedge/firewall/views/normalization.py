from typing import Any
from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.fields import Input, OfferedChoiceField
from selvedge.api.views import route, tagged
from selvedge.firewall.settings import NORMALIZATIONS, URL_NORMALIZATION
from selvedge.zones.actions.settings import change_settings
from selvedge.zones.models import Zone
from selvedge.zones.settings import read_setting
from selvedge.zones.views.base import ZoneScopedView

_ALWAYS_BOTH = "rules always see the normalized path, and the origin gets the path that they saw"


class UrlNormalizationSerializer(Input):
    type = serializers.ChoiceField(list(NORMALIZATIONS))
    scope = OfferedChoiceField(["both"], lacking={"incoming": _ALWAYS_BOTH, "none": _ALWAYS_BOTH})


def _shown(zone: Zone) -> dict[str, Any]:
    return {"type": read_setting(zone, URL_NORMALIZATION), "scope": "both"}


class UrlNormalizationView(ZoneScopedView):
    @route("get_url_normalization", needs=Permission.FIREWALL_READ, result=UrlNormalizationSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        return tagged(_shown(self.zone(zone_id)))

    @route(
        "update_url_normalization",
        needs=Permission.FIREWALL_WRITE,
        body=UrlNormalizationSerializer,
        result=UrlNormalizationSerializer,
    )
    def put(self, request: Request, zone_id: UUID) -> Response:
        with self.locked_zone(zone_id) as zone:
            return self.choose(zone, self.body()["type"])

    @route("reset_url_normalization", needs=Permission.FIREWALL_WRITE, result=UrlNormalizationSerializer)
    def delete(self, request: Request, zone_id: UUID) -> Response:
        with self.locked_zone(zone_id) as zone:
            return self.choose(zone, "cloudflare")

    def choose(self, zone: Zone, kind: str) -> Response:
        self.refuse_if_stale(_shown(zone))
        change_settings(zone, {URL_NORMALIZATION: kind}, actor=self.actor)
        return tagged(_shown(zone))
