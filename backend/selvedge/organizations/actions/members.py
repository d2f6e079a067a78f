from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from selvedge.accounts.models import User
from selvedge.accounts.permissions import Permission
from selvedge.api.errors import Invalid, NotFound
from selvedge.changes.actors import SYSTEM, Actor
from selvedge.changes.edits import RowEdit
from selvedge.changes.kinds import Snapshot
from selvedge.changes.recording import OpenChange, changing, reload
from selvedge.organizations.authorization import Standing
from selvedge.organizations.granting import Grantor, author_of
from selvedge.organizations.models import Membership, Organization
from selvedge.organizations.roles import SUPER_ADMINISTRATOR, Assignment, Role

MAX_MEMBERS = 10_000
LAST_USE_PRECISION = timedelta(hours=1)


@dataclass(frozen=True)
class Terms:
    """What a member may do, and for how long."""

    assignments: Sequence[Assignment]
    api_access_enabled: bool = True
    ends_on: datetime | None = None
    ends_after_days_unused: int | None = None

    @classmethod
    def of(cls, *roles: Role) -> "Terms":
        return cls([Assignment(role.id) for role in roles])

    @classmethod
    def held_by(cls, member: Membership) -> "Terms":
        assignments = [Assignment.from_json(stored) for stored in member.assignments]
        return cls(assignments, member.api_access_enabled, member.ends_on, member.ends_after_days_unused)

    def columns(self) -> dict[str, Any]:
        return {**vars(self), "assignments": [assignment.as_json() for assignment in dict.fromkeys(self.assignments)]}


def check_terms(terms: Terms, grantor: Grantor) -> None:
    grantor.require([Permission.MEMBERS_WRITE])
    grantor.require_assignments(terms.assignments)
    grantor.require_limits(terms.ends_on, terms.ends_after_days_unused, terms.api_access_enabled)
    if terms.ends_on and terms.ends_on <= timezone.now():
        raise Invalid("A membership cannot end in the past.", pointer="/ends_on")


def make_room_for(organization: Organization, email: str, change: OpenChange) -> None:
    """Refuses an address that is a member or invited already. What has ended gives way."""
    if existing := organization.memberships.filter(email=email).first():
        is_stale = existing.invitation_expires_on and existing.invitation_expires_on <= timezone.now()
        if not (existing.has_ended or is_stale):
            raise Invalid(f"{email} is {'a member' if existing.user_id else 'invited'} already.", pointer="/email")
        change.delete(existing)
    if organization.memberships.count() >= MAX_MEMBERS:
        raise Invalid(f"An organization may have at most {MAX_MEMBERS:,} members and invitations.")


def add_member(
    organization: Organization, user: User, terms: Terms, *, is_operator_visit: bool = False, actor: Actor
) -> Membership:
    """Without an invitation, and without checking the actor: the caller has both sides' consent."""
    with changing(organization, actor=actor) as change:
        make_room_for(organization, user.email, change)
        member = organization.memberships.create(
            user=user,
            email=user.email,
            last_used_on=timezone.now(),
            is_operator_visit=is_operator_visit,
            **terms.columns(),
        )
        change.created(member)
    return member


def change_terms(member: Membership, terms: Terms, *, actor: Actor) -> None:
    organization = member.organization
    with changing(organization, actor=actor) as change:
        reload(member)
        old = Terms.held_by(member)
        _check_new_terms(member, terms, actor)
        was_lasting = _is_lasting_super_administrator(member)
        with change.editing(member):
            for name, value in terms.columns().items():
                setattr(member, name, value)
            if member.user_id is None:
                member.invited_by = author_of(actor)  # who now answers for these terms
        if member.user_id and terms.ends_after_days_unused != old.ends_after_days_unused:
            _note_use(member.id)  # so that a new limit does not end it on the spot
        if was_lasting:
            _require_a_super_administrator(organization)


def _check_new_terms(member: Membership, terms: Terms, actor: Actor) -> None:
    if member.is_operator_visit:
        raise Invalid("The operator's access follows your consent. Withdraw it and give it anew.")
    grantor = Grantor(actor, member.organization_id)
    grantor.require_assignments(Terms.held_by(member).assignments)
    check_terms(terms, grantor)


def obstacle_to_undoing(before: Snapshot | None, after: Snapshot | None) -> str:
    if before and after and before["user_id"] and before | {"assignments": after["assignments"]} == after:
        return ""
    return "Of a member, only a change of roles can be undone. The rest is done under Members."


def check_stored_roles(change: OpenChange, edits: Sequence[RowEdit]) -> None:
    """Stored edits give no role that their actor could not give today."""
    for edit in (edit for edit in edits if edit.kind.model is Membership):
        if (reason := obstacle_to_undoing(edit.before, edit.after)) or not edit.after:
            raise Invalid(reason)
        member = Membership.objects.get(id=edit.object_id)
        assignments = [Assignment.from_json(stored) for stored in edit.after["assignments"]]
        _check_new_terms(member, replace(Terms.held_by(member), assignments=assignments), change.actor)


def settle_stored_roles(change: OpenChange, edits: Sequence[RowEdit]) -> None:
    if any(edit.kind.model is Membership and _WHOLE in (edit.before or {})["assignments"] for edit in edits):
        _require_a_super_administrator(Organization.objects.get(id=change.scope.id))


def remove_member(member: Membership, *, actor: Actor) -> None:
    """Also withdraws or declines an invitation, and leaves an organization."""
    organization = member.organization
    with changing(organization, actor=actor) as change:
        reload(member)
        is_own = bool(actor.user_id) and member.email == actor.email
        if not is_own:
            grantor = Grantor(actor, organization.id)
            grantor.require([Permission.MEMBERS_WRITE])
            grantor.require_assignments(Terms.held_by(member).assignments)
        change.delete(member)
        if _is_lasting_super_administrator(member):
            _require_a_super_administrator(organization)
        if member.user_id:
            change.summary = f"{member.email} left" if is_own else f"Removed the member {member.email}"
        else:
            change.summary = f"{'Declined' if is_own else 'Withdrew'} the invitation of {member.email}"


_WHOLE = Assignment(SUPER_ADMINISTRATOR.id).as_json()
_LASTING_SUPER_ADMINISTRATORS = Q(
    user__isnull=False, ends_on=None, ends_after_days_unused=None, assignments__contains=[_WHOLE]
)


def _is_lasting_super_administrator(member: Membership) -> bool:
    return (
        bool(member.user_id) and not (member.ends_on or member.ends_after_days_unused) and _WHOLE in member.assignments
    )


def _require_a_super_administrator(organization: Organization) -> None:
    if not organization.memberships.filter(_LASTING_SUPER_ADMINISTRATORS).exists():
        raise Invalid(f"{organization.name} must keep a Super Administrator whose membership has no end.", code=1003)


def is_last_super_administrator(member: Membership) -> bool:
    others = Membership.objects.filter(_LASTING_SUPER_ADMINISTRATORS, organization=member.organization_id)
    return _is_lasting_super_administrator(member) and not others.exclude(id=member.id).exists()


def note_use(standing: Standing) -> None:
    if standing.last_used_on and timezone.now() - standing.last_used_on > LAST_USE_PRECISION:
        _note_use(standing.membership_id)


def _note_use(membership_id: UUID | str) -> None:
    Membership.objects.filter(id=membership_id).update(last_used_on=timezone.now())


def remove_ended_memberships() -> None:
    """They give nothing from the moment that they end. This puts the end in the audit log."""
    for member in Membership.objects.exclude(ends_on=None, ends_after_days_unused=None).select_related("organization"):
        if member.has_ended:
            with suppress(NotFound), changing(member.organization, actor=SYSTEM) as change:
                reload(member)
                if member.has_ended:
                    change.delete(member)
                    change.summary = f"The membership of {member.email} ended"
