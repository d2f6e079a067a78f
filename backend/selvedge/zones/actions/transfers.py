"""Moving a zone to another organization: one offers it, and the other accepts."""

from collections.abc import Callable
from datetime import timedelta
from uuid import UUID

from django.db import IntegrityError
from django.utils import timezone

from selvedge.accounts.permissions import Permission
from selvedge.api.errors import Forbidden, Invalid
from selvedge.changes.actors import SYSTEM, Actor
from selvedge.changes.recording import changing, reload
from selvedge.organizations.actions import keep_from_deletion
from selvedge.organizations.granting import Grantor, author_of
from selvedge.organizations.models import Organization
from selvedge.organizations.roles import GRANTABLE
from selvedge.organizations.suspension import Suspended, refuse_if_suspended
from selvedge.zones.models import Zone, ZoneTransfer
from selvedge.zones.settings import features

OFFER_LIFETIME = timedelta(days=7)

_followers: list[Callable[[Zone, Actor], None]] = []


def follow_moves(follow: Callable[[Zone, Actor], None]) -> None:
    """For what a zone has, other than settings, that refers to its organization. `follow` may refuse the move."""
    _followers.append(follow)


def offer_zone(zone: Zone, recipient_id: UUID, *, actor: Actor) -> ZoneTransfer:
    """The recipient is not looked up, so that this cannot be used to find out which accounts exist."""
    with changing(zone, actor=actor) as change:
        Grantor(actor, zone.organization_id).require(GRANTABLE)  # it gives away everything in the zone
        refuse_if_suspended(zone.name, zone.suspension, "move")
        if recipient_id == zone.organization_id:
            raise Invalid(f"{zone.name} is in that account already.", pointer="/account/id")
        change.delete_all(ZoneTransfer.objects.filter(zone=zone))
        offer = ZoneTransfer.objects.create(
            zone=zone,
            recipient_id=recipient_id,
            offered_by=author_of(actor),
            expires_on=timezone.now() + OFFER_LIFETIME,
        )
        change.created(offer)
        change.summary = f"Offered {zone.name} to another organization"
    return offer


def drop_offer(offer: ZoneTransfer, side: Organization, *, actor: Actor) -> None:
    """Withdraws or declines it. Anyone can make an offer, so its maker is not told who declined."""
    zone = offer.zone
    is_withdrawn = side.id == zone.organization_id
    with changing(side, actor=actor) as own_log:
        with changing(zone, actor=actor if is_withdrawn else SYSTEM) as change:
            reload(offer)
            change.delete(offer)
            change.summary = f"The offer of {zone.name} was {'withdrawn' if is_withdrawn else 'declined'}"
        if not is_withdrawn:
            own_log.happened("decline_zone", side, f"Declined the offer of {zone.name}", zone=zone.name)


def accept_zone(offer: ZoneTransfer, recipient: Organization, *, actor: Actor) -> Zone:
    zone = offer.zone
    with changing(zone, actor=actor) as change:
        reload(offer)
        keep_from_deletion(recipient)
        Grantor(actor, recipient.id).require([Permission.ZONE_WRITE])
        giver = zone.organization
        _require_offer_still_stands(offer, giver)
        if zone.suspension:  # whose reason is for its own members
            raise Invalid(f"The operator has suspended {zone.name}, so it cannot move.", code=Suspended.code)
        change.shared_with.add(giver.id)
        change.delete(offer)
        change.delete_all(zone.grants.all())
        try:
            with change.editing(zone):
                zone.organization = recipient
                # Only a proof carries over. An unproved zone must not lend out the giver's forgotten delegations.
                labels = [*zone.former_name_server_labels, giver.name_server_label] if zone.is_served else []
                zone.former_name_server_labels = sorted(set(labels) - {recipient.name_server_label})
        except IntegrityError:
            raise Invalid(f"{recipient.name} has a zone {zone.name} already. Delete that one first.") from None
        for follow in (*(feature.follow for feature in features()), *_followers):
            follow(zone, actor)
        change.summary = f"Moved {zone.name} from {giver.name} to {recipient.name}"
    return zone


def _require_offer_still_stands(offer: ZoneTransfer, giver: Organization) -> None:
    try:
        Grantor.of_author(offer.offered_by, giver.id).require(GRANTABLE)
    except Forbidden:
        raise Invalid("Whoever made this offer may no longer do so. Ask for a new one.") from None
