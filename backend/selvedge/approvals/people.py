"""Who may read, make and approve a proposal."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from selvedge.accounts.actors import Principal, actor_for, actor_for_token
from selvedge.accounts.models import ApiToken, Factor, User
from selvedge.accounts.permissions import GROUPS, Permission
from selvedge.api.errors import Invalid
from selvedge.approvals.models import Approver, Proposal, Status
from selvedge.changes.actors import Via
from selvedge.changes.scopes import ScopeRef
from selvedge.history.reading import readable_changes
from selvedge.organizations.authorization import Rights
from selvedge.organizations.models import Membership
from selvedge.organizations.replaying import holds_in

PEOPLE_NEEDED = 2


def approvers_of(organization_id: UUID) -> QuerySet[Approver]:
    """Those who are still members."""
    membership = Membership.objects.filter(id=OuterRef("membership_id"), user_id=OuterRef("user_id"))
    return Approver.objects.filter(Exists(membership), organization_id=organization_id)


def approver_ids(organization_id: UUID) -> set[UUID]:
    return set(approvers_of(organization_id).values_list("user_id", flat=True))


def has_enough_keys(organization_id: UUID) -> bool:
    with_keys = User.objects.filter(id__in=approver_ids(organization_id), strongest_factor=Factor.SECURITY_KEY)
    return with_keys.count() >= PEOPLE_NEEDED


def drafts_of(rights: Rights) -> QuerySet[Proposal]:
    """A user's token is not the user here, so that a narrow one cannot add to their draft."""
    own = Proposal.objects.open().filter(author_id=rights.actor.user_id, author_token_id=rights.actor.token_id)
    return rights.restrict(own.filter(status=Status.DRAFT), Permission.ZONE_READ)


def readable_proposals(rights: Rights, organization_id: UUID) -> QuerySet[Proposal]:
    """One's own drafts, and those whose request one may read among the changes."""
    asked = Q(Exists(readable_changes(rights, organization_id).filter(id=OuterRef("id"))))
    of_organization = Q(zone_id=None, permissions__contained_by=[str(each) for each in rights.held(organization_id)])
    drafts = Q(id__in=drafts_of(rights).values("id"))
    return Proposal.objects.filter(asked | of_organization | drafts, organization_id=organization_id)


def first_lacking(rights: Rights, scope: ScopeRef, needs: Iterable[Sequence[str]]) -> str:
    """The name of a permission that is needed and not held, or ""."""
    for need in needs:
        if not any(holds_in(rights, permission, scope) for permission in need):
            return GROUPS[Permission(need[0])].name
    return ""


def why_not_approver(proposal: Proposal, rights: Rights, named: set[UUID]) -> str:
    """`named` are the organization's `approver_ids`. Returns "" for someone who may approve."""
    user_id = rights.actor.user_id
    if user_id and user_id == proposal.author_id:
        return "You made this change, so another member must approve it."
    if user_id not in named:
        return "You are not one of this organization's approvers."
    if lacking := first_lacking(rights, proposal.target, proposal.needs):
        return f"You could not make this change yourself: it needs the permission {lacking}."
    return ""


def users_who_may_approve(proposal: Proposal) -> list[User]:
    named = approver_ids(proposal.organization_id)
    users = User.objects.filter(id__in=named).order_by("email")
    return [user for user in users if not why_not_approver(proposal, Rights(actor_for(user)), named)]


def approvals_needed(proposal: Proposal, named: set[UUID]) -> int:
    """An author who is no approver, such as an organization's token, may be anybody's second self."""
    return PEOPLE_NEEDED - (proposal.author_id in named)


def author_today(proposal: Proposal) -> Principal:
    """With the rights that they have now, and the request that they sent then."""
    if proposal.author_token_id:
        token = ApiToken.objects.filter(id=proposal.author_token_id).first()
        if not token or token.status != "active":
            raise Invalid(f"The token {proposal.author_token_name}, which made this change, no longer works.")
        author = actor_for_token(token)
    elif proposal.author_id and (user := User.objects.filter(id=proposal.author_id).first()):
        author = replace(actor_for(user), via=Via(proposal.author_via))
    else:
        raise Invalid(f"{proposal.author_email}, who made this change, is gone.")
    return replace(author, ip=proposal.author_ip, request_line=proposal.request_line, user_agent=proposal.user_agent)
