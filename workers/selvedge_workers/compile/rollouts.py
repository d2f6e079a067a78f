"""The candidate's scope, and the platform's entries that have a stable and a candidate form."""

from collections.abc import Set

from django.db.models import Max

from selvedge.changes.scopes import EVERYTHING, PLATFORM
from selvedge.rollouts.contents import EDITED, stable_entries, unpack
from selvedge.rollouts.models import Rollout, RolloutStatus, Stage
from selvedge_workers.compile.entries import Compilation, Compiled


def compile_stable(topics: Set[str], compilation: Compilation) -> None:
    for subject, edited in EDITED.items():
        if compilation.is_complete or edited.topic in topics:
            compilation.entries |= {
                key: Compiled(value, edited.topic) for key, value in stable_entries(subject).items()
            }


def compile_candidate() -> Compilation:
    """It waits for the last promotion, or an edge would go back to the old form between losing one and the other."""
    promoted = Rollout.objects.filter(status=RolloutStatus.PROMOTED).aggregate(version=Max("live_version"))
    compilation = Compilation(requires=PLATFORM.id, requires_version=promoted["version"], audience=[])
    if stage := Stage.objects.filter(ended_on=None).select_related("rollout").first():
        entries = unpack(stage.rollout.content)
        compilation.entries = {key: Compiled(value or b"", EVERYTHING) for key, value in entries.items()}
        compilation.audience = stage.edge_ids
    return compilation
