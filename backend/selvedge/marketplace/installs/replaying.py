"""What installs need when stored edits are applied to them, beyond the settling that actions share."""

from collections.abc import Iterator, Sequence

from selvedge.accounts.permissions import Permission
from selvedge.api.errors import Invalid
from selvedge.changes.edits import RowEdit
from selvedge.changes.recording import OpenChange
from selvedge.changes.scopes import ScopeRef
from selvedge.changes.undoing import Need
from selvedge.marketplace.access import INSTALLABLE, installable_versions
from selvedge.marketplace.installs.limits import MAX_INSTALLS
from selvedge.marketplace.models.catalog import AppVersion
from selvedge.marketplace.models.installs import Install, InstalledRule
from selvedge.rules.phases import phases


def writers(scope: ScopeRef, edits: Sequence[RowEdit]) -> Iterator[Need]:
    """An app gets nothing that its installer could not have done. Its records' own edits ask for the DNS's."""
    switched = [
        edit.object_id
        for edit in edits
        if edit.kind.model is Install and edit.before and edit.after and edit.before["enabled"] != edit.after["enabled"]
    ]
    names = set(InstalledRule.objects.filter(install_id__in=switched).values_list("phase", flat=True))
    names.update((edit.after or edit.before or {})["phase"] for edit in edits if edit.kind.model is InstalledRule)
    yield (Permission.APPS_WRITE,)
    yield from ((phases()[name].write,) for name in names)


def check_installs(change: OpenChange, edits: Sequence[RowEdit]) -> None:
    """Settling speaks for a version that was deleted or withdrawn."""
    assert change.scope.organization_id
    offered = installable_versions(change.scope.organization_id)
    installs = [edit for edit in edits if edit.kind.model is Install]
    for _, _, before, after, _ in installs:
        if after and not (before and before["version_id"] == after["version_id"]):
            version = AppVersion.objects.filter(INSTALLABLE, id=after["version_id"])
            if version.exclude(id__in=offered.values("id")).exists():
                raise Invalid(f"This account can no longer install {after['name']} {after['version_name']}.")
    growth = sum(bool(edit.after) - bool(edit.before) for edit in installs)
    if growth > 0 and Install.objects.filter(zone_id=change.scope.id).count() + growth > MAX_INSTALLS:
        raise Invalid(f"A zone may have at most {MAX_INSTALLS} apps.")
