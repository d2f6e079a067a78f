"""An operator is inside an organization only as a member, for as long as the organization consents."""

from datetime import datetime, timedelta
from uuid import UUID

from django.utils import timezone

from selvedge.accounts.models import User
from selvedge.accounts.permissions import Permission
from selvedge.api.errors import ApiError, Forbidden, Invalid, NotFound
from selvedge.changes.actors import Actor
from selvedge.changes.recording import OpenChange, changing
from selvedge.operators.actions.recording import operating_on
from selvedge.operators.models import OperatorConsent
from selvedge.organizations.actions import Terms, add_member
from selvedge.organizations.granting import Grantor, author_of
from selvedge.organizations.models import Organization
from selvedge.organizations.roles import KEYS_TO_THE_DOOR, Role, roles_of

LONGEST_CONSENT_HOURS = 30 * 24


def consent_of(organization: Organization) -> OperatorConsent | None:
    return OperatorConsent.objects.filter(organization=organization, ends_on__gt=timezone.now()).first()


def give_consent(organization: Organization, role_id: UUID, duration: timedelta, *, actor: Actor) -> None:
    """In place of any earlier consent, whose visits end."""
    with operating_on(organization, actor=actor) as change:
        ends_on = timezone.now() + duration
        role = _checked_role(organization, role_id, ends_on, Grantor(actor, organization.id))
        _clear(organization, change)
        consent = OperatorConsent.objects.create(
            organization=organization,
            role_id=role.id,
            ends_on=ends_on,
            given_by=author_of(actor),
            given_by_email=actor.email,
        )
        change.created(consent)
        change.summary = f"Let the operator into {organization.name} as {role.name} until {ends_on:%Y-%m-%d %H:%M} UTC"


def withdraw_consent(organization: Organization, *, actor: Actor) -> None:
    with operating_on(organization, actor=actor) as change:
        _clear(organization, change)
        change.summary = f"Withdrew the operator's access to {organization.name}"


def enter(organization: Organization, operator: User, *, actor: Actor) -> None:
    # The user's lock keeps a demotion from passing this visit by.
    with changing(operator, actor=actor), operating_on(organization, actor=actor) as change:
        if not (operator.is_operator and (consent := consent_of(organization))):
            raise Forbidden(f"{organization.name} has not consented to the operator's access.")
        try:
            giver = Grantor.of_author(consent.given_by, organization.id)
            role = _checked_role(organization, consent.role_id, consent.ends_on, giver)
        except ApiError:
            raise Forbidden(f"The consent of {organization.name} is no longer valid. Ask for a new one.") from None
        terms = Terms(Terms.of(role).assignments, ends_on=consent.ends_on)
        add_member(organization, operator, terms, is_operator_visit=True, actor=actor)
        change.summary = f"The operator {operator.email} entered {organization.name} as {role.name}"


def leave(organization: Organization, operator: User, *, actor: Actor) -> None:
    with operating_on(organization, actor=actor) as change:
        if not (visit := organization.memberships.filter(user=operator, is_operator_visit=True).first()):
            raise NotFound(f"You are not visiting {organization.name}.")
        change.delete(visit)
        change.summary = f"The operator {operator.email} left {organization.name}"


def _checked_role(organization: Organization, role_id: UUID, ends_on: datetime, grantor: Grantor) -> Role:
    if not (role := roles_of(organization.id).get(role_id)):
        raise Invalid(f"This organization has no role {role_id.hex}.", pointer="/role")
    if role.permissions & KEYS_TO_THE_DOOR:
        message = f"With {role.name}, the operator could stay or let others in. Choose another role."
        raise Invalid(message, pointer="/role")
    grantor.require({Permission.ORGANIZATION_WRITE, *role.permissions})
    grantor.require_until(ends_on)
    return role


def _clear(organization: Organization, change: OpenChange) -> None:
    change.delete_all(organization.memberships.filter(is_operator_visit=True))
    change.delete_all(OperatorConsent.objects.filter(organization=organization))
