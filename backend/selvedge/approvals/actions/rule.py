"""Changing the two-person rule. These are ordinary changes, so the rule itself decides which of them wait."""

from collections.abc import Collection, Sequence
from typing import Any
from uuid import UUID

from django.db.models import Q

from selvedge.accounts.models import ApiToken
from selvedge.api.errors import Invalid
from selvedge.approvals.exemptions import digest_of, narrow_reach
from selvedge.approvals.models import Approver, Exemption, PartOfRule, ProtectedZone
from selvedge.approvals.people import has_enough_keys
from selvedge.changes.actors import SYSTEM, Actor
from selvedge.changes.edits import RowEdit
from selvedge.changes.recording import OpenChange, changing
from selvedge.changes.scopes import PLATFORM
from selvedge.mail.actions import queue_mail
from selvedge.organizations.models import Organization
from selvedge.zones.models import Zone


def edit_rule(
    organization: Organization,
    *,
    zones: Collection[UUID] | None = None,
    approvers: Collection[UUID] | None = None,
    exempt_tokens: Collection[UUID] | None = None,
    actor: Actor,
) -> None:
    """Each is the whole list, or None to leave it. Approvers are named by their memberships."""
    with changing(organization, actor=actor) as change:
        for zone_id in _keep_only(change, ProtectedZone, "zone_id", zones):
            change.created(_protect(organization, zone_id, actor))
        for member_id in _keep_only(change, Approver, "membership_id", approvers):
            change.created(_name_approver(organization, member_id))
        for token_id in _keep_only(change, Exemption, "token_id", exempt_tokens):
            change.created(_exempt(organization, token_id, actor))
        settle(change, change.edits)


def _keep_only(change: OpenChange, model: type[PartOfRule], column: str, wanted: Collection[UUID] | None) -> list[UUID]:
    """Deletes the others, and returns those that are missing."""
    if wanted is None:
        return []
    rows = model._default_manager.filter(organization_id=change.scope.id)
    change.delete_all(rows.exclude(**{f"{column}__in": wanted}))
    return sorted(set(wanted) - set(rows.values_list(column, flat=True)))


def _protect(organization: Organization, zone_id: UUID, actor: Actor) -> ProtectedZone:
    if not (zone := Zone.objects.filter(id=zone_id, organization=organization).first()):
        raise Invalid(f"This organization has no zone {zone_id.hex}.", pointer="/zones")
    # Its lock lasts until the commit, so no write that began before the rule ends after it.
    with changing(zone, actor=actor):
        return ProtectedZone.objects.create(organization=organization, zone=zone, name=zone.name)


def _name_approver(organization: Organization, member_id: UUID) -> Approver:
    member = organization.memberships.filter(id=member_id, is_operator_visit=False).first()
    if not (member and member.user_id) or member.has_ended:
        raise Invalid(f"This organization has no member {member_id.hex} who has joined.", pointer="/approvers")
    return Approver.objects.create(
        organization=organization, membership_id=member.id, user_id=member.user_id, name=member.email
    )


def _exempt(organization: Organization, token_id: UUID, actor: Actor) -> Exemption:
    theirs = Q(organization_id=organization.id) | Q(user__isnull=False, user=actor.user_id)
    if not (token := ApiToken.objects.filter(theirs, id=token_id).first()):
        raise Invalid(f"Neither you nor this organization has a token {token_id.hex}.", pointer="/exempt_tokens")
    columns: dict[str, Any] = {"name": token.name, "token_digest": digest_of(token), "reach": narrow_reach(token)}
    return Exemption.objects.create(organization=organization, token_id=token.id, **columns)


def settle(change: OpenChange, edits: Sequence[RowEdit]) -> None:
    """Refuses a rule that no two people could satisfy."""
    protected = ProtectedZone.objects.filter(organization_id=change.scope.id)
    if protected.filter(zone__organization_id=change.scope.id).count() < protected.count():
        raise Invalid("One of these zones has since been deleted or moved.")
    matters = any(edit.kind.model is Approver or (edit.kind.model is ProtectedZone and edit.after) for edit in edits)
    if matters and protected.exists() and not has_enough_keys(change.scope.id):
        raise Invalid("The rule needs at least two approvers who each have a security key.", pointer="/approvers")


def lift_rule(organization: Organization, reason: str) -> None:
    """The operator's way out for a team that has no two approvers left. Every member is told."""
    with changing(organization, actor=SYSTEM) as change:
        change.delete_all(ProtectedZone.objects.filter(organization=organization))
        if not change.edits:
            raise Invalid(f"{organization.name} has no zone under the two-person rule.")
        change.shared_with.add(PLATFORM.id)
        change.summary = f"The operator lifted the two-person rule: {reason}"
        names = "\n".join(sorted(f"  {(edit.before or {})['name']}" for edit in change.edits))
        body = f"{change.summary}\n\nChanges to these zones no longer wait for approval:\n\n{names}\n"
        for email in organization.memberships.exclude(user=None).values_list("email", flat=True):
            queue_mail(email, f"The two-person rule of {organization.name} was lifted", body)
