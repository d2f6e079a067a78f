"""The entries of redirects, rewrites and header rules."""

from collections.abc import Set

from selvedge.changes.scopes import ScopeKind, ScopeRef
from selvedge.traffic.lowering import BULK_REDIRECTS, REQUEST_RULES, TRAFFIC
from selvedge_workers.compile.entries import Compilation, Compiled

TRAFFIC_KEYS = TRAFFIC.key, REQUEST_RULES.key


def compile_traffic(scope: ScopeRef, topics: Set[str], compilation: Compilation) -> None:
    for entry in (TRAFFIC, REQUEST_RULES) if scope.kind == ScopeKind.ZONE else (BULK_REDIRECTS,):
        if compilation.is_complete or entry.topic in topics:
            compilation.entries[entry.key] = Compiled(entry.lower(scope).SerializeToString() or None, entry.topic)
