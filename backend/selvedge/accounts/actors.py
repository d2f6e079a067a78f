from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from selvedge.accounts.models import ApiToken, Factor, User
from selvedge.accounts.policies import Policy
from selvedge.accounts.record_limits import RecordLimit
from selvedge.changes.actors import Actor, Via


@dataclass(frozen=True, kw_only=True)
class Principal(Actor):
    """An actor whose rights are checked: a user, or an organization's own token."""

    # Set instead of `user_id`, for an organization's token.
    organization_id: UUID | None = None
    # None if nothing narrows the user's own rights.
    policies: Sequence[Policy] | None = None
    # Empty if nothing narrows which DNS records those are.
    record_limits: Sequence[RecordLimit] = ()
    factor: int = Factor.PASSWORD
    # An identity provider is run by one organization, so what rests on its word reaches no other.
    confined_to: UUID | None = None
    # The sign-in, or the secret of the token or key, that admitted the request.
    credential_id: UUID | None = None


def actor_for(user: User, *, factor: int = Factor.SECURITY_KEY, confined_to: UUID | None = None) -> Principal:
    """`factor` is the one shown at sign-in. It stops counting when the user no longer has it."""
    factor, confined_to = min(factor, user.strongest_factor), confined_to or user.managed_by
    return Principal(user_id=user.id, email=user.email, via=Via.DASHBOARD, factor=factor, confined_to=confined_to)


def actor_for_token(token: ApiToken) -> Principal:
    owner = actor_for(token.user) if token.user else Principal(organization_id=token.organization_id)
    narrowed = replace(owner, policies=token.policies, record_limits=token.record_limits, credential_id=token.secret_id)
    return replace(narrowed, via=Via.TOKEN, token_id=token.id, token_name=token.name)


def record_limits_of(actor: Actor) -> Sequence[RecordLimit]:
    return actor.record_limits if isinstance(actor, Principal) else ()
