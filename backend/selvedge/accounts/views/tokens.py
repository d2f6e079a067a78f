from uuid import UUID

from django.utils import timezone
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.actions import tokens as actions
from selvedge.accounts.authentication.tokens import BadToken
from selvedge.accounts.models import ApiToken
from selvedge.accounts.permissions import ANY_CREDENTIAL, GROUPS, Permission
from selvedge.accounts.serializers.tokens import (
    GroupQuery,
    GroupSerializer,
    NewTokenSerializer,
    TokenInputSerializer,
    TokenQuery,
    TokenSerializer,
    TokenStatusSerializer,
)
from selvedge.accounts.views.base import AuthenticatedView
from selvedge.api.envelope import success
from selvedge.api.errors import NotFound, NotSignedIn
from selvedge.api.fields import IdSerializer
from selvedge.api.queries import Page, ordering
from selvedge.api.views import route, tagged
from selvedge.changes.recording import changing


class TokensView(AuthenticatedView):
    @route("list_tokens", needs=Permission.TOKENS_READ, query=TokenQuery, result=TokenSerializer)
    def get(self, request: Request) -> Response:
        tokens = self.user.tokens.select_related("secret").order_by(*ordering(self.query, "issued_on"))
        if not self.query["include_expired"]:
            tokens = tokens.exclude(expires_on__lte=timezone.now())
        page = Page(tokens, self.query)
        return page.respond(TokenSerializer(page.rows, many=True).data)

    @route("create_token", needs=Permission.TOKENS_WRITE, body=TokenInputSerializer, result=NewTokenSerializer)
    def post(self, request: Request) -> Response:
        token, secret = actions.create_token(self.user, actions.TokenDraft(**self.body()), actor=self.actor)
        return success({**TokenSerializer(token).data, "value": secret})


class TokenView(AuthenticatedView):
    def token(self, token_id: UUID) -> ApiToken:
        if token := self.user.tokens.filter(id=token_id).first():
            return token
        raise NotFound("There is no such API token.")

    @route("get_token", needs=Permission.TOKENS_READ, result=TokenSerializer)
    def get(self, request: Request, token_id: UUID) -> Response:
        return tagged(TokenSerializer(self.token(token_id)).data)

    @route("replace_token", needs=Permission.TOKENS_WRITE, body=TokenInputSerializer, result=TokenSerializer)
    def put(self, request: Request, token_id: UUID) -> Response:
        with changing(self.user, actor=self.actor):
            token = self.token(token_id)
            self.refuse_if_stale(TokenSerializer(token).data)
            draft = actions.TokenDraft(**{"enabled": token.enabled, **self.body()})
            actions.replace_token(token, draft, actor=self.actor)
        return tagged(TokenSerializer(token).data)

    @route("delete_token", needs=Permission.TOKENS_WRITE, result=IdSerializer)
    def delete(self, request: Request, token_id: UUID) -> Response:
        with changing(self.user, actor=self.actor):
            token = self.token(token_id)
            self.refuse_if_stale(TokenSerializer(token).data)
            actions.delete_token(token, actor=self.actor)
        return success(IdSerializer(token).data)


class VerifyTokenView(AuthenticatedView):
    def admit(self, request: Request) -> None:
        try:
            super().admit(request)
        except BadToken as error:
            raise NotSignedIn(error.message, code=1000) from error

    @route("verify_token", needs=ANY_CREDENTIAL, result=TokenStatusSerializer)
    def get(self, request: Request) -> Response:
        if self.caller.token is None:
            raise NotSignedIn("Send the token to verify as `Authorization: Bearer <token>`.", code=1000)
        valid = {"code": 10000, "message": "This API Token is valid and active"}
        return success(TokenStatusSerializer(self.caller.token).data, messages=[valid])


class PermissionGroupsView(AuthenticatedView):
    @route("list_permission_groups", needs=ANY_CREDENTIAL, query=GroupQuery, result=GroupSerializer, many=True)
    def get(self, request: Request) -> Response:
        groups = [
            group
            for group in GROUPS.values()
            if self.query.get("name", "").lower() in group.name.lower()
            and self.query.get("scope", group.level) == group.level
        ]
        return success(GroupSerializer(groups, many=True).data)
