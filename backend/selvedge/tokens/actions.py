"""The accounts app's token actions, for callers who must stay within their own reach."""

from uuid import UUID

from selvedge.accounts.actions import tokens
from selvedge.accounts.actions.tokens import TokenDraft, owner_of
from selvedge.accounts.models import ApiToken
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing, reload
from selvedge.changes.scopes import Scoped
from selvedge.tokens.reach import require_grantable, require_inside, require_within_token


def issue_token(owner: Scoped, draft: TokenDraft, *, actor: Actor) -> tuple[ApiToken, str]:
    with changing(owner, actor=actor):
        if organization_id := owner.scope.organization_id:
            require_inside(organization_id, draft.policies)
        _require_within_reach(draft, organization_id, actor)
        return tokens.create_token(owner, draft, actor=actor)


def edit_token(token: ApiToken, draft: TokenDraft, *, actor: Actor) -> None:
    with changing(owner_of(token), actor=actor):
        reload(token)
        if token.organization_id:
            require_inside(token.organization_id, draft.policies, earlier=token.policies)
        _require_within_reach(draft, token.organization_id, actor)
        tokens.replace_token(token, draft, actor=actor)


def roll_token(token: ApiToken, *, actor: Actor) -> str:
    """Whoever rolls a token learns its secret, which is as good as making it."""
    with changing(owner_of(token), actor=actor):
        reload(token)
        _require_within_reach(TokenDraft.of(token), token.organization_id, actor)
        return tokens.replace_secret(token, actor=actor)


def _require_within_reach(draft: TokenDraft, organization_id: UUID | None, actor: Actor) -> None:
    require_within_token(draft, organization_id, actor)
    if organization_id:
        require_grantable(organization_id, draft, actor)
