import re
from collections.abc import Iterable
from ipaddress import ip_address
from urllib.parse import urlsplit

from selvedge.api.errors import Invalid, NotFound
from selvedge.changes.actors import SYSTEM, Actor
from selvedge.changes.recording import changing, reload
from selvedge.changes.scopes import EVERYTHING, PLATFORM
from selvedge.fleet.models import Edge

_EDGE_NAME = re.compile(r"[a-z][a-z0-9.-]{0,62}")


def split_control_address(text: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{text}")
        if parts.hostname and parts.port:
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise Invalid(f"A control address is HOST:PORT, not {text!r}.")


def set_edge(name: str, control_address: str, public_addresses: Iterable[str], *, actor: Actor) -> Edge:
    """Puts an edge in service, or changes its addresses."""
    if not _EDGE_NAME.fullmatch(name):
        raise Invalid(f"An edge's name is a lower-case host name such as edge-1, not {name!r}.")
    split_control_address(control_address)
    try:
        addresses = [str(ip_address(text)) for text in public_addresses]
    except ValueError as error:
        raise Invalid(f"{error}.") from error
    with changing(PLATFORM, actor=actor) as change:
        if edge := Edge.objects.filter(name=name).first():
            with change.editing(edge):
                edge.control_address, edge.public_addresses = control_address, addresses
        else:
            edge = Edge.objects.create(name=name, control_address=control_address, public_addresses=addresses)
            change.created(edge)
    return edge


def remove_edge(edge: Edge, *, actor: Actor) -> None:
    with changing(PLATFORM, actor=actor) as change:
        reload(edge)
        change.delete(edge)


def refresh_platform() -> None:
    """Publishes the platform's scope again, which is partly made from settings."""
    with changing(PLATFORM, actor=SYSTEM) as change:
        change.touch(EVERYTHING)


def confirm_removals(edge: Edge) -> None:
    if not Edge.objects.filter(id=edge.id, withheld_removals__gt=0).update(removals_confirmed=True):
        raise Invalid(f"No removals are waiting on {edge.name}.")


def public_addresses() -> list[str]:
    return sorted({address for edge in Edge.objects.only("public_addresses") for address in edge.public_addresses})


def find_edge(name: str) -> Edge:
    if edge := Edge.objects.filter(name=name).first():
        return edge
    raise NotFound(f"There is no edge called {name}.")
