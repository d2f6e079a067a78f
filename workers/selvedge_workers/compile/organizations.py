from collections.abc import Set
from uuid import UUID

from selvedge.changes.scopes import EVERYTHING, PLATFORM
from selvedge.contract import edge_pb2
from selvedge.organizations.models import Organization
from selvedge_workers.compile.access import compile_access_rules
from selvedge_workers.compile.entries import ORGANIZATION_KEY, Compilation, Compiled, address_ranges
from selvedge_workers.compile.firewall import compile_firewall
from selvedge_workers.compile.lists import compile_lists
from selvedge_workers.compile.pools import compile_pools
from selvedge_workers.compile.spectrum import compile_allotments
from selvedge_workers.compile.traffic import compile_traffic


def compile_organization(organization_id: UUID, topics: Set[str], *, quick: bool) -> Compilation:
    if not (organization := Organization.objects.filter(id=organization_id).first()):
        return Compilation()
    entry = edge_pb2.Organization(allowed_origin_ranges=address_ranges(organization.allowed_origin_ranges))
    compilation = Compilation(
        {ORGANIZATION_KEY: Compiled(entry.SerializeToString(), EVERYTHING)},
        is_complete=EVERYTHING in topics,
        requires=PLATFORM.id,
    )
    compile_lists(organization_id, topics, compilation, quick=quick)
    compile_access_rules(organization_id, topics, compilation, quick=quick)
    compile_pools(organization_id, topics, compilation)
    compile_firewall(organization, topics, compilation)
    compile_traffic(organization.scope, topics, compilation)
    compile_allotments(organization_id, topics, compilation)
    return compilation
