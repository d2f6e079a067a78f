from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta

from django.utils import timezone

from selvedge.accounts.models import ApiToken, TokenSecret, User
from selvedge.accounts.policies import Policy
from selvedge.accounts.secrets import digest, new_secret
from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing, reload
from selvedge.changes.scopes import Scoped, ScopeKind, ScopeRef

MAX_TOKENS_PER_USER = 500
# Noting every use would turn each read into a write.
LAST_USE_PRECISION = timedelta(minutes=1)


@dataclass(frozen=True)
class TokenDraft:
    name: str
    policies: Sequence[Policy]
    allowed_ranges: list[str] = field(default_factory=list)
    denied_ranges: list[str] = field(default_factory=list)
    enabled: bool = True
    not_before: datetime | None = None
    expires_on: datetime | None = None


def create_token(user: User, draft: TokenDraft, *, actor: Actor) -> tuple[ApiToken, str]:
    """Returns the token and its secret, which cannot be had again."""
    secret = new_secret()
    with changing(user, actor=actor) as change:
        if user.tokens.count() >= MAX_TOKENS_PER_USER:
            raise Invalid(f"A user may have at most {MAX_TOKENS_PER_USER} API tokens.")
        token = user.tokens.create(secret=TokenSecret.objects.create(digest=digest(secret)), **asdict(draft))
        change.created(token)
    return token, secret


def replace_token(token: ApiToken, draft: TokenDraft, *, actor: Actor) -> None:
    with changing(owner_of(token), actor=actor) as change:
        reload(token)
        with change.editing(token):
            for name, value in asdict(draft).items():
                setattr(token, name, value)


def delete_token(token: ApiToken, *, actor: Actor) -> None:
    with changing(owner_of(token), actor=actor) as change:
        reload(token)
        change.delete(token)


def note_use(token: ApiToken) -> None:
    now, last = timezone.now(), token.secret.last_used_on
    if last is None or now - last > LAST_USE_PRECISION:
        TokenSecret.objects.filter(id=token.secret_id).update(last_used_on=now)


def owner_of(token: ApiToken) -> Scoped:
    if token.user:
        return token.user
    assert token.organization_id
    return ScopeRef(ScopeKind.ORGANIZATION, token.organization_id, organization_id=token.organization_id)
