from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import ANY_CREDENTIAL
from selvedge.accounts.views.base import AuthenticatedView
from selvedge.api.envelope import success
from selvedge.api.views import route
from selvedge.firewall.managed import managed_sets
from selvedge.firewall.serializers.managed import ManagedSetSerializer


class ManagedSetsView(AuthenticatedView):
    @route("list_managed_sets", needs=ANY_CREDENTIAL, result=ManagedSetSerializer, many=True)
    def get(self, request: Request) -> Response:
        """The managed rule sets, which are the same for every zone, with the rules that could not be compiled."""
        return success(ManagedSetSerializer(managed_sets(), many=True).data)
