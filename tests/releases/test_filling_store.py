"""The last release's real edge on a store that today's edge began, and was never told is whole."""

import pytest

from tests.edge.harness import Edge
from tests.edge.peer_scopes import Peer, call_filled, fleet
from tests.edge.scopes import platform
from tests.edge.test_peers import FILLING, HEALTHY, HOST, ONE, TWO, health, shop
from tests.releases.test_one_release_apart import release  # noqa: F401 - a fixture
from tests.support.conformance import thorough

pytestmark = [thorough, pytest.mark.timeout(1200)]


def test_an_edge_may_be_taken_back_while_it_fills(release, tmp_path):  # noqa: F811
    with Edge(tmp_path) as edge:
        edge.push(fleet(Peer("edge-1", [ONE])), shop())
        assert health(edge) == FILLING

    with Edge(tmp_path, binary=release / "build/selvedge-edge") as older:
        assert older.values(HOST) == [ONE]
        # This name sorts between the mark and the shop.
        assert older.ask("a.test").rcode().name == "REFUSED"
        assert health(older)[0] == 404
        older.push(platform([TWO]))
        call_filled(older)
        assert older.values(HOST) == [TWO]

    with Edge(tmp_path) as edge:
        assert health(edge) == HEALTHY
        edge.push(fleet(Peer("edge-1", [ONE])))
        call_filled(edge)
        assert (health(edge), edge.values(HOST)) == (HEALTHY, [ONE])
