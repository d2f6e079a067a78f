"""A user's own key. It can do all that they can, so only a browser may see, roll or revoke it."""

from typing import Any

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.actions.tokens import delete_key, issue_key
from selvedge.accounts.models import ApiKey
from selvedge.accounts.permissions import BROWSER
from selvedge.accounts.views.base import AuthenticatedView
from selvedge.api.envelope import success
from selvedge.api.fields import IdSerializer
from selvedge.api.views import etag, route
from selvedge.changes.recording import changing
from selvedge.tokens.serializers import KeyStateSerializer, SecretSerializer


class KeyView(AuthenticatedView):
    @route("get_api_key", needs=BROWSER, result=KeyStateSerializer)
    def get(self, request: Request) -> Response:
        shown, version = self.state()
        response = success(shown)
        response["ETag"] = etag(version)
        return response

    @route("roll_api_key", needs=BROWSER, result=SecretSerializer, sensitive=True)
    def put(self, request: Request) -> Response:
        """Makes the key, or replaces it."""
        with changing(self.user, actor=self.actor):
            self.refuse_if_stale(self.state()[1])
            return success(issue_key(self.user, actor=self.actor))

    @route("delete_api_key", needs=BROWSER, result=IdSerializer)
    def delete(self, request: Request) -> Response:
        with changing(self.user, actor=self.actor):
            self.refuse_if_stale(self.state()[1])
            return success(IdSerializer(delete_key(self.user, actor=self.actor)).data)

    def state(self) -> tuple[Any, Any]:
        """What a GET shows, and what its ETag stands for. Using the key does not change it."""
        shown = KeyStateSerializer({"key": ApiKey.objects.select_related("secret").filter(user=self.user).first()}).data
        return shown, shown["key"] and shown["key"]["issued_on"]
