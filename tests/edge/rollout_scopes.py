"""Off switches and candidates as the workers would send them."""

from selvedge.changes.scopes import CANDIDATE
from selvedge.contract import edge_pb2
from selvedge.contract.switches_pb2 import Switches
from tests.edge.scopes import Scope


def switches(*modules, edge=""):
    """For the platform's scope. Without modules it removes the entry."""
    return {bytes([edge_pb2.SWITCHES]) + edge.encode(): Switches(off=modules).SerializeToString() or None}


def candidate(entries=None):
    """Without entries it removes the scope."""
    return Scope(entries or {}, CANDIDATE.id.bytes)
