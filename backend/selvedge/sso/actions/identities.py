"""From whom a provider vouches for, to a user."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from selvedge.accounts.actions.answers import acting_as, record_failure
from selvedge.accounts.actions.sign_ins import changing_as
from selvedge.accounts.actions.users import create_user, edit_user
from selvedge.accounts.models import Method, PlatformSettings, SignIn, SignUpMode, User
from selvedge.api.errors import Forbidden, Invalid
from selvedge.changes.actors import Actor
from selvedge.changes.recording import OpenChange, changing, reload
from selvedge.organizations.actions import Terms, add_member, invitations
from selvedge.organizations.granting import Grantor
from selvedge.organizations.models import Organization
from selvedge.sso.actions.connections import end_sign_ins, newcomers_role, require_may_configure
from selvedge.sso.models import Connection, Identity
from selvedge.sso.provider import Vouched


def is_member(user: User, organization: Organization) -> bool:
    member = organization.memberships.filter(user=user, is_operator_visit=False).first()
    return member is not None and not member.has_ended


def identity_of(connection: Connection, vouched: Vouched) -> Identity | None:
    known = Identity.objects.filter(organization=connection.organization_id, issuer=connection.issuer)
    return known.select_related("user").filter(subject=vouched.subject).first()


@contextmanager
def admitting(connection: Connection, vouched: Vouched, *, actor: Actor) -> Iterator[User]:
    """A member, whether of old or as of now, who stays one for as long as the block takes to sign them in."""
    known = identity_of(connection, vouched)
    user = known.user if known else _welcome(connection, vouched, actor)
    acting = acting_as(user, actor)
    try:
        with changing(user, actor=acting), changing(connection.organization, actor=acting):
            _require_unchanged(connection)
            if not ((identity := identity_of(connection, vouched)) and identity.user == user):
                raise Forbidden("Your account has just been unlinked from this provider.")
            _require_membership(user, connection.organization, acting)
            yield user
    except (Forbidden, Invalid) as refusal:
        record_failure(user, "sign_in", Method.SSO, refusal.message, actor=actor)
        raise


def _require_membership(user: User, organization: Organization, actor: Actor) -> None:
    """Someone who was removed needs a new invitation."""
    if is_member(user, organization):
        return
    invitation = invitations.open_invitations().filter(organization=organization, email=user.email).first()
    # Anyone else can accept it for themselves, and the provider must not do so for them.
    if not (invitation and user.managed_by == organization.id):
        raise Forbidden(f"You are no longer a member of {organization.name}.")
    invitations.accept(invitation, user, actor=actor)


@transaction.atomic
def _welcome(connection: Connection, vouched: Vouched, actor: Actor) -> User:
    organization, mode = connection.organization, PlatformSettings.current().sign_up
    if not vouched.email or vouched.email_verified is False:
        raise Forbidden("The provider gave no confirmed e-mail address for you.")
    invitation = invitations.open_invitations().filter(organization=organization, email=vouched.email).first()
    is_open = mode == SignUpMode.OPEN and connection.default_role_id is not None
    # One answer for both, so that a provider that may add nobody cannot ask which addresses have accounts.
    if not (is_open or (invitation and mode != SignUpMode.CLOSED)) or User.objects.filter(email=vouched.email).exists():
        raise Forbidden(
            f"No account is linked to {vouched.email} at this provider. If you have one, sign in another way and link "
            f"it under Security. Otherwise ask {organization.name} for an invitation."
        )
    if invitation and not vouched.email_verified:
        raise Forbidden("The provider does not say that this address is yours. Use the link in your invitation.")
    user = create_user(vouched.email, None, verified=False, actor=actor)
    actor = acting_as(user, actor)
    edit_user(user, {"managed_by": organization.id}, actor=actor)
    with changing(organization, actor=actor) as change:
        _require_unchanged(connection)
        _require_configurer_still_may(connection)
        if invitation:
            invitations.accept(invitation, user, actor=actor)
        elif connection.default_role_id:
            add_member(
                organization, user, Terms.of(newcomers_role(organization, connection.default_role_id)), actor=actor
            )
        _attach(change, connection, vouched, user)
        change.summary = f"{user.email} joined by single sign-on"
    return user


def _require_unchanged(connection: Connection) -> None:
    """Talking to the provider took time, and held no lock."""
    columns = {name: getattr(connection, name) for name in ("id", "issuer", "default_role_id")}
    if not Connection.objects.filter(**columns).exists():
        raise Invalid("Single sign-on has just been changed. Start again.")


def _require_configurer_still_may(connection: Connection) -> None:
    try:
        require_may_configure(Grantor.of_author(connection.configured_by, connection.organization_id))
    except Forbidden:
        raise Forbidden("Nobody can join this way until a Super Administrator saves single sign-on again.") from None


def _attach(change: OpenChange, connection: Connection, vouched: Vouched, user: User) -> None:
    if (taken := identity_of(connection, vouched)) and taken.user != user:
        raise Invalid("That identity at the provider is linked to another user.")
    organization = connection.organization
    change.delete_all(user.sso_identities.filter(organization=organization))
    columns = {"issuer": connection.issuer, "subject": vouched.subject, "email": vouched.email}
    change.created(user.sso_identities.create(organization=organization, **columns))


def link(connection: Connection, vouched: Vouched, sign_in: SignIn, *, actor: Actor) -> None:
    """In place of the user's earlier identity in that organization."""
    user, organization = sign_in.user, connection.organization
    with changing_as(sign_in, actor=actor), changing(organization, actor=actor) as change:
        _require_unchanged(connection)
        if not is_member(user, organization):
            raise Forbidden(f"You are no longer a member of {organization.name}.")
        _attach(change, connection, vouched, user)
        change.summary = f"{user.email} linked their account to single sign-on"


def unlink(identity: Identity, *, actor: Actor) -> None:
    """Also ends the sign-ins that came that way."""
    user = identity.user
    with changing(identity.organization, actor=actor) as change:
        reload(identity)
        if user.managed_by == identity.organization_id:
            raise Invalid("This provider made your account. Make it your own first, by resetting the password by mail.")
        change.delete(identity)
        end_sign_ins(identity.organization_id, user=user)
        change.summary = f"{user.email} unlinked their account from single sign-on"
