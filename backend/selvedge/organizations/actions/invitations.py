from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from selvedge.accounts.models import User
from selvedge.accounts.secrets import digest, new_secret
from selvedge.api.errors import ApiError, Forbidden, Invalid, NotFound, TooManyRequests
from selvedge.changes.actors import SYSTEM, Actor
from selvedge.changes.models import Edit
from selvedge.changes.recording import OpenChange, changing, reload
from selvedge.mail.actions import queue_mail
from selvedge.organizations.actions.members import Terms, check_terms, make_room_for
from selvedge.organizations.granting import Grantor, author_of
from selvedge.organizations.models import Membership, Organization

LIFETIME = timedelta(days=7)
MAILS_PER_DAY = 200
_MAILED = "mail_invitation"

MAIL = """\
{inviter} invites you to join {organization} on Selvedge:

{link}

The link works once, for {days} days. If you did not expect this, you can ignore it.
"""


def invite(
    organization: Organization, email: str, terms: Terms, *, by_mail: bool, by_operator: bool = False, actor: Actor
) -> tuple[Membership, str | None]:
    """Returns the link unless it was mailed. Says nothing of whether the address has an account."""
    with changing(organization, actor=actor) as change:
        check_terms(terms, Grantor(SYSTEM if by_operator else actor, organization.id))
        make_room_for(organization, email.lower(), change)
        invitation = Membership(
            organization=organization,
            email=email.lower(),
            invited_by=None if by_operator else author_of(actor),
            invited_by_operator=by_operator,
            **terms.columns(),
        )
        link = _issue(invitation, by_mail)
        invitation.save()
        change.created(invitation)
        return invitation, _deliver(invitation, link, change)


def reissue(invitation: Membership, *, by_mail: bool, by_operator: bool = False, actor: Actor) -> str | None:
    """A new link with a new lifetime. The old one stops working."""
    organization = invitation.organization
    with changing(organization, actor=actor) as change:
        reload(invitation)
        if invitation.user_id:
            raise Invalid(f"{invitation.email} has accepted already.")
        grantor = Grantor(SYSTEM if by_operator else actor, organization.id)
        check_terms(Terms.held_by(invitation), grantor)
        with change.editing(invitation):
            link = _issue(invitation, by_mail)
            invitation.invited_by = None if by_operator else author_of(actor)
        invitation.save(update_fields=["invitation_digest"])
        return _deliver(invitation, link, change)


def _issue(invitation: Membership, by_mail: bool) -> str:
    secret = new_secret()
    invitation.invitation_digest = digest(secret)
    invitation.invitation_expires_on = timezone.now() + LIFETIME
    invitation.invitation_was_mailed = by_mail
    # After the #, so that it reaches no server's log.
    return f"{settings.PUBLIC_URL}/invitation#{secret}"


def _deliver(invitation: Membership, link: str, change: OpenChange) -> str | None:
    change.summary = f"Invited {invitation.email}"
    if not invitation.invitation_was_mailed:
        return link
    organization, day = invitation.organization, timedelta(days=1)
    mailed = Edit.objects.filter(change__organization_id=organization.id, change__created_on__gt=timezone.now() - day)
    if mailed.filter(change__zone_id=None, action=_MAILED).count() >= MAILS_PER_DAY:
        message = f"An organization may mail {MAILS_PER_DAY} invitations a day. You can still issue links."
        raise TooManyRequests(message, retry_after=3600)
    inviter = change.actor.email or "An administrator"
    body = MAIL.format(inviter=inviter, organization=organization.name, link=link, days=LIFETIME.days)
    queue_mail(invitation.email, f"Join {organization.name} on Selvedge", body)
    change.happened(_MAILED, invitation, change.summary, email=invitation.email)
    return None


def open_invitations() -> QuerySet[Membership]:
    return Membership.objects.filter(user=None, invitation_expires_on__gt=timezone.now()).select_related("organization")


def find_invitation(secret: str) -> Membership:
    if invitation := open_invitations().filter(invitation_digest=digest(secret)).first():
        return invitation
    raise NotFound("This invitation has expired, was withdrawn or has been used. Ask for a new one.")


def accept(invitation: Membership, user: User, *, actor: Actor) -> None:
    """The caller has shown that it is meant for `user`: by its link, or by their verified address."""
    issued = invitation.invitation_digest
    with changing(invitation.organization, actor=actor) as change:
        reload(invitation)
        if invitation.invitation_digest != issued or not open_invitations().filter(id=invitation.id).exists():
            raise NotFound("This invitation has expired or has been used.")
        if user.email != invitation.email:
            raise Forbidden(f"This invitation is for {invitation.email}. Sign in with that address.")
        if user.managed_by not in (None, invitation.organization_id):
            raise Forbidden(
                "Another organization's single sign-on made your account, and can open it. Make it your own first, "
                "by resetting the password by mail."
            )
        _require_inviter_still_may(invitation)
        with change.editing(invitation):
            invitation.user, invitation.invitation_expires_on = user, None
        invitation.invitation_digest, invitation.last_used_on = None, timezone.now()
        invitation.save(update_fields=["invitation_digest", "last_used_on"])
        change.summary = f"{user.email} joined"


def _require_inviter_still_may(invitation: Membership) -> None:
    try:
        check_terms(Terms.held_by(invitation), Grantor.of_author(invitation.invited_by, invitation.organization_id))
    except ApiError:
        raise Invalid("This invitation is no longer valid. Ask an administrator for a new one.") from None
