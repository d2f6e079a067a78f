"""Storing what the workers made of a managed set. No member made it and none can undo it, so it is not an edit."""

from uuid import UUID

from django.utils import timezone

from selvedge.changes.actors import SYSTEM
from selvedge.changes.recording import changing
from selvedge.changes.scopes import PLATFORM
from selvedge.firewall.managed import Catalogue
from selvedge.firewall.models import ManagedRelease

MANAGED_SETS = "managed_sets"


def store_release(set_id: UUID, release: str, compiled: bytes, catalogue: Catalogue, *, fingerprint: str) -> None:
    with changing(PLATFORM, actor=SYSTEM) as change:
        row, _ = ManagedRelease.objects.get_or_create(id=set_id)
        document = catalogue.as_json()
        if compiled != bytes(row.compiled):
            change.touch(MANAGED_SETS)
        if (release, compiled, document) != (row.release, bytes(row.compiled), row.catalogue):
            row.release, row.compiled, row.catalogue = release, compiled, document
            row.version, row.compiled_on = row.version + 1, timezone.now()
        row.fingerprint, row.problem = fingerprint, ""
        row.save()


def note_problem(set_id: UUID, problem: str, *, fingerprint: str) -> None:
    """The last good release stays in use."""
    ManagedRelease.objects.update_or_create(id=set_id, defaults={"problem": problem, "fingerprint": fingerprint})
