"""A stored row must have been read under its organization's lock."""

from collections.abc import Mapping
from typing import Any

from django.db.models import QuerySet

from selvedge.alerts import limits
from selvedge.alerts.models import AlertPolicy, Webhook
from selvedge.alerts.settling import require_may_read, settle_policies
from selvedge.alerts.signing import new_signing_secret
from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.changes.models import Secret
from selvedge.changes.recording import changing
from selvedge.organizations.models import Organization


def save_policy(policy: AlertPolicy, columns: Mapping[str, Any], *, actor: Actor) -> None:
    with changing(policy.organization, actor=actor) as change:
        if policy._state.adding:
            vars(policy).update(columns)
            policy.save(force_insert=True)
            change.created(policy)
        else:
            with change.editing(policy):
                vars(policy).update(columns)
        settle_policies(change, change.edits)


def delete_policy(policy: AlertPolicy, *, actor: Actor) -> None:
    with changing(policy.organization, actor=actor) as change:
        change.delete(policy)


def create_webhook(organization: Organization, name: str, url: str, secret: str = "", *, actor: Actor) -> Webhook:
    with changing(organization, actor=actor) as change:
        if Webhook.objects.filter(organization=organization).count() >= limits.MAX_WEBHOOKS:
            raise Invalid(f"An organization may have at most {limits.MAX_WEBHOOKS} webhooks.")
        secrets = {"signing_secret": Secret.keep(new_signing_secret()), "secret": _kept(secret)}
        webhook = Webhook.objects.create(organization=organization, name=name, url=url, **secrets)
        change.created(webhook)
    return webhook


def edit_webhook(webhook: Webhook, name: str, url: str = "", secret: str | None = None, *, actor: Actor) -> None:
    """Without a URL or a secret it keeps its own. An empty secret takes that away."""
    with changing(webhook.organization, actor=actor) as change, change.editing(webhook):
        if url not in ("", webhook.url):
            for policy in _policies_using(webhook):
                require_may_read(policy, actor)
            if webhook.secret_id and secret is None:
                # Or the stored secret could be read by naming a server of one's own.
                raise Invalid("With a new URL, give the secret again, or an empty one.", pointer="/secret")
            webhook.url = url
        webhook.name = name
        if secret is not None:
            webhook.secret = _kept(secret)


def roll_signing_secret(webhook: Webhook, *, actor: Actor) -> None:
    with changing(webhook.organization, actor=actor) as change, change.editing(webhook):
        webhook.signing_secret = Secret.keep(new_signing_secret())
        change.summary = f"Rolled the signing secret of the webhook {webhook.name}"


def delete_webhook(webhook: Webhook, *, actor: Actor) -> None:
    with changing(webhook.organization, actor=actor) as change:
        for policy in _policies_using(webhook):
            with change.editing(policy):
                policy.webhook_ids = [each for each in policy.webhook_ids if each != webhook.id.hex]
        change.delete(webhook)
        change.summary = f"Deleted the webhook {webhook.name}"


def _policies_using(webhook: Webhook) -> QuerySet[AlertPolicy]:
    return AlertPolicy.objects.filter(organization_id=webhook.organization_id, webhook_ids__contains=[webhook.id.hex])


def _kept(secret: str) -> Secret | None:
    return Secret.keep(secret) if secret else None
