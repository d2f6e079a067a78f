from uuid import UUID

from selvedge.changes.scopes import EVERYTHING, PLATFORM
from selvedge.contract import edge_pb2
from selvedge.organizations.models import Organization
from selvedge_workers.compile.entries import ORGANIZATION_KEY, Compilation, Compiled, address_ranges


def compile_organization(organization_id: UUID) -> Compilation:
    if not (organization := Organization.objects.filter(id=organization_id).first()):
        return Compilation()
    entry = edge_pb2.Organization(allowed_origin_ranges=address_ranges(organization.allowed_origin_ranges))
    return Compilation({ORGANIZATION_KEY: Compiled(entry.SerializeToString(), EVERYTHING)}, requires=PLATFORM.id)
