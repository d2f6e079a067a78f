"""An organization's own tokens, which outlast whoever made them."""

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

READ, WRITE = Permission.ORGANIZATION_TOKENS_READ, Permission.ORGANIZATION_TOKENS_WRITE


class TokensView(TokenRoutes):
    @route("list_account_tokens", needs=READ, query=TokenQuery, result=TokenSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        return self.list_tokens(self.organization(account_id))

    @route("create_account_token", needs=WRITE, body=TokenInputSerializer, result=NewTokenSerializer, sensitive=True)
    def post(self, request: Request, account_id: UUID) -> Response:
        return self.create_token(self.organization(account_id))


class TokenView(TokenRoutes):
    @route("get_account_token", needs=READ, result=TokenSerializer)
    def get(self, request: Request, account_id: UUID, token_id: UUID) -> Response:
        return self.get_token(self.organization(account_id), token_id)

    @route("replace_account_token", needs=WRITE, body=TokenInputSerializer, result=TokenSerializer, sensitive=True)
    def put(self, request: Request, account_id: UUID, token_id: UUID) -> Response:
        return self.replace_token(self.organization(account_id), token_id)

    @route("delete_account_token", needs=WRITE, result=IdSerializer)
    def delete(self, request: Request, account_id: UUID, token_id: UUID) -> Response:
        return self.delete_token(self.organization(account_id), token_id)


class RollView(TokenRoutes):
    @route("roll_account_token", needs=WRITE, result=SecretSerializer, sensitive=True)
    def put(self, request: Request, account_id: UUID, token_id: UUID) -> Response:
        return self.roll_token(self.organization(account_id), token_id)


class VerifyView(VerifyRoute):
    @route("verify_account_token", needs=ANY_CREDENTIAL, result=TokenStatusSerializer)
    def get(self, request: Request, account_id: UUID) -> Response:
        self.enter(account_id)
        return self.verify()


class GroupsView(TokenRoutes):
    @route("list_account_permission_groups", needs=ANY_CREDENTIAL, query=GroupQuery, result=GroupSerializer, many=True)
    def get(self, request: Request, account_id: UUID) -> Response:
        self.enter(account_id)
        return self.list_groups(Level.ORGANIZATION, Level.ZONE)
