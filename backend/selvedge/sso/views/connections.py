from typing import Any
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.models import PlatformSettings
from selvedge.accounts.permissions import Permission
from selvedge.api.errors import Invalid
from selvedge.api.views import route, tagged
from selvedge.organizations.granting import Grantor
from selvedge.organizations.views.base import OrganizationScopedView
from selvedge.sso import provider
from selvedge.sso.actions import connections
from selvedge.sso.models import redirect_uri
from selvedge.sso.serializers import ConnectionInputSerializer, SsoSettingsSerializer

READ, WRITE = Permission.MEMBERS_READ, Permission.ORGANIZATION_WRITE


def _shown(account_id: UUID) -> Any:
    described = {
        "connection": connections.connection_of(account_id),
        "redirect_uri": redirect_uri(account_id),
        "sign_up": PlatformSettings.current().sign_up,
    }
    return SsoSettingsSerializer(described).data


class ConnectionView(OrganizationScopedView):
    @route("get_sso", needs=READ, result=SsoSettingsSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        return tagged(_shown(self.organization(account_id).id))

    @route("replace_sso", needs=WRITE, body=ConnectionInputSerializer, result=SsoSettingsSerializer, sensitive=True)
    def put(self, request: Request, account_id: UUID) -> Response:
        """Only for a Super Administrator. The provider's discovery document is read before anything is saved."""
        organization = self.organization(account_id)
        self.refuse_if_stale(_shown(account_id))  # early, so that the provider is not asked in vain
        draft = connections.ConnectionDraft(**self.body())
        connections.require_may_configure(Grantor(self.actor, account_id))
        try:
            discovered = provider.discover(organization, draft.issuer)
        except provider.ProviderFault as fault:
            raise Invalid(fault.message, code=fault.code, pointer="/issuer") from None
        with self.locked_organization(account_id) as organization:
            self.refuse_if_stale(_shown(account_id))
            connections.save_connection(organization, draft, discovered, actor=self.actor)
        return tagged(_shown(account_id))

    @route("delete_sso", needs=WRITE, result=SsoSettingsSerializer, sensitive=True)
    def delete(self, request: Request, account_id: UUID) -> Response:
        """Ends every sign-in that came through the provider."""
        with self.locked_organization(account_id) as organization:
            self.refuse_if_stale(_shown(account_id))
            connections.delete_connection(organization, actor=self.actor)
        return tagged(_shown(account_id))
