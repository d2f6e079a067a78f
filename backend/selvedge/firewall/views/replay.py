from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.accounts.views.base import lacking
from selvedge.api.envelope import success
from selvedge.api.errors import Invalid
from selvedge.api.views import route
from selvedge.firewall.replay.trace import Trace
from selvedge.firewall.replay.what_if import WhatIf
from selvedge.firewall.serializers.trace import TracedRequestSerializer, TraceSerializer
from selvedge.firewall.serializers.what_if import WhatIfDraftSerializer, WhatIfSerializer
from selvedge.zones.models import Zone
from selvedge.zones.views.base import ZoneScopedView


class TraceView(ZoneScopedView):
    @route("trace_request", needs=Permission.FIREWALL_WRITE, body=TracedRequestSerializer, result=TraceSerializer)
    def post(self, request: Request, account_id: UUID) -> Response:
        """Which rules a made-up request would hit, in the zone that has its host. Nothing is sent or counted."""
        self.enter(account_id)
        if not self.permitted_zones().filter(organization_id=account_id).exists():
            raise lacking(self.permission)
        visit = self.body()["visit"]
        host = visit.host.decode()
        zone = Zone.objects.filter(organization_id=account_id).nearest_at_or_above(host)
        if not (zone and self.rights.holds(self.permission, account_id, zone.id)):
            raise Invalid(f"url: {host} is in no zone of this account whose firewall you may edit.", pointer="/url")
        reads_account = self.rights.holds(Permission.ORGANIZATION_FIREWALL_READ, account_id)
        readable = {zone.id, account_id} if reads_account else {zone.id}
        return success(TraceSerializer(Trace(zone, visit, readable)).data)


class WhatIfView(ZoneScopedView):
    @route("try_draft_rules", needs=Permission.FIREWALL_WRITE, body=WhatIfDraftSerializer, result=WhatIfSerializer)
    def post(self, request: Request, zone_id: UUID, phase: str) -> Response:
        """Replays a sample of the zone's recent requests under its present rules and under these. Saves nothing."""
        return success(WhatIfSerializer(WhatIf(self.zone(zone_id), phase, self.body()["rules"])).data)
