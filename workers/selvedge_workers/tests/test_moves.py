"""Which names of a moving zone answer with the origin. The test says what the edges have acknowledged."""

import pytest

from selvedge.contract import edge_pb2
from selvedge.fleet.models import Edge, Holding
from selvedge_workers import moves, tasks
from tests.support.certificates import leaf


@pytest.fixture
def edges(transactional_db):
    return [Edge.objects.create(name=name, control_address="127.0.0.1:1", public_addresses=[]) for name in "ab"]


@pytest.fixture
def site(site_of, owner, resolver, edges):
    site = site_of(owner, "shop.com")
    site.add("www", "A", "192.0.2.1", proxied=True)
    return site


def prove_by_txt(site, resolver):
    zone = site.member.get(site.path)
    resolver.set(zone["verification_name"], "TXT", zone["verification_key"])
    return site.checked()


def delegate(site, resolver):
    resolver.set(site.name, "NS", *(f"{name}." for name in site.member.get(site.path)["name_servers"]))
    return site.checked()


def certify(site, *hosts):
    return site.member.call("POST", f"{site.path}/custom_certificates", leaf(*hosts).upload())["id"]


def settle(site, edges):
    while True:
        version = site.publish().version
        for edge in edges:
            Holding.objects.update_or_create(scope_id=site.id, edge=edge, defaults={"version": version, "digest": b""})
        if site.id not in moves.with_news(10):
            return site.member.get(f"{site.path}/move")
        tasks.advance_move(site.id.hex)


def is_at_the_edges(site, label):
    return site.entry(label).addresses == edge_pb2.Name.EDGES


def test_a_name_answers_with_its_origin_until_every_edge_has_its_certificate(site, resolver, edges):
    site.add("a.b", "A", "192.0.2.2", proxied=True)
    assert prove_by_txt(site, resolver)["awaits_certificate"]
    assert settle(site, edges)["held_names"] == ["www.shop.com", "a.b.shop.com"]
    assert site.served("www") == ["300 A 192.0.2.1"]
    assert site.origins("www") == [("192.0.2.1", 80)]

    certify(site, "*.shop.com")
    assert settle(site, edges[:1])["held_count"] == 2
    Edge.objects.filter(name="b").update(predates_https=True)
    assert settle(site, edges)["held_count"] == 2
    Edge.objects.update(predates_https=False)
    assert settle(site, edges)["held_names"] == ["a.b.shop.com"]
    assert is_at_the_edges(site, "www")


def test_a_held_alias_does_not_lead_through_a_name_that_has_its_certificate(site, resolver, edges):
    site.add("a.b", "CNAME", "www.shop.com")
    site.add("out", "CNAME", "pages.example.net", proxied=True)
    site.add("c.d", "CNAME", "out.shop.com")
    prove_by_txt(site, resolver)
    certify(site, "*.shop.com")
    settle(site, edges)
    assert site.served("a.b") == ["300 A 192.0.2.1"]
    assert site.served("c.d") == ["300 CNAME pages.example.net."]


def test_losing_a_certificate_exposes_no_origin(site, resolver, edges):
    prove_by_txt(site, resolver)
    certificate = certify(site, "www.shop.com")
    settle(site, edges)
    site.member.call("DELETE", f"{site.path}/custom_certificates/{certificate}")
    assert settle(site, edges)["uncertified_count"] == 1
    assert is_at_the_edges(site, "www")


def test_the_move_ends_when_the_names_held_at_the_switch_have_certificates(site, resolver, edges):
    prove_by_txt(site, resolver)
    assert delegate(site, resolver)["proof"] == "delegation"
    settle(site, edges)
    site.add("new", "A", "192.0.2.3", proxied=True)
    assert settle(site, edges)["held_names"] == ["www.shop.com"]
    certify(site, "www.shop.com")
    assert settle(site, edges)["records"] == []
    assert not site.member.get(site.path)["awaits_certificate"]
    assert is_at_the_edges(site, "www")


def test_a_zone_that_was_served_before_its_txt_proof_is_never_held(site, resolver):
    assert not delegate(site, resolver)["awaits_certificate"]
    resolver.set(site.name, "NS", "ns.elsewhere.test.")
    assert site.checked()["status"] == "moved"
    assert prove_by_txt(site, resolver)["status"] == "active"
    assert is_at_the_edges(site, "www")


def test_a_member_may_stop_waiting_but_not_begin(site, resolver):
    prove_by_txt(site, resolver)
    assert not is_at_the_edges(site, "www")
    site.member.call("PATCH", site.path, {"awaits_certificate": False})
    assert not site.checked()["awaits_certificate"]
    assert is_at_the_edges(site, "www")
    assert "pause it" in site.member.refusal("PATCH", site.path, {"awaits_certificate": True})["message"]


def test_a_partial_zone_is_proved_by_txt_alone_and_lists_its_cnames(site, resolver, edges):
    def cnames():
        records = settle(site, edges)["records"]
        return [(each["name"], each["content"], each["is_safe"]) for each in records if each["purpose"] == "traffic"]

    site.add("*", "A", "192.0.2.1", proxied=True)
    site.member.call("PATCH", site.path, {"type": "partial"})
    assert "delegated" not in delegate(site, resolver)["last_check"]["problem"]
    assert [record["name"] for record in settle(site, edges)["records"]][:3] == [
        "_selvedge-verify.shop.com",
        "_acme-challenge.www.shop.com",
        "_acme-challenge.shop.com",
    ]
    assert cnames() == [
        ("www.shop.com", "www.shop.com.cdn.selvedge.localhost", False),
        ("*.shop.com", "any-other-name.shop.com.cdn.selvedge.localhost", False),
    ]
    resolver.set(site.name, "NS", "ns.elsewhere.test.")
    assert prove_by_txt(site, resolver)["status"] == "active"
    assert [is_safe for *_, is_safe in cnames()] == [True, True]


def test_a_partial_zones_origin_may_have_its_name_at_the_other_host(site, resolver):
    site.add("app", "CNAME", "origin.shop.com", proxied=True)
    prove_by_txt(site, resolver)
    assert site.origins("app") == []
    site.member.call("PATCH", site.path, {"type": "partial"})
    assert site.origins("app") == [("origin.shop.com", 80)]


def test_a_partial_zones_cname_is_safe_only_once_every_edge_answers_with_the_origin(site, resolver, edges):
    def is_safe(acknowledging):
        return settle(site, acknowledging)["records"][-1]["is_safe"]

    site.member.call("PATCH", site.path, {"type": "partial"})
    prove_by_txt(site, resolver)
    assert not is_safe(edges[:1])
    assert is_safe(edges)
    Edge.objects.filter(name="b").update(predates_https=True)
    assert not is_safe(edges)


def test_an_alias_that_is_no_host_stays_an_alias_and_keeps_no_move_waiting(site, resolver, edges):
    site.add("s1._domainkey", "CNAME", "www.shop.com")
    prove_by_txt(site, resolver)
    assert site.served("s1._domainkey") == ["300 CNAME www.shop.com."]
    certify(site, "www.shop.com")
    delegate(site, resolver)
    settle(site, edges)
    assert not site.member.get(site.path)["awaits_certificate"]
