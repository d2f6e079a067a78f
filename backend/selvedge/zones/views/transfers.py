from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.api.envelope import success
from selvedge.api.errors import Invalid, NotFound
from selvedge.api.fields import IdSerializer
from selvedge.api.queries import Page, PagedQuery
from selvedge.api.views import route
from selvedge.organizations.models import Organization
from selvedge.zones.actions.transfers import accept_zone, drop_offer, offer_zone
from selvedge.zones.models import ZoneTransfer
from selvedge.zones.serializers import NewTransferSerializer, TransferSerializer
from selvedge.zones.views.base import ZoneScopedView

MANAGE = Permission.ORGANIZATION_WRITE


def _offers(organization: Organization) -> QuerySet[ZoneTransfer]:
    """To it and from it."""
    ours = Q(recipient_id=organization.id) | Q(zone__organization=organization)
    return ZoneTransfer.objects.filter(ours, expires_on__gt=timezone.now()).select_related("zone__organization")


def _offer(organization: Organization, transfer_id: UUID) -> ZoneTransfer:
    if offer := _offers(organization).filter(id=transfer_id).first():
        return offer
    raise NotFound("There is no such offer. It may have expired or been withdrawn.")


class OfferView(ZoneScopedView):
    @route(
        "offer_zone", needs=Permission.ZONE_WRITE, body=NewTransferSerializer, result=TransferSerializer, sensitive=True
    )
    def post(self, request: Request, zone_id: UUID) -> Response:
        """Offers the zone to another account for seven days. Only a Super Administrator can."""
        zone = self.zone(zone_id)
        return success(TransferSerializer(offer_zone(zone, self.body()["account"]["id"], actor=self.actor)).data)


class TransfersView(ZoneScopedView):
    @route("list_zone_transfers", needs=MANAGE, query=PagedQuery, result=TransferSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        page = Page(_offers(self.organization(account_id)).order_by("expires_on", "pk"), self.query)
        return page.respond(TransferSerializer(page.rows, many=True).data)


class TransferView(ZoneScopedView):
    @route("accept_zone", needs=MANAGE, result=IdSerializer)
    def put(self, request: Request, account_id: UUID, transfer_id: UUID) -> Response:
        """Accepts the offer, and answers with the zone's id."""
        organization = self.organization(account_id)
        offer = _offer(organization, transfer_id)
        if offer.recipient_id != account_id:
            raise Invalid("Only the account that it is offered to can accept a zone.")
        return success(IdSerializer(accept_zone(offer, organization, actor=self.actor)).data)

    @route("drop_zone_transfer", needs=MANAGE, result=IdSerializer)
    def delete(self, request: Request, account_id: UUID, transfer_id: UUID) -> Response:
        """Withdraws or declines the offer."""
        organization = self.organization(account_id)
        offer = _offer(organization, transfer_id)
        drop_offer(offer, organization, actor=self.actor)
        return success(IdSerializer(offer).data)
