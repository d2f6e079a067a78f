from uuid import UUID

from django.conf import settings
from django.db.models import Max
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import ANY_CREDENTIAL, Permission
from selvedge.accounts.views.base import AuthenticatedView
from selvedge.api.envelope import success
from selvedge.api.views import route
from selvedge.changes.models import Change
from selvedge.fleet.receipts import Version, receipts
from selvedge.fleet.roster import answered_addresses
from selvedge.fleet.serializers import EdgeReceiptSerializer, PlatformSerializer
from selvedge.zones.views import ZoneScopedView


class ZoneEdgesView(ZoneScopedView):
    @route("list_zone_edges", needs=Permission.ZONE_READ, result=EdgeReceiptSerializer, many=True)
    def get(self, request: Request, zone_id: UUID) -> Response:
        """Each edge's receipt for the zone's newest change."""
        zone = self.zone(zone_id)
        newest = Change.objects.filter(scope_id=zone.id, reaches_edges=True).aggregate(number=Max("version"))
        version = Version(zone.id, newest["number"])
        return success(EdgeReceiptSerializer(receipts([version])[version].edges, many=True).data)


class PlatformView(AuthenticatedView):
    @route("get_platform", needs=ANY_CREDENTIAL, result=PlatformSerializer)
    def get(self, request: Request) -> Response:
        """Where the edges can be reached."""
        platform = {
            "zone": settings.PLATFORM_ZONE,
            "addresses": answered_addresses(),
            "local": settings.LOCAL_STACK,
            "dns_port": settings.EDGE_DNS_PORT,
            "http_port": settings.EDGE_HTTP_PORT,
            "https_port": settings.EDGE_HTTPS_PORT,
        }
        return success(PlatformSerializer(platform).data)
