"""What features tell `rules` about the phases that they run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID

from google.protobuf.message import Message

from selvedge.accounts.permissions import Permission
from selvedge.api.errors import Invalid
from selvedge.api.schema import SerializerClass
from selvedge.changes.scopes import ScopeKind, ScopeRef
from selvedge.contract import trial_pb2
from selvedge.rules.expressions import Expressions
from selvedge.rules.models.rulesets import Rule


class ManagedRuleset(NamedTuple):
    """In the API's shapes."""

    id: UUID
    heading: dict[str, Any]
    rules: Callable[[], list[dict[str, Any]]]


@dataclass(frozen=True)
class Phase:
    name: str
    # One of its rules, in the audit log: "rate limit".
    noun: str
    topic: str
    # The shapes of a rule's `action_parameters` and `ratelimit`, for the OpenAPI document.
    parts: Mapping[str, SerializerClass]
    # Checks a rule and makes the edge's form of it. A refusal's pointer begins at the rule.
    lower: Callable[[Rule, ScopeRef, Expressions], Message]
    # Has the edge's binary load all of a scope's stored rules, whether or not they are in use.
    load: Callable[[ScopeRef], trial_pb2.Refusal | None]
    scopes: tuple[ScopeKind, ...] = (ScopeKind.ZONE, ScopeKind.ORGANIZATION)
    # What its rules execute. Without these, they execute their owner's custom rulesets.
    managed: Callable[[], Sequence[ManagedRuleset]] | None = None
    has_custom_rulesets: bool = True
    # What its rules need in a zone.
    read: Permission = Permission.FIREWALL_READ
    write: Permission = Permission.FIREWALL_WRITE
    # And in an organization.
    organizations_read: Permission = Permission.ORGANIZATION_FIREWALL_READ
    organizations_write: Permission = Permission.ORGANIZATION_FIREWALL_WRITE
    # An attached rule runs after the zone's own, unless it has one of these actions.
    leading_actions: tuple[str, ...] = ()

    def needs(self, scope: ScopeKind, *, writes: bool = False) -> Permission:
        if scope == ScopeKind.ZONE:
            return self.write if writes else self.read
        return self.organizations_write if writes else self.organizations_read


_by_name: dict[str, Phase] = {}


def register_phase(phase: Phase) -> None:
    """Call it from the app's `kinds` module, which is imported at start."""
    _by_name[phase.name] = phase


def phases() -> Mapping[str, Phase]:
    return _by_name


def offered_phase(name: str, scope: ScopeRef, *, pointer: str = "") -> Phase:
    offered = {phase.name: phase for phase in _by_name.values() if scope.kind in phase.scopes}
    if name not in offered:
        raise Invalid(f"The phase {name[:80]!r} is not offered. These are: {', '.join(offered)}.", pointer=pointer)
    return offered[name]


def managed_rulesets(scope: ScopeRef) -> list[ManagedRuleset]:
    return [
        each for phase in _by_name.values() if phase.managed and scope.kind in phase.scopes for each in phase.managed()
    ]
