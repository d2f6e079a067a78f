from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from selvedge.accounts.actors import Principal
from selvedge.accounts.models import ApiKey, ApiToken, SignIn, TokenSecret, User
from selvedge.accounts.permissions import GROUPS, GROUPS_BY_ID, Permission
from selvedge.accounts.policies import Policy
from selvedge.accounts.record_limits import RecordLimit
from selvedge.accounts.secrets import digest, new_secret
from selvedge.api.errors import Forbidden, Invalid, NotFound
from selvedge.changes.actors import Actor, Via
from selvedge.changes.recording import changing, reload
from selvedge.changes.scopes import Scoped, ScopeKind, ScopeRef

MAX_TOKENS_PER_OWNER = 500
# Noting every use would turn each read into a write.
LAST_USE_PRECISION = timedelta(minutes=1)


@dataclass(frozen=True)
class TokenDraft:
    name: str
    policies: Sequence[Policy]
    allowed_ranges: list[str] = field(default_factory=list)
    denied_ranges: list[str] = field(default_factory=list)
    record_limits: Sequence[RecordLimit] = field(default_factory=list)
    enabled: bool = True
    not_before: datetime | None = None
    expires_on: datetime | None = None

    @classmethod
    def of(cls, token: ApiToken) -> "TokenDraft":
        return cls(**{each.name: getattr(token, each.name) for each in fields(cls)})


def tokens_of(owner: Scoped) -> QuerySet[ApiToken]:
    return ApiToken.objects.filter(**_owner_column(owner))


def _owner_column(owner: Scoped) -> dict[str, Any]:
    return {"user_id" if owner.scope.kind == ScopeKind.USER else "organization_id": owner.scope.id}


def create_token(owner: Scoped, draft: TokenDraft, *, is_unmetered: bool = False, actor: Actor) -> tuple[ApiToken, str]:
    """For a user or an organization. Returns the token and its secret, which cannot be had again."""
    with changing(owner, actor=actor) as change:
        _require_credential(actor)
        if tokens_of(owner).count() >= MAX_TOKENS_PER_OWNER:
            raise Invalid(f"A user or an organization may have at most {MAX_TOKENS_PER_OWNER} API tokens.")
        _refuse_more_than_dns(draft)
        stored, secret = _new_secret()
        columns = {**asdict(draft), **_owner_column(owner)}
        token = ApiToken.objects.create(secret=stored, is_unmetered=is_unmetered, **columns)
        change.created(token)
    return token, secret


def _require_credential(actor: Actor) -> None:
    """Under the lock. A request that waited out a password reset or a revocation must not leave a way back in."""
    if not isinstance(actor, Principal) or not (key := actor.credential_id):
        return
    credentials: dict[Via, QuerySet[Any]] = {
        Via.DASHBOARD: SignIn.objects.filter(id=key),
        Via.TOKEN: ApiToken.objects.filter(secret_id=key, enabled=True),
        Via.KEY: ApiKey.objects.filter(secret_id=key),
    }
    if not credentials[actor.via].exists():
        raise Forbidden("The sign-in, token or key that sent this request has just been ended.")


def _new_secret() -> tuple[TokenSecret, str]:
    secret = new_secret()
    return TokenSecret.objects.create(digest=digest(secret)), secret


def _refuse_more_than_dns(draft: TokenDraft) -> None:
    """Any other permission would be a way round the limits: deleting the zone, say, or reading its audit log."""
    allowing = (policy for policy in draft.policies if draft.record_limits and policy["effect"] == "allow")
    for group in (GROUPS_BY_ID[group["id"]] for policy in allowing for group in policy["permission_groups"]):
        if group.permission not in GROUPS[Permission.DNS_WRITE].grants:
            message = f"A token with record limits may have only DNS Write, DNS Read and Zone Read, not {group.name}."
            raise Invalid(message, pointer="/policies")


def replace_token(token: ApiToken, draft: TokenDraft, *, actor: Actor) -> None:
    with changing(owner_of(token), actor=actor) as change:
        _require_credential(actor)
        reload(token)
        _refuse_more_than_dns(draft)
        with change.editing(token):
            for name, value in asdict(draft).items():
                setattr(token, name, value)


def replace_secret(token: ApiToken, *, actor: Actor) -> str:
    with changing(owner_of(token), actor=actor) as change:
        _require_credential(actor)
        reload(token)
        with change.editing(token):
            token.secret, secret = _new_secret()
        change.summary = f"Rolled the API token {token.name}"
    return secret


def delete_token(token: ApiToken, *, actor: Actor) -> None:
    with changing(owner_of(token), actor=actor) as change:
        reload(token)
        change.delete(token)


def issue_key(user: User, *, actor: Actor) -> str:
    """Any earlier key stops working."""
    with changing(user, actor=actor) as change:
        _require_credential(actor)
        stored, secret = _new_secret()
        if key := ApiKey.objects.filter(user=user).first():
            with change.editing(key):
                key.secret, key.issued_on = stored, timezone.now()
            change.summary = "Rolled the API key"
        else:
            change.created(ApiKey.objects.create(user=user, secret=stored))
    return secret


def delete_key(user: User, *, actor: Actor) -> ApiKey:
    with changing(user, actor=actor) as change:
        if not (key := ApiKey.objects.filter(user=user).first()):
            raise NotFound("You have no API key.")
        change.delete(key)
    return key


def note_use(secret: TokenSecret) -> None:
    now, last = timezone.now(), secret.last_used_on
    if last is None or now - last > LAST_USE_PRECISION:
        TokenSecret.objects.filter(id=secret.id).update(last_used_on=now)


def owner_of(token: ApiToken) -> Scoped:
    if token.user:
        return token.user
    assert token.organization_id
    return ScopeRef(ScopeKind.ORGANIZATION, token.organization_id, organization_id=token.organization_id)
