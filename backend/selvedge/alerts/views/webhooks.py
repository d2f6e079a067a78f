from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.alerts import actions
from selvedge.alerts.models import Webhook
from selvedge.alerts.serializers import (
    AlertDeliverySerializer,
    KeyedWebhookSerializer,
    WebhookEditSerializer,
    WebhookInputSerializer,
    WebhookSerializer,
)
from selvedge.alerts.trials import try_webhook
from selvedge.api.envelope import success
from selvedge.api.fields import IdSerializer
from selvedge.api.views import route, tagged
from selvedge.changes.kinds import find
from selvedge.organizations.views.base import OrganizationScopedView

READ, WRITE = Permission.ALERTS_READ, Permission.ALERTS_WRITE


class _WebhooksView(OrganizationScopedView):
    def shown(self, webhook: Webhook, shape: type[WebhookSerializer] = WebhookSerializer) -> Any:
        return shape(webhook, context={"may_edit": self.rights.holds(WRITE, webhook.organization_id)}).data

    def webhook(self, account_id: UUID, webhook_id: UUID) -> Webhook:
        return find(Webhook.objects.filter(organization=self.organization(account_id)), webhook_id)

    @contextmanager
    def unchanged(self, account_id: UUID, webhook_id: UUID) -> Iterator[Webhook]:
        with self.locked_organization(account_id) as organization:
            webhook = find(Webhook.objects.filter(organization=organization), webhook_id)
            self.refuse_if_stale(self.shown(webhook))
            yield webhook


class WebhooksView(_WebhooksView):
    @route("list_webhooks", needs=READ, result=WebhookSerializer, many=True)
    def get(self, request: Request, account_id: UUID) -> Response:
        webhooks = Webhook.objects.filter(organization=self.organization(account_id)).order_by("created_on", "id")
        return success([self.shown(webhook) for webhook in webhooks])

    @route("create_webhook", needs=WRITE, body=WebhookInputSerializer, result=KeyedWebhookSerializer)
    def post(self, request: Request, account_id: UUID) -> Response:
        webhook = actions.create_webhook(self.organization(account_id), **self.body(), actor=self.actor)
        return success(self.shown(webhook, KeyedWebhookSerializer))


class WebhookView(_WebhooksView):
    @route("get_webhook", needs=READ, result=WebhookSerializer)
    def get(self, request: Request, account_id: UUID, webhook_id: UUID) -> Response:
        return tagged(self.shown(self.webhook(account_id, webhook_id)))

    @route("edit_webhook", needs=WRITE, body=WebhookEditSerializer, result=WebhookSerializer)
    def put(self, request: Request, account_id: UUID, webhook_id: UUID) -> Response:
        with self.unchanged(account_id, webhook_id) as webhook:
            actions.edit_webhook(webhook, **self.body(), actor=self.actor)
        return tagged(self.shown(webhook))

    @route("delete_webhook", needs=WRITE, result=IdSerializer)
    def delete(self, request: Request, account_id: UUID, webhook_id: UUID) -> Response:
        with self.unchanged(account_id, webhook_id) as webhook:
            actions.delete_webhook(webhook, actor=self.actor)
        return success({"id": webhook_id.hex})


class SigningSecretView(_WebhooksView):
    @route("roll_webhook_secret", needs=WRITE, result=KeyedWebhookSerializer)
    def post(self, request: Request, account_id: UUID, webhook_id: UUID) -> Response:
        with self.unchanged(account_id, webhook_id) as webhook:
            actions.roll_signing_secret(webhook, actor=self.actor)
            return success(self.shown(webhook, KeyedWebhookSerializer))


class WebhookTestView(_WebhooksView):
    @route("test_webhook", needs=WRITE, result=AlertDeliverySerializer, many=True)
    def post(self, request: Request, account_id: UUID, webhook_id: UUID) -> Response:
        return success(AlertDeliverySerializer(try_webhook(self.webhook(account_id, webhook_id)), many=True).data)
