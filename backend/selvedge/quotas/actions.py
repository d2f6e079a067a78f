from collections.abc import Mapping
from typing import NamedTuple

from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.changes.recording import changing
from selvedge.changes.scopes import PLATFORM, Scoped
from selvedge.organizations.models import Organization
from selvedge.quotas.enforcing import limits_of
from selvedge.quotas.models import Quota
from selvedge.quotas.resources import RESOURCES

MAX_QUOTA = 1_000_000_000


class Usage(NamedTuple):
    name: str
    label: str
    used: int
    limit: int | None


def quotas_set_for(owner: Scoped) -> dict[str, int | None]:
    return dict(Quota.objects.filter(owner_id=owner.scope.id).order_by("resource").values_list("resource", "most"))


def set_quotas(owner: Scoped, limits: Mapping[str, int | None], *, actor: Actor) -> None:
    """Replaces all of an organization's own, or the platform's defaults. None is no limit."""
    for name, most in limits.items():
        if name not in RESOURCES:
            raise Invalid(f"There is no quota {name[:40]!r}. There are {', '.join(RESOURCES)}.", pointer="/limits")
        if most is not None and not 0 <= most <= MAX_QUOTA:
            raise Invalid(f"A quota is from 0 to {MAX_QUOTA:,}.", pointer=f"/limits/{name}")
    with changing(owner, actor=actor) as change:
        change.overrule_gates()
        quotas = Quota.objects.filter(owner_id=owner.scope.id)
        change.delete_all(quotas.exclude(resource__in=limits))
        present = {quota.resource: quota for quota in quotas}
        for name, most in limits.items():
            if quota := present.get(name):
                with change.editing(quota):
                    quota.most = most
            else:
                change.created(Quota.objects.create(owner_id=owner.scope.id, resource=name, most=most))
        if isinstance(owner, Organization):
            change.shared_with.add(PLATFORM.id)
            change.summary = f"Set the quotas of {owner.name}"
        else:
            change.summary = "Set the default quotas"


def usage_of(organization: Organization) -> list[Usage]:
    limits = limits_of(organization.id)
    return [
        Usage(name, resource.label, resource.used_by(organization.id), limits.get(name))
        for name, resource in RESOURCES.items()
    ]
