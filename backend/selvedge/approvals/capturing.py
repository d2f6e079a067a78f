"""What a request did, taken from its transaction before that is rolled back."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db import models

from selvedge.api.errors import Invalid
from selvedge.api.fields import ID_PATTERN
from selvedge.approvals.replaying import NOT_DESCRIBED, is_issuance, obstacle_to_storing, replay
from selvedge.changes.actors import Actor
from selvedge.changes.edits import RowEdit, summarize
from selvedge.changes.models import Secret
from selvedge.changes.recording import OpenChange
from selvedge.changes.scopes import PLATFORM, ScopeRef
from selvedge.tls.models import Authority

MAX_EDITS = 10_000


class Unstorable(Invalid):
    """The message is the reason alone. The caller says what could not be done."""


@dataclass(frozen=True)
class Captured:
    scope: ScopeRef
    actor: Actor
    summary: str
    # What reading the summary needs. It also tells of edits that cancel out.
    permissions: list[str]
    edits: list[RowEdit]
    # What it had compiled beyond what its edits touch by themselves.
    further_topics: set[str]
    # Rows that no edit holds, and that must outlive the rollback.
    secrets: list[Secret]
    authorities: list[Authority]

    @classmethod
    def of(cls, changes: Sequence[OpenChange]) -> "Captured":
        made = [edit for change in changes for edit in change.edits]
        if reason := obstacle_to_storing(made):
            raise Unstorable(reason)
        if len({change.scope.id for change in changes}) > 1:
            raise Unstorable("It changes several zones, or a zone and its organization.")
        if not (edits := [edit for edit in made if not edit.kind.is_derived]):
            raise Unstorable(NOT_DESCRIBED)
        if len(edits) > MAX_EDITS:
            raise Unstorable(f"It has more than {MAX_EDITS:,} edits.")
        scope = changes[-1].scope
        topics = {topic for change in changes for topic in change.topics}
        topics -= {topic for edit in made if not edit.event for topic in edit.kind.touches(edit.before, edit.after)}
        # An authority is made on first use, and what it has signed is of no use without it.
        signers = Authority.objects.filter(owner_id__in=[PLATFORM.id, scope.organization_id]).select_related("key")
        return cls(
            scope,
            changes[-1].actor,
            "; ".join(change.summary or summarize(change.edits) for change in changes if change.edits),
            sorted({permission for change in changes for permission in change.read_permissions}),
            edits,
            topics,
            list(Secret.objects.filter(id__in=secrets_named_by(edits))),
            list(signers) if any(map(is_issuance, edits)) else [],
        )

    @property
    def fingerprint(self) -> str:
        """Leaves out what differs each time that the same request is sent: times, and the ids of new rows."""
        said = [(edit.kind.name, edit.object_id.hex, edit.before, _without_times(edit.after)) for edit in self.edits]
        new = {edit.object_id.hex: str(at) for at, edit in enumerate(self.edits) if edit.action == "create"}
        text = json.dumps([self.scope.id.hex, said], sort_keys=True)
        text = re.sub(ID_PATTERN, lambda found: new.get(found[0], found[0]), text)
        return hashlib.sha256(text.encode()).hexdigest()

    def keep_rows(self) -> list[UUID]:
        """Returns the secrets that nothing else names."""
        _insert_missing(Secret, [authority.key for authority in self.authorities])
        _insert_missing(Authority, self.authorities)
        return _insert_missing(Secret, self.secrets)

    def rehearse(self, change: OpenChange) -> None:
        """Makes the edits as an approval would. If the edges would then learn less, the request did something more."""
        change.topics.clear()
        replay(change, self.edits)
        if self.further_topics - change.topics:
            raise Unstorable(NOT_DESCRIBED)


def secrets_named_by(edits: Sequence[RowEdit]) -> set[UUID]:
    named = (edit.after[name] for edit in edits if edit.after and not edit.event for name in edit.kind.secret_columns)
    return {UUID(key) for key in named if key}


def _without_times(snapshot: dict[str, object] | None) -> dict[str, object] | None:
    stamps = ("created_on", "modified_on")
    return snapshot and {name: value for name, value in snapshot.items() if not name.endswith(stamps)}


def _insert_missing(model: type[models.Model], rows: Sequence[models.Model]) -> list[UUID]:
    present = set(model._default_manager.filter(pk__in=[row.pk for row in rows]).values_list("pk", flat=True))
    return [row.pk for row in model._default_manager.bulk_create(row for row in rows if row.pk not in present)]
