"""From rows to the entries of edge.proto. One module a section; nothing here writes."""

from collections.abc import Set
from uuid import UUID

from selvedge.changes.scopes import CANDIDATE, ScopeKind
from selvedge_workers.compile.entries import Compilation
from selvedge_workers.compile.organizations import compile_organization
from selvedge_workers.compile.platform import compile_platform
from selvedge_workers.compile.rollouts import compile_candidate
from selvedge_workers.compile.zones import compile_zone


def compile_scope(kind: ScopeKind, scope_id: UUID, version: int, topics: Set[str], *, quick: bool) -> Compilation:
    """With `quick`, raises TooSlow rather than take long."""
    match kind:
        case ScopeKind.PLATFORM if scope_id == CANDIDATE.id:
            return compile_candidate()
        case ScopeKind.PLATFORM:
            return compile_platform(version, topics, quick=quick)
        case ScopeKind.ORGANIZATION:
            return compile_organization(scope_id, topics, quick=quick)
        case ScopeKind.ZONE:
            return compile_zone(scope_id, version, topics, quick=quick)
        case ScopeKind.USER:
            raise ValueError("nothing of a user's goes to the edges")
