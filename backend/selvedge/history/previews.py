"""What an undo or a restore would do. It is carried out and rolled back, so it meets every check that it will."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from selvedge.api.errors import Forbidden, Invalid
from selvedge.changes.edits import RowEdit, summarize
from selvedge.changes.recording import previewing
from selvedge.changes.scopes import ScopeRef
from selvedge.history.actions import Plan
from selvedge.history.diffs import diffs
from selvedge.history.reading import readable_edits
from selvedge.organizations.authorization import Rights

SHOWN = 200


def preview(action: Callable[[], object], plan: Plan, scope: ScopeRef, rights: Rights) -> dict[str, Any]:
    """`action` must fill in `plan`."""
    refusal = None
    try:
        with previewing():
            action()
    except (Invalid, Forbidden) as error:
        refusal = error.as_json()
    edits = readable_edits(plan.edits, scope, rights)
    left_out = {(edit.kind.name, edit.object_id): reason for edit, reason in plan.reversal.left_out}
    not_done = readable_edits([edit for edit, _ in plan.reversal.left_out], scope, rights)
    products = Counter(edit.kind.app for edit in plan.reversal.edits)
    return {
        "refusal": refusal,
        "version": plan.version,
        "summary": summarize(edits) if edits else "",
        "total_count": len(plan.edits),
        "edits": diffs(edits[:SHOWN], scope, rights),
        "products": [{"id": product, "count": count} for product, count in sorted(products.items())],
        "left_out_count": len(left_out),
        "left_out": [_left_out(edit, left_out[edit.kind.name, edit.object_id]) for edit in not_done[:SHOWN]],
        "warnings": [*plan.warnings, *_warnings(edits)],
    }


def _left_out(edit: RowEdit, reason: str) -> dict[str, str]:
    fate = "is not brought back" if edit.before is None else "stays" if edit.after is None else "stays as it is"
    return {"description": f"{edit.subject[0].upper()}{edit.subject[1:]} {fate}.", "reason": reason}


def _warnings(edits: Sequence[RowEdit]) -> list[str]:
    return [f"This erases the private key of {edit.subject} for good." for edit in edits if edit.dropped_secrets]
