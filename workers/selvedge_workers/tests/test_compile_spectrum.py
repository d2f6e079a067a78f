from selvedge.contract import edge_pb2
from selvedge.contract.spectrum_pb2 import SpectrumPort
from selvedge.spectrum.tests.support import application, give_ports


def served(site):
    """Origins' ports, by transport and port."""
    return {
        (key[1], int.from_bytes(key[2:])): [origin.port for origin in SpectrumPort.FromString(value).origins]
        for key, value in site.entries().items()
        if key[0] == edge_pb2.SPECTRUM_PORT
    }


def test_each_port_has_an_entry_until_the_zone_moves_to_another_organization(site, stranger):
    owner, apps = site.member, f"{site.path}/spectrum/apps"
    give_ports(owner)
    origins = ["udp://192.0.2.1:70-71", "udp://192.0.2.2:9"]
    body = application("udp/2000-2001", origin_direct=origins, edge_ips={"connectivity": "ipv4"})
    path = f"{apps}/{owner.call('POST', apps, body)['id']}"
    assert served(site) == {(17, 2000): [70, 9], (17, 2001): [71, 9]}
    assert site.entry("ssh") == edge_pb2.Name(addresses=edge_pb2.Name.EDGES_IPV4_ONLY)

    owner.call("PUT", path, application("tcp/2001", name="git"))
    assert served(site) == {(6, 2001): [22]}
    assert (site.entry("ssh"), site.entry("git").addresses) == (None, edge_pb2.Name.EDGES)

    offer = owner.call("POST", f"{site.path}/transfer", {"account": {"id": stranger.organization.id.hex}})
    stranger.call("PUT", f"{stranger.account}/zone_transfers/{offer['id']}")
    assert served(site) == {}

    owner.call("POST", f"{owner.add_zone('successor.test')}/spectrum/apps", application("tcp/2001"))
    offer = stranger.call("POST", f"{site.path}/transfer", {"account": {"id": owner.organization.id.hex}})
    owner.call("PUT", f"{owner.account}/zone_transfers/{offer['id']}")
    assert served(site) == {}
    assert "until it is saved again" in owner.get(path)["problems"][0]
    assert "is taken" in owner.refusal("PUT", path, application("tcp/2001"))["message"]
    owner.call("PUT", path, application("tcp/2002"))
    assert served(site) == {(6, 2002): [22]}
