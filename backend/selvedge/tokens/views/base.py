"""What the routes under /user and under an account have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.utils import timezone
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.actions.tokens import TokenDraft, delete_token, tokens_of
from selvedge.accounts.authentication.tokens import BadToken
from selvedge.accounts.models import ApiToken
from selvedge.accounts.permissions import GROUPS, Level
from selvedge.api.envelope import success
from selvedge.api.errors import NotFound, NotSignedIn
from selvedge.api.fields import IdSerializer
from selvedge.api.queries import Page, ordering
from selvedge.api.views import etag
from selvedge.changes.recording import changing
from selvedge.changes.scopes import Scoped
from selvedge.organizations.views.base import OrganizationScopedView
from selvedge.tokens import actions
from selvedge.tokens.serializers import GroupSerializer, TokenSerializer, TokenStatusSerializer


class TokenRoutes(OrganizationScopedView):
    def list_tokens(self, owner: Scoped) -> Response:
        tokens = tokens_of(owner).select_related("secret").order_by(*ordering(self.query, "issued_on"))
        if not self.query["include_expired"]:
            tokens = tokens.exclude(expires_on__lte=timezone.now())
        page = Page(tokens, self.query)
        return page.respond(TokenSerializer(page.rows, many=True).data)

    def create_token(self, owner: Scoped) -> Response:
        token, secret = actions.issue_token(owner, TokenDraft(**self.body()), actor=self.actor)
        return success({**TokenSerializer(token).data, "value": secret})

    def get_token(self, owner: Scoped, token_id: UUID) -> Response:
        return _tagged(_find(owner, token_id))

    def replace_token(self, owner: Scoped, token_id: UUID) -> Response:
        with self._unchanged(owner, token_id) as token:
            # Cloudflare's clients know nothing of record limits, and must not lift them by leaving them out.
            kept = {"enabled": token.enabled, "record_limits": token.record_limits}
            actions.edit_token(token, TokenDraft(**{**kept, **self.body()}), actor=self.actor)
        return _tagged(token)

    def roll_token(self, owner: Scoped, token_id: UUID) -> Response:
        with self._unchanged(owner, token_id) as token:
            return success(actions.roll_token(token, actor=self.actor))

    def delete_token(self, owner: Scoped, token_id: UUID) -> Response:
        with self._unchanged(owner, token_id) as token:
            delete_token(token, actor=self.actor)
        return success(IdSerializer(token).data)

    def list_groups(self, *levels: Level) -> Response:
        groups = [
            group
            for group in GROUPS.values()
            if group.level in levels
            and self.query.get("name", "").lower() in group.name.lower()
            and self.query.get("scope", group.level) == group.level
        ]
        return success(GroupSerializer(groups, many=True).data)

    @contextmanager
    def _unchanged(self, owner: Scoped, token_id: UUID) -> Iterator[ApiToken]:
        with changing(owner, actor=self.actor):
            token = _find(owner, token_id)
            self.refuse_if_stale(_version(token))
            yield token


def _version(token: ApiToken) -> dict[str, Any]:
    """Using a token does not change it, or one that is busy could never be edited with `If-Match`."""
    return {**TokenSerializer(token).data, "last_used_on": None}


def _tagged(token: ApiToken) -> Response:
    response = success(TokenSerializer(token).data)
    response["ETag"] = etag(_version(token))
    return response


def _find(owner: Scoped, token_id: UUID) -> ApiToken:
    if token := tokens_of(owner).filter(id=token_id).first():
        return token
    raise NotFound("There is no such API token.")


class VerifyRoute(OrganizationScopedView):
    def admit(self, request: Request) -> None:
        try:
            super().admit(request)
        except BadToken as error:
            raise NotSignedIn(error.message, code=1000) from error

    def verify(self) -> Response:
        if self.caller.token is None:
            raise NotSignedIn("Send the token to verify as `Authorization: Bearer <token>`.", code=1000)
        valid = {"code": 10000, "message": "This API Token is valid and active"}
        return success(TokenStatusSerializer(self.caller.token).data, messages=[valid])
