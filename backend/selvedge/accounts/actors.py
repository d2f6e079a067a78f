from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import UUID

from selvedge.accounts.models import ApiToken, Factor, User
from selvedge.accounts.policies import Policy
from selvedge.changes.actors import Actor, Via


@dataclass(frozen=True, kw_only=True)
class Principal(Actor):
    """An actor whose rights are checked: a user, or an organization's own token."""

    # Set instead of `user_id`, for an organization's token.
    organization_id: UUID | None = None
    # None if nothing narrows the user's own rights.
    policies: Sequence[Policy] | None = None
    factor: int = Factor.PASSWORD


def actor_for(user: User, *, factor: int = Factor.SECURITY_KEY) -> Principal:
    """`factor` is the one shown at sign-in. It stops counting when the user no longer has it."""
    return Principal(user_id=user.id, email=user.email, via=Via.DASHBOARD, factor=min(factor, user.strongest_factor))


def actor_for_token(token: ApiToken) -> Principal:
    owner = actor_for(token.user) if token.user else Principal(organization_id=token.organization_id)
    return replace(owner, via=Via.TOKEN, token_id=token.id, token_name=token.name, policies=token.policies)
