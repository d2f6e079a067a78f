"""What must hold of policies after any edits, be they an action's or an undo's."""

from collections.abc import Sequence
from uuid import UUID

from selvedge.accounts.permissions import GROUPS
from selvedge.alerts import limits
from selvedge.alerts.models import AlertPolicy, Webhook
from selvedge.api.errors import Forbidden, Invalid
from selvedge.balancing.models import Pool
from selvedge.changes.actors import Actor
from selvedge.changes.edits import RowEdit
from selvedge.changes.recording import OpenChange
from selvedge.organizations.granting import Grantor
from selvedge.organizations.recipients import require_mailable
from selvedge.zones.models import Zone


def require_may_read(policy: AlertPolicy, actor: Actor) -> None:
    """Whoever chooses where alerts go can read them there."""
    permission = policy.about.permission
    try:
        Grantor(actor, policy.organization_id).require([permission], policy.zone_ids)
    except Forbidden:
        where = "on those zones" if policy.zone_ids else "in the whole organization"
        raise Forbidden(f"The alerts of {policy.name} need {GROUPS[permission].name} {where}.") from None


def settle_policies(change: OpenChange, edits: Sequence[RowEdit]) -> None:
    """Only what an edit adds is checked, so that a member or a zone that has left does not block other edits."""
    policies = AlertPolicy.objects.filter(organization_id=change.scope.id)
    for edit in edits:
        if edit.kind.model is not AlertPolicy or not (policy := policies.filter(id=edit.object_id).first()):
            continue
        if policies.count() > limits.MAX_POLICIES:
            raise Invalid(f"An organization may have at most {limits.MAX_POLICIES} alert policies.")
        require_may_read(policy, change.actor)
        before = edit.before if edit.before and edit.before["alert_type"] == policy.alert_type else {}
        only, emails = ({*getattr(policy, name)} - {*before.get(name, ())} for name in ("only", "emails"))
        name = policy.about.filter
        _require_own(policy.organization_id, Zone if name == "zones" else Pool, only, f"/filters/{name}")
        _require_own(policy.organization_id, Webhook, set(policy.webhook_ids), "/mechanisms/webhooks")
        require_mailable(emails, policy.about.permission, policy.organization_id, pointer="/mechanisms/email")


def _require_own(organization_id: UUID, model: type[Zone | Pool | Webhook], ids: set[str], pointer: str) -> None:
    own = model._default_manager.filter(organization_id=organization_id, id__in=ids).values_list("id", flat=True)
    if missing := ids - {each.hex for each in own}:
        raise Invalid(f"This organization has no {model._meta.verbose_name} {min(missing)}.", pointer=pointer)
