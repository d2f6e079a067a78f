"""Where proposed rules would stand. Their order decides what they do, and a rank alone tells an approver nothing."""

from collections.abc import Sequence
from itertools import pairwise
from uuid import UUID

from selvedge.changes.edits import RowEdit
from selvedge.history.diffs import Diff, Field
from selvedge.rules.models.rulesets import Rule
from selvedge.rules.naming import describe_rule


def with_places(shown: Sequence[Diff], edits: Sequence[RowEdit]) -> list[Diff]:
    """Gives each rule that is added or moved the field `place`. `edits` are all of the proposal's."""
    places = _places([edit for edit in edits if edit.kind.model is Rule])
    return [
        diff._replace(fields=[*diff.fields, Field("place", None, places[diff.id])]) if diff.id in places else diff
        for diff in shown
    ]


def _places(edits: Sequence[RowEdit]) -> dict[UUID, str]:
    placed = {
        edit.object_id: edit.after["ruleset_id"]
        for edit in edits
        if edit.after and (edit.before or {}).get("rank") != edit.after["rank"]
    }
    stored = Rule.objects.filter(ruleset_id__in=set(placed.values())).exclude(id__in=[edit.object_id for edit in edits])
    columns = stored.values_list("ruleset_id", "rank", "id", "description", "expression")
    rules = [(ruleset_id.hex, rank, key, describe_rule(*words)) for ruleset_id, rank, key, *words in columns]
    rules += [
        (edit.after["ruleset_id"], edit.after["rank"], edit.object_id, edit.subject) for edit in edits if edit.after
    ]
    places = dict.fromkeys(placed, "first")
    for (earlier_ruleset, _, _, earlier), (ruleset, _, key, _) in pairwise(sorted(rules)):
        if key in places and earlier_ruleset == ruleset:
            places[key] = f"after {earlier}"
    return places
