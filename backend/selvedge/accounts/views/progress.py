from uuid import UUID

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import ANY_CREDENTIAL
from selvedge.accounts.views.base import AuthenticatedView
from selvedge.api import progress
from selvedge.api.fields import Output
from selvedge.api.views import route, tagged


class WorkProgressSerializer(Output):
    stage = serializers.CharField(allow_null=True, help_text="Null until the request has reported anything.")
    done = serializers.IntegerField()
    total = serializers.IntegerField(help_text="The steps of this stage.")


class ProgressView(AuthenticatedView):
    @route("get_progress", needs=ANY_CREDENTIAL, result=WorkProgressSerializer)
    def get(self, request: Request, work_id: UUID) -> Response:
        """How far the caller's own request has got that was sent with `Selvedge-Progress: <work_id>`."""
        return tagged(progress.latest(self.actor.user_id or self.actor.token_id, work_id))
