"""What `selvedge-edge join` calls."""

from cryptography.hazmat.primitives.serialization import Encoding
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.authentication.callers import from_request
from selvedge.accounts.permissions import ANYONE
from selvedge.api.envelope import success
from selvedge.api.errors import Invalid
from selvedge.api.views import ApiView, route
from selvedge.changes.actors import SYSTEM
from selvedge.joining.actions.admission import admit, invitation_for
from selvedge.joining.serializers import (
    EdgeAdmissionSerializer,
    JoinRequestSerializer,
    JoinStatusSerializer,
    JoinTokenSerializer,
)
from selvedge.joining.way_back import obstacle
from selvedge.tls.authorities import authority_for
from selvedge.tls.models import Purpose


class InvitedView(ApiView):
    def admit(self, request: Request) -> None:
        """Before anything else is read, so that a stranger costs one look-up and takes no lock."""
        shown = JoinTokenSerializer(data=request.data)
        shown.is_valid(raise_exception=True)
        self.invitation = invitation_for(shown.validated_data["token"])


class JoiningView(InvitedView):
    @route("join_as_edge", needs=ANYONE, body=JoinRequestSerializer, result=EdgeAdmissionSerializer)
    def post(self, request: Request) -> Response:
        """Spends the token. For a day it can be repeated, but only with the same key."""
        body, actor = self.body(), from_request(SYSTEM, request)
        edge, certificate = admit(
            body["token"], body["request"], body["control_address"], body["public_addresses"], actor=actor
        )
        admission = {
            "name": edge.name,
            "certificate": certificate.public_bytes(Encoding.PEM).decode(),
            "workers_authority": authority_for(Purpose.WORKERS).pem,
            "public_addresses": edge.public_addresses,
            "group_addresses": edge.group.public_addresses if edge.group else [],
        }
        return success(EdgeAdmissionSerializer(admission).data)


class JoiningStatusView(InvitedView):
    @route("get_joining_status", needs=ANYONE, body=JoinTokenSerializer, result=JoinStatusSerializer)
    def post(self, request: Request) -> Response:
        """Whether the push worker has a link to the edge that spent the token. A POST, to keep that out of logs."""
        if not (edge := self.invitation.edge):
            raise Invalid("No edge has joined with this token yet.")
        problem = obstacle(edge)
        status = {"control_address": edge.control_address, "connected": not problem, "problem": problem}
        return success(JoinStatusSerializer(status).data)
