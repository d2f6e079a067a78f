from selvedge.accounts.permissions import Permission
from selvedge.alerts.models import AlertPolicy, Webhook
from selvedge.alerts.settling import settle_policies
from selvedge.changes.kinds import Kind, register
from selvedge.changes.undoing import always, needing, never

register(
    Kind(
        "alert_webhook",
        Webhook,
        nouns=("webhook", "webhooks"),
        describe=lambda row: f"the webhook {row['name']}",
        permission=Permission.ALERTS_READ,
        owner_columns=("organization_id",),
        unrecorded=("last_success", "last_failure"),
        secret_columns=("signing_secret_id", "secret_id"),
        masked=("url",),
        writers=needing(Permission.ALERTS_WRITE),
        undo=never("A webhook decides who reads alerts, so it is changed only on its own page."),
        undone_columns=("name",),
    )
)
register(
    Kind(
        "alert_policy",
        AlertPolicy,
        nouns=("alert policy", "alert policies"),
        describe=lambda row: f"the alert policy {row['name']}",
        permission=Permission.ALERTS_READ,
        owner_columns=("organization_id",),
        settle=settle_policies,
        writers=needing(Permission.ALERTS_WRITE),
        undo=always,
        refers_to=("alert_webhook", "pool", "zone"),
    )
)
