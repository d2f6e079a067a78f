from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import success
from selvedge.api.views import route
from selvedge.dns.reading import ZoneRecords
from selvedge.moving.instructions import instructions_for
from selvedge.moving.outside import look_outside
from selvedge.moving.probe import Probe
from selvedge.moving.readiness import ReadinessCheck
from selvedge.moving.serializers import MoveSerializer, OriginProbeSerializer, ReadinessSerializer
from selvedge.zones.views.base import ZoneScopedView


class MoveView(ZoneScopedView):
    @route("get_move", needs=Permission.DNS_READ, result=MoveSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        """What to add at the host that has the zone's DNS, and which names still answer with their origins."""
        return success(MoveSerializer(instructions_for(self.zone(zone_id))).data)


class ReadinessView(ZoneScopedView):
    @route("check_readiness", needs=Permission.DNS_READ, result=ReadinessSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        """Asks the old name servers, the resolver and the origins, which can take 20 seconds."""
        zone = self.zone(zone_id)
        return success(ReadinessSerializer(look_outside(zone, lambda: ReadinessCheck(zone))).data)


class OriginProbeView(ZoneScopedView):
    @route("probe_origins", needs=Permission.TLS_READ, result=OriginProbeSerializer)
    def get(self, request: Request, zone_id: UUID) -> Response:
        """Visits the proxied records' origins, which can take 10 seconds, and proposes an SSL mode."""
        zone = self.zone(zone_id)
        context = {"shows_origins": self.rights.holds(Permission.DNS_READ, zone.organization_id, zone.id)}
        proposal = look_outside(zone, lambda: Probe(ZoneRecords(zone)))
        return success(OriginProbeSerializer(proposal, context=context).data)
