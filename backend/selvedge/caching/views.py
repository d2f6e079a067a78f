from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import success
from selvedge.api.fields import IdSerializer
from selvedge.api.views import route
from selvedge.caching import actions
from selvedge.caching.serializers.purges import PurgeSerializer
from selvedge.zones.views import ZoneScopedView


class PurgeView(ZoneScopedView):
    @route("purge_cache", needs=Permission.CACHE_PURGE, body=PurgeSerializer, result=IdSerializer)
    def post(self, request: Request, zone_id: UUID) -> Response:
        """Answers with the zone's id. Once the change is live on an edge, that edge no longer serves what it names."""
        zone = self.zone(zone_id)
        if named := self.body():
            actions.purge(zone, named, actor=self.actor)
        else:
            actions.purge_everything(zone, actor=self.actor)
        return success(IdSerializer(zone).data)
