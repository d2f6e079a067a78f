from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import success
from selvedge.api.errors import Invalid
from selvedge.api.fields import Output
from selvedge.api.views import route
from selvedge.firewall.demo_traffic import demo_host, send_demo_traffic
from selvedge.zones.views import ZoneScopedView


class DemoTrafficOfferSerializer(Output):
    is_available = serializers.BooleanField()
    host = serializers.CharField(allow_null=True)


class DemoTrafficSerializer(Output):
    host = serializers.CharField()
    sent = serializers.IntegerField()
    statuses = serializers.DictField(child=serializers.IntegerField(), help_text="How many answers had each status.")


class DemoTrafficView(ZoneScopedView):
    @route("get_demo_traffic", needs=Permission.FIREWALL_READ, result=DemoTrafficOfferSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        """It is available in the local stack, for a zone with a proxied name whose origin is on loopback."""
        host = demo_host(self.zone(zone_id))
        return success({"is_available": bool(host), "host": host})

    @route("send_demo_traffic", needs=Permission.FIREWALL_WRITE, result=DemoTrafficSerializer)
    def post(self, request: Request, zone_id: UUID) -> Response:
        """Sends ordinary requests and attacks through an edge. Their events follow within seconds."""
        if not (host := demo_host(self.zone(zone_id))):
            raise Invalid("Sample traffic is sent only in the local stack, to a proxied name with a loopback origin.")
        statuses = send_demo_traffic(host)
        return success(DemoTrafficSerializer({"host": host, "sent": statuses.total(), "statuses": statuses}).data)
