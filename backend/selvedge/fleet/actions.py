import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from ipaddress import ip_address
from urllib.parse import urlsplit
from uuid import UUID

from selvedge.api.errors import Invalid, NotFound
from selvedge.changes.actors import SYSTEM, Actor
from selvedge.changes.recording import OpenChange, changing, reload
from selvedge.changes.scopes import EVERYTHING, PLATFORM
from selvedge.fleet import roster
from selvedge.fleet.models import Edge, EdgeGroup

_NAME = re.compile(r"[a-z][a-z0-9.-]{0,62}")
# Beyond these, every edge would refuse the platform's scope.
MAX_EDGES = 4000
MAX_ADDRESSES = 4000
MAX_ANSWERED_ADDRESSES = 1024


def split_control_address(text: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{text}")
        if parts.hostname and parts.port:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise Invalid(f"A control address is HOST:PORT, not {text!r}.")


def _read_addresses(texts: Iterable[str]) -> list[str]:
    try:
        addresses = [ip_address(text) for text in texts]
    except ValueError as error:
        raise Invalid(f"{error}.", pointer="/public_addresses") from error
    for address in addresses:
        if address.is_unspecified or address.is_multicast or "%" in str(address):
            raise Invalid(f"Visitors cannot reach {address}.", pointer="/public_addresses")
    return list(dict.fromkeys(map(str, addresses)))


@contextmanager
def _changing_roster(actor: Actor) -> Iterator[OpenChange]:
    with changing(PLATFORM, actor=actor) as change:
        yield change
        edges = roster.members()
        if len(edges) > MAX_EDGES:
            raise Invalid(f"A fleet can have at most {MAX_EDGES:,} edges.")
        if len(roster.every_address()) > MAX_ADDRESSES:
            raise Invalid(f"Edges and groups can have at most {MAX_ADDRESSES:,} public addresses in all.")
        if len(roster.addresses_of(edges)) > MAX_ANSWERED_ADDRESSES:
            raise Invalid(
                f"Proxied names can answer with at most {MAX_ANSWERED_ADDRESSES:,} addresses. "
                "Put edges in groups that have addresses of their own."
            )


def check_edge_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise Invalid(f"An edge's name is a lower-case host name such as edge-1, not {name!r}.", pointer="/name")


def set_edge(name: str, control_address: str, public_addresses: Iterable[str], *, actor: Actor) -> Edge:
    """Puts an edge in service, or changes its addresses."""
    check_edge_name(name)
    split_control_address(control_address)
    addresses = _read_addresses(public_addresses)
    with _changing_roster(actor) as change:
        if edge := Edge.objects.filter(name=name).first():
            with change.editing(edge):
                edge.control_address, edge.public_addresses = control_address, addresses
        else:
            edge = Edge.objects.create(
                name=name, control_address=control_address, public_addresses=addresses, is_filled=False
            )
            change.created(edge)
    return edge


def set_group_of(edge: Edge, group: EdgeGroup | None, *, actor: Actor) -> None:
    with _changing_roster(actor) as change:
        reload(edge)
        if group:
            reload(group)
        with change.editing(edge):
            edge.group = group


def set_probe_address(edge: Edge, probe_address: str, *, actor: Actor) -> None:
    if probe_address:
        roster.read_probe_address(probe_address)
    with changing(PLATFORM, actor=actor) as change:
        reload(edge)
        with change.editing(edge):
            edge.probe_address = probe_address


def set_drained(edge: Edge, is_drained: bool, *, actor: Actor) -> None:
    with changing(PLATFORM, actor=actor) as change:
        reload(edge)
        if edge.is_drained != is_drained:
            change.summary = f"{'Drained' if is_drained else 'Resumed'} the edge {edge.name}"
        with change.editing(edge):
            edge.is_drained = is_drained


def note_filled(edge_id: UUID) -> None:
    """Lets a new edge into proxied answers."""
    if Edge.objects.filter(id=edge_id, is_filled=False).exists():
        with changing(PLATFORM, actor=SYSTEM) as change:
            Edge.objects.filter(id=edge_id).update(is_filled=True)
            change.touch(roster.ROSTER)


def remove_edge(edge: Edge, *, actor: Actor) -> None:
    with changing(PLATFORM, actor=actor) as change:
        reload(edge)
        change.delete(edge)


def _check_group_name(name: str, rivals: Iterable[EdgeGroup]) -> None:
    if not _NAME.fullmatch(name):
        raise Invalid(f"A group's name is a lower-case host name such as europe, not {name!r}.", pointer="/name")
    if any(rival.name == name for rival in rivals):
        raise Invalid(f"There already is a group called {name}.", pointer="/name")


def create_group(name: str, public_addresses: Iterable[str], *, actor: Actor) -> EdgeGroup:
    with _changing_roster(actor) as change:
        _check_group_name(name, EdgeGroup.objects.all())
        group = EdgeGroup.objects.create(name=name, public_addresses=_read_addresses(public_addresses))
        change.created(group)
    return group


def edit_group(group: EdgeGroup, name: str, public_addresses: Iterable[str], *, actor: Actor) -> None:
    with _changing_roster(actor) as change:
        reload(group)
        _check_group_name(name, EdgeGroup.objects.exclude(id=group.id))
        with change.editing(group):
            group.name, group.public_addresses = name, _read_addresses(public_addresses)


def delete_group(group: EdgeGroup, *, actor: Actor) -> None:
    """Only an empty one, so that addresses which a group kept out of answers never appear by surprise."""
    with changing(PLATFORM, actor=actor) as change:
        reload(group)
        if member := group.edges.order_by("name").first():
            raise Invalid(f"{member.name} is still in {group.name}. Move the group's edges out of it first.")
        change.delete(group)


def refresh_platform() -> None:
    """Publishes the platform's scope again, which is partly made from settings."""
    with changing(PLATFORM, actor=SYSTEM) as change:
        change.touch(EVERYTHING)


def confirm_removals(edge: Edge) -> None:
    if not Edge.objects.filter(id=edge.id, withheld_removals__gt=0).update(removals_confirmed=True):
        raise Invalid(f"No removals are waiting on {edge.name}.")


def find_edge(name: str) -> Edge:
    if edge := Edge.objects.filter(name=name).first():
        return edge
    raise NotFound(f"There is no edge called {name}.")


def find_group(name: str) -> EdgeGroup:
    if group := EdgeGroup.objects.filter(name=name).first():
        return group
    raise NotFound(f"There is no group of edges called {name}.")
