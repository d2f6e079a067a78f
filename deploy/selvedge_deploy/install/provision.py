"""Brings the database and the edge in line with the plan. Safe to repeat, and to interrupt."""

import secrets

from django.core.management import call_command
from django.db import transaction

from selvedge.accounts.actions.users import create_user
from selvedge.accounts.models import User
from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import Scope
from selvedge.changes.scopes import PLATFORM
from selvedge.fleet.actions import set_edge
from selvedge.fleet.receipts import State, Version, receipts
from selvedge.operators.actions.operators import promote
from selvedge.organizations.models import OWN_HOSTS_ID
from selvedge.own_hosts.actions import serve_own_hosts
from selvedge.tls.edge_files import write_identity
from selvedge.tls.files import write_private
from selvedge.zones.models import Zone
from selvedge_deploy.install import layout, services
from selvedge_deploy.install.plan import Plan
from selvedge_deploy.provision import publish_the_platform


def prepare(plan: Plan) -> None:
    call_command("migrate", verbosity=0)
    with transaction.atomic():
        edge = set_edge(layout.EDGE_NAME, f"127.0.0.1:{layout.CONTROL_PORT}", plan.public, actor=SYSTEM)
        serve_own_hosts(plan.public)
    write_identity(edge, layout.EDGE_FOLDER, file_name=layout.EDGE_IDENTITY.key.stem, actor=SYSTEM)
    write_private(layout.EDGE_SETTINGS, f'EDGE_SETTINGS="{plan.edge_flags()}"\n'.encode())
    publish_the_platform()
    services.renew_edge()


def awaited_versions() -> list[Version]:
    """The newest of the platform and its own hosts."""
    own_zones = Zone.objects.filter(organization=OWN_HOSTS_ID).values_list("id", flat=True)
    return [Version(scope.id, scope.version) for scope in Scope.objects.filter(id__in=[PLATFORM.id, *own_zones])]


def edge_serves(versions: list[Version]) -> bool:
    """The one on this machine. Others may be away."""
    found = receipts(versions).values()
    return all(edge.state == State.SERVING for each in found for edge in each.edges if edge.name == layout.EDGE_NAME)


@transaction.atomic
def add_first_operator(email: str) -> str | None:
    """Returns the password, unless the platform has users already."""
    if User.objects.exists():
        return None
    password = secrets.token_hex(10)
    promote(create_user(email, password, actor=SYSTEM), actor=SYSTEM)
    return password
