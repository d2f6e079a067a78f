"""The catalogue of managed rules: what the workers last compiled, as people and the API see it."""

from selvedge.firewall.managed.catalogue import (
    Catalogue,
    ManagedRule,
    ManagedSet,
    Profile,
    Uncompiled,
    compiled_sets,
    find_rule,
    managed_set,
    managed_sets,
)
from selvedge.firewall.managed.ids import DEFAULT_THRESHOLD, OWASP, PATCHES, SCORE_RULE, SET_IDS, managed_key, rule_id

__all__ = [
    "DEFAULT_THRESHOLD",
    "OWASP",
    "PATCHES",
    "SCORE_RULE",
    "SET_IDS",
    "Catalogue",
    "ManagedRule",
    "ManagedSet",
    "Profile",
    "Uncompiled",
    "compiled_sets",
    "find_rule",
    "managed_key",
    "managed_set",
    "managed_sets",
    "rule_id",
]
