from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from selvedge.accounts.models import ApiToken, User
from selvedge.accounts.policies import Policy
from selvedge.changes.actors import Actor


@dataclass(frozen=True, kw_only=True)
class UserActor(Actor):
    user_id: UUID
    # None for a signed-in browser, which has all of the user's rights.
    policies: Sequence[Policy] | None = None


def actor_for(user: User, *, token: ApiToken | None = None, ip: str | None = None) -> UserActor:
    if token is None:
        return UserActor(user_id=user.id, email=user.email, ip=ip)
    return UserActor(user_id=user.id, email=user.email, ip=ip, token_id=token.id, policies=token.policies)
