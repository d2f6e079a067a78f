"""From the operator's API to a real XDP program and back, through the push loop."""

from socket import AF_INET, SOCK_DGRAM

import dns.message
import pytest

from selvedge.changes.actors import SYSTEM
from selvedge.fleet.actions import set_edge
from selvedge.fleet.models import Edge
from selvedge.operators.actions.operators import promote
from selvedge.tls.actions.ticket_seeds import rotate_ticket_seeds
from selvedge_workers.tests.test_push import make_live, pushing
from tests.edge.wired import WiredEdge, wire_or_skip
from tests.support.namespaces import CLIENT_IPV4, EDGE_INTERFACE, EDGE_IPV4
from tests.support.waiting import wait_for

pytestmark = pytest.mark.namespaces
PACKETS = "/operator/packets"


def test_the_operator_sees_what_their_rules_drop_and_the_zone_sees_its_flood(site, owner, tmp_path, settings):
    def send(*names):
        for name in names:
            client.sendto(dns.message.make_query(name, "A").to_wire(), (EDGE_IPV4, edge.dns[1]))

    def edit(method, path, body):
        assert owner.send(method, f"{PACKETS}/{path}", body).json()["messages"] == []
        make_live()

    def shown():
        return owner.get(f"{PACKETS}/edges")[0]

    def flood():
        send(*(f"n{number}.shop.test" for number in range(100)))
        return owner.get(f"{site.path}/dns_traffic/floods")

    settings.LOCAL_STACK = True
    promote(owner.user, actor=SYSTEM)
    rotate_ticket_seeds()
    with wire_or_skip() as wire, WiredEdge(tmp_path, wire) as edge, wire.client.socket(AF_INET, SOCK_DGRAM) as client:
        files = edge.workers_identity
        settings.FLEET_CA, settings.FLEET_CERT, settings.FLEET_KEY = files.ca, files.certificate, files.key
        set_edge("edge-1", f"127.0.0.1:{edge.control[1]}", [EDGE_IPV4], actor=SYSTEM)
        Edge.objects.update(is_filled=True)
        with wire.edge.entered(), pushing():
            (interface,) = wait_for(lambda: shown()["interfaces"], "the edge's first report")
            assert (interface["name"], interface["mode"] != "off") == (EDGE_INTERFACE, True)

            edit("POST", "signatures", {"name": "Bad", "action": "drop", "query_name": "BAD.shop.test"})
            edit("POST", "block_list", [{"ip": CLIENT_IPV4}])
            send("shop.test", "bad.shop.test")
            wait_for(lambda: shown()["since_start"]["drops"]["block_list"] == 2, "the block list's drops")

            edit("PUT", "block_list", [])
            edit("PATCH", "limits", {"flood_queries_per_second": 100})
            send("shop.test", "bad.shop.test")
            (seen,) = wait_for(flood, "the flood")
            assert (seen["kind"], seen["status"], seen["edge"]) == ("random_names", "ongoing", "edge-1")
            assert owner.get(f"{PACKETS}/signatures")[0]["hits"] == shown()["since_start"]["drops"]["signature"] == 1
