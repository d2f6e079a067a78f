"""Brings the database in line with the local stack's options. Safe to repeat, and to interrupt."""

from dataclasses import replace

from django.core.management import call_command
from django.db import connection, transaction

from selvedge.accounts.actions.tokens import TokenDraft, create_token, replace_token
from selvedge.accounts.actions.users import create_user
from selvedge.accounts.actors import actor_for
from selvedge.accounts.models import User
from selvedge.accounts.policies import everything
from selvedge.accounts.secrets import digest
from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import Scope
from selvedge.changes.scopes import PLATFORM
from selvedge.firewall.actions.challenge_keys import rotate_challenge_keys
from selvedge.fleet.actions import refresh_platform, remove_edge, set_edge, set_probe_address
from selvedge.fleet.models import Edge
from selvedge.fleet.receipts import State as EdgeState
from selvedge.fleet.receipts import Version, receipts
from selvedge.operators.actions.operators import promote
from selvedge.organizations.actions import create_organization
from selvedge.organizations.models import Organization
from selvedge.spectrum.actions import allot, edit_allotment
from selvedge.spectrum.models import Allotment
from selvedge.tls.actions.ticket_seeds import rotate_ticket_seeds
from selvedge_deploy.demo import team as demo_team
from selvedge_deploy.demo import zone as demo_zone
from selvedge_deploy.folder import State
from selvedge_deploy.ports import Ports, endpoint, loopback_addresses


def prepare(state: State, ports: Ports) -> None:
    """Updates `state`, which the caller must save."""
    call_command("migrate", verbosity=0)
    with transaction.atomic():
        _enrol_edges(ports)
        user = User.objects.filter(email=state.email).first() or create_user(state.email, state.password, actor=SYSTEM)
        actor = actor_for(user)
        organization = Organization.objects.filter(memberships__user=user).order_by("created_on").first()
        if not organization:
            organization = create_organization("Demo" if ports.demo_origin else "Local", owner=user, actor=actor)
        if not user.is_operator:
            promote(user, actor=SYSTEM)
        if token := user.tokens.filter(secret__digest=digest(state.token or ""), enabled=True).first():
            # An upgrade may have brought new permissions.
            replace_token(token, replace(TokenDraft.of(token), policies=everything(), record_limits=[]), actor=SYSTEM)
        else:
            _, state.token = create_token(user, TokenDraft("Local stack", everything()), is_unmetered=True, actor=actor)
        _allot_ports(organization, ports.first_edge.spectrum)
        if ports.demo_origin:
            if state.demo_origin_port:
                demo_zone.move_origin(state.demo_origin_port, ports.demo_origin, actor=SYSTEM)
            elif not demo_zone.exists():
                demo_zone.create(organization, ports.demo_origin, actor=actor)
            if not state.has_teammates:
                demo_team.create(organization, state)
            state.demo_origin_port, state.has_teammates = ports.demo_origin, True


def _allot_ports(organization: Organization, ports: range) -> None:
    """They follow --port-base, unless the operator has allotted any of them."""
    if Allotment.objects.filter(first_port__lte=ports[-1], last_port__gte=ports[0]).exists():
        return
    columns = {"first_port": ports[0], "last_port": ports[-1], "comment": "The local stack's ports"}
    if earlier := organization.allotments.filter(comment=columns["comment"]).first():
        edit_allotment(earlier, columns, actor=SYSTEM)
    else:
        allot(organization, columns, actor=SYSTEM)


def _enrol_edges(ports: Ports) -> None:
    for edge in Edge.objects.exclude(name__in=ports.edges):
        remove_edge(edge, actor=SYSTEM)
    for name, edge_ports in ports.edges.items():
        edge = set_edge(name, endpoint("127.0.0.1", edge_ports.control), loopback_addresses(), actor=SYSTEM)
        set_probe_address(edge, endpoint("127.0.0.1", edge_ports.http), actor=SYSTEM)


def publish_the_platform() -> None:
    rotate_ticket_seeds()
    rotate_challenge_keys()
    refresh_platform()


def edges_hold_the_platform() -> bool:
    """After `publish_the_platform`, only this run's workers and edges can have confirmed its newest version."""
    newest = Version(PLATFORM.id, Scope.objects.get(id=PLATFORM.id).version)
    return all(edge.state == EdgeState.SERVING for edge in receipts([newest])[newest].edges)


def disconnect() -> None:
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]
