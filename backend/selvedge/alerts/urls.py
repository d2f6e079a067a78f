from selvedge.alerts.views import history, policies, webhooks
from selvedge.api.routing import path

_ALERTING = "accounts/<id:account_id>/alerting/v3"
_WEBHOOKS = f"{_ALERTING}/destinations/webhooks"

urlpatterns = [
    path(f"{_ALERTING}/available_alerts", policies.AvailableAlertsView.as_view()),
    path(f"{_ALERTING}/policies", policies.PoliciesView.as_view()),
    path(f"{_ALERTING}/policies/<id:policy_id>", policies.PolicyView.as_view()),
    path(f"{_ALERTING}/policies/<id:policy_id>/test", policies.PolicyTestView.as_view()),
    path(_WEBHOOKS, webhooks.WebhooksView.as_view()),
    path(f"{_WEBHOOKS}/<id:webhook_id>", webhooks.WebhookView.as_view()),
    path(f"{_WEBHOOKS}/<id:webhook_id>/signing_secret", webhooks.SigningSecretView.as_view()),
    path(f"{_WEBHOOKS}/<id:webhook_id>/test", webhooks.WebhookTestView.as_view()),
    path(f"{_ALERTING}/incidents", history.IncidentsView.as_view()),
    path(f"{_ALERTING}/history", history.DeliveriesView.as_view()),
]
