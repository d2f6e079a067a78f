"""A user's tokens, which never exceed what that user may do."""

from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import ANY_CREDENTIAL, Level, Permission
from selvedge.api.fields import IdSerializer
from selvedge.api.views import route
from selvedge.tokens.serializers import (
    GroupQuery,
    GroupSerializer,
    NewTokenSerializer,
    SecretSerializer,
    TokenInputSerializer,
    TokenQuery,
    TokenSerializer,
    TokenStatusSerializer,
)
from selvedge.tokens.views.base import TokenRoutes, VerifyRoute

READ, WRITE = Permission.TOKENS_READ, Permission.TOKENS_WRITE


class TokensView(TokenRoutes):
    @route("list_tokens", needs=READ, query=TokenQuery, result=TokenSerializer)
    def get(self, request: Request) -> Response:
        return self.list_tokens(self.user)

    @route("create_token", needs=WRITE, body=TokenInputSerializer, result=NewTokenSerializer, sensitive=True)
    def post(self, request: Request) -> Response:
        return self.create_token(self.user)


class TokenView(TokenRoutes):
    @route("get_token", needs=READ, result=TokenSerializer)
    def get(self, request: Request, token_id: UUID) -> Response:
        return self.get_token(self.user, token_id)

    @route("replace_token", needs=WRITE, body=TokenInputSerializer, result=TokenSerializer, sensitive=True)
    def put(self, request: Request, token_id: UUID) -> Response:
        return self.replace_token(self.user, token_id)

    @route("delete_token", needs=WRITE, result=IdSerializer)
    def delete(self, request: Request, token_id: UUID) -> Response:
        return self.delete_token(self.user, token_id)


class RollView(TokenRoutes):
    @route("roll_token", needs=WRITE, result=SecretSerializer, sensitive=True)
    def put(self, request: Request, token_id: UUID) -> Response:
        return self.roll_token(self.user, token_id)


class VerifyView(VerifyRoute):
    @route("verify_token", needs=ANY_CREDENTIAL, result=TokenStatusSerializer)
    def get(self, request: Request) -> Response:
        return self.verify()


class GroupsView(TokenRoutes):
    @route("list_permission_groups", needs=ANY_CREDENTIAL, query=GroupQuery, result=GroupSerializer, many=True)
    def get(self, request: Request) -> Response:
        return self.list_groups(*Level)
