"""Using a reset link. It stands above organizations, because it may give the account to another person."""

from selvedge.accounts import tickets
from selvedge.accounts.actions.answers import acting_as
from selvedge.accounts.actions.factors import settle_strongest_factor
from selvedge.accounts.actions.notices import tell_user
from selvedge.accounts.actions.passwords import may_be_anothers, set_password
from selvedge.accounts.models import Factor, User
from selvedge.accounts.passwords import hash_new_password
from selvedge.accounts.throttling import attempting
from selvedge.accounts.tickets import Purpose
from selvedge.api.errors import NotFound
from selvedge.changes.actors import Actor
from selvedge.changes.kinds import registered
from selvedge.changes.recording import OpenChange, changing, reload
from selvedge.organizations.actions.members import is_last_super_administrator


def reset_password(token: str, password: str, *, actor: Actor) -> User:
    """Signs nobody in, so that the second factor is still asked for."""
    spent = NotFound("This link has expired or has been used. Ask for a new one.")
    with attempting(actor):
        ticket = tickets.find(Purpose.PASSWORD_RESET, token)
        if not (ticket and (user := ticket.user)):
            raise spent
    password_hash, was_mailed = hash_new_password(password, user.email), ticket.details["mailed"]
    with changing(user, actor=acting_as(user, actor)) as change:
        if not tickets.spend(ticket):
            raise spent
        if ticket.details["hands_over"] or (was_mailed and may_be_anothers(user)):
            _hand_over(change, user, verifies=was_mailed)
        set_password(user, password_hash, keeping=None)
        change.happened("reset_password", user, "Reset the password")
        tell_user(user, change)
    return user


def _hand_over(change: OpenChange, user: User, *, verifies: bool) -> None:
    """Nothing that the earlier holder set up may open the account again, and their access does not pass on."""
    _end_memberships(change, user)
    for kind in reversed(list(registered().values())):
        change.delete_all(kind.owned_by(user.id))
    settle_strongest_factor(change, user)
    with change.editing(user):
        user.email_verified, user.managed_by = user.email_verified or verifies, None


def _end_memberships(change: OpenChange, user: User) -> None:
    """A last Super Administrator has nobody to invite them again, so they stay unless a second factor stood guard."""
    for member in user.memberships.select_related("organization").order_by("organization_id"):
        organization = member.organization
        with changing(organization, actor=change.actor) as there:
            reload(member)
            was_guarded = max(user.strongest_factor, organization.required_factor) > Factor.PASSWORD
            if was_guarded or not is_last_super_administrator(member):
                there.delete(member)
                there.summary = f"Removed the member {user.email}, whose account may have changed hands"
                change.shared_with.add(organization.id)
