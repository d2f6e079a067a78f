"""Rules as a caller wants them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self
from uuid import UUID, uuid4

from selvedge.api.errors import Invalid
from selvedge.rules.models.rulesets import Rule

# What a rule does, as opposed to what it is called and whether it is on.
BEHAVIOUR = ("expression", "action", "action_parameters", "ratelimit", "logging")
DEFINITION = (*BEHAVIOUR, "description", "enabled")


@dataclass(frozen=True)
class RuleDraft:
    expression: str
    action: str
    action_parameters: dict[str, Any] | None = None
    ratelimit: dict[str, Any] | None = None
    logging: dict[str, Any] | None = None
    description: str = ""
    enabled: bool = True
    # Either of these makes it the stored rule that has the same.
    id: UUID | None = None
    ref: str = ""

    @classmethod
    def of(cls, rule: Rule) -> Self:
        return cls(**{name: getattr(rule, name) for name in (*DEFINITION, "id", "ref")})

    @property
    def definition(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in DEFINITION}


class Position(NamedTuple):
    """At most one is set. An empty `before` is the beginning, and an empty `after` the end."""

    before: str | None = None
    after: str | None = None
    number: int | None = None

    def among(self, others: Sequence[Rule]) -> int:
        if self.number is not None:
            if self.number > len(others) + 1:
                raise Invalid(f"position.index: The last position is {len(others) + 1}.", pointer="/position/index")
            return self.number - 1
        if not (neighbour := self.before or self.after):
            return 0 if self.before == "" else len(others)
        ids, side = [rule.id.hex for rule in others], "before" if self.before else "after"
        if neighbour not in ids:
            raise Invalid(f"position.{side}: The ruleset has no other rule with this id.", pointer=f"/position/{side}")
        return ids.index(neighbour) + bool(self.after)


def identify(drafts: Sequence[RuleDraft], stored: Sequence[Rule]) -> list[UUID]:
    """The id of each draft: its own if a stored rule has that, or else that of the rule with its ref, or a new one."""
    stored_ids = {rule.id for rule in stored}
    claimed: set[UUID] = set()
    for index, draft in enumerate(drafts):
        if draft.id in claimed:
            raise Invalid(f"rules.{index}.id: An earlier rule has this id too.", pointer=f"/rules/{index}/id")
        if draft.id is not None and draft.id in stored_ids:
            claimed.add(draft.id)
    by_ref = {rule.ref: rule.id for rule in stored if rule.id not in claimed}
    return [draft.id if draft.id and draft.id in claimed else by_ref.pop(draft.ref, uuid4()) for draft in drafts]
