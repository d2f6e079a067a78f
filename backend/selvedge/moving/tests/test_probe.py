import socket
import ssl

import pytest
from django.db import connections

from selvedge.changes.actors import SYSTEM
from selvedge.moving import outside, probe, visits
from selvedge.moving.tests.conftest import hello, signed_by, to_https
from selvedge.organizations.actions import allow_origins
from tests.support.api import policy
from tests.support.certificates import authority, ec_key, origin_order, server_context


def test_a_trusted_certificate_earns_strict(site, public_ca):
    site.proxy("www", tls=signed_by(public_ca, "*.shop.test"))
    site.proxy("*", tls=signed_by(public_ca, "*.shop.test"))
    found = site.probe()
    assert (found["mode"], found["redirects_to_https"], found["proxied_names"]) == ("strict", False, 2)
    assert found["origins"][0] == {
        "host": "www.shop.test",
        "origin": "127.0.0.1",
        "modes": ["strict", "full", "flexible"],
        "redirects_to_https": False,
        "detail": "Its certificate is trusted.",
    }


def test_an_old_cipher_that_the_edges_take_is_no_reason_for_a_lower_mode(site, public_ca):
    old = signed_by(public_ca, "www.shop.test")
    old.maximum_version = ssl.TLSVersion.TLSv1_2
    old.set_ciphers("ECDHE-ECDSA-AES128-SHA")
    site.proxy("www", tls=old)
    assert site.probe()["mode"] == "strict"


def test_a_flawed_certificate_earns_full_and_the_flaw_is_named(site, public_ca):
    site.proxy("a", tls=signed_by(public_ca, "other.test"))
    site.proxy("b", tls=signed_by(public_ca, "b.shop.test", days=(-2, -1)))
    site.proxy("c", tls=signed_by(authority("Private CA"), "c.shop.test"))
    site.proxy("d", tls=signed_by(public_ca, "d.shop.test"))
    found = site.probe()
    assert found["mode"] == "full"
    assert found["reason"].startswith("Full (strict) would fail for a.shop.test.")
    flaws = ["is for another name", "has expired", "neither public nor our Origin CA", "is trusted"]
    for origin, flaw in zip(found["origins"], flaws, strict=True):
        assert flaw in origin["detail"]


def test_the_origin_ca_is_trusted_until_it_revokes(site, owner):
    key = ec_key()
    issued = owner.call("POST", "/certificates", origin_order("shop.test", key=key))
    site.proxy("@", tls=server_context(issued["certificate"], key))
    assert site.probe()["mode"] == "strict"
    owner.call("DELETE", f"/certificates/{issued['id']}")
    found = site.probe()
    assert found["mode"] == "full"
    assert "was revoked" in found["reason"]


def test_an_origin_without_https_earns_flexible(site, public_ca):
    site.proxy("a")
    plain = site.serve(hello)
    site.add("b", "A", "127.0.0.1", proxied=True, settings={"origin_port": plain, "origin_tls_port": plain})
    site.proxy("c", https=lambda request: (404, {}, b""), tls=signed_by(public_ca, "c.shop.test"))
    found = site.probe()
    assert found["mode"] == "flexible"
    assert [origin["modes"] for origin in found["origins"]] == [["flexible"]] * 3
    assert "refused the connection" in found["reason"]
    assert "answers 404 where HTTP answers 200" in found["origins"][2]["detail"]


def heeds_the_header(request):
    return hello(request) if request.headers["X-Forwarded-Proto"] == "https" else to_https(request)


def redirect(location, then):
    return lambda request: (302, {"Location": location}, b"") if request.path == "/" else then(request)


@pytest.mark.parametrize(
    ("answer", "loops"),
    [
        (to_https, True),
        (redirect("HTTPS://WWW.shop.test:443", hello), True),
        (redirect("https://www.shop.test/en/?a=1", to_https), True),
        (redirect("https://www.shop.test/en/", hello), False),
        (redirect("https://shop.test/", hello), False),
        (redirect("https://[www.shop.test/", hello), False),
        (heeds_the_header, False),
    ],
)
def test_only_a_redirect_that_would_never_end_rules_flexible_out(site, answer, loops):
    site.proxy("www", http=answer)
    found = site.probe()
    assert (found["redirects_to_https"], found["mode"]) == (loops, None if loops else "flexible")


def test_origins_that_need_different_modes_are_both_named(site, public_ca):
    site.proxy("old")
    site.proxy("www", http=to_https, tls=signed_by(public_ca, "www.shop.test"))
    found = site.probe()
    assert found["mode"] is None
    assert "Full would fail for old.shop.test" in found["reason"]
    assert "Flexible would fail for www.shop.test" in found["reason"]


def test_an_origin_that_demands_a_client_certificate_is_not_downgraded(site, public_ca):
    demanding = signed_by(public_ca, "www.shop.test")
    demanding.verify_mode = ssl.CERT_REQUIRED
    site.proxy("www", tls=demanding)
    found = site.probe()
    assert found["mode"] == "strict"
    assert "client certificate" in found["origins"][0]["detail"]


def test_an_origin_that_is_silent_or_has_no_address_decides_nothing(site, public_ca, resolver, monkeypatch):
    assert site.probe()["reason"].startswith("No record is proxied")
    site.proxy("gone", rtype="CNAME", content="gone.example.net")
    with socket.create_server(("127.0.0.1", 0)) as silent, monkeypatch.context() as hurried:
        ports = dict.fromkeys(("origin_port", "origin_tls_port"), silent.getsockname()[1])
        site.add("silent", "A", "127.0.0.1", proxied=True, settings=ports)
        hurried.setattr(visits, "VISIT_SECONDS", 0.05)
        found = site.probe()
        assert (found["mode"], found["reason"][:18]) == (None, "No origin answered")
        assert "did not answer in time" in found["origins"][1]["detail"]

        (record,) = site.member.get(f"{site.path}/dns_records", name="silent.shop.test")
        site.member.call("DELETE", f"{site.path}/dns_records/{record['id']}")
    resolver.set("origin.example.net", "A", "127.0.0.1")
    site.proxy("www", rtype="CNAME", content="origin.example.net", tls=signed_by(public_ca, "www.shop.test"))
    found = site.probe()
    assert found["mode"] == "strict"
    assert found["reason"].endswith("1 of 2 origins could not be probed.")


def test_the_guard_judges_each_address_after_resolving(site, owner, resolver, settings):
    asked = []
    resolver.set("origin.example.net", "A", "127.0.0.1")
    site.proxy("a", http=lambda request: asked.append(request) or hello(request))
    site.proxy(
        "b", http=lambda request: asked.append(request) or hello(request), rtype="CNAME", content="origin.example.net"
    )
    settings.LOCAL_STACK = False
    assert ["private or reserved" in origin["detail"] for origin in site.probe()["origins"]] == [True, True]
    assert asked == []
    allow_origins(owner.organization, ["127.0.0.1/32"], actor=SYSTEM)
    assert site.probe()["mode"] == "flexible"
    assert len(asked) == 2


def test_a_sample_has_every_origin_before_any_twice(site, monkeypatch):
    monkeypatch.setattr(probe, "MAX_PROBED", 2)
    shared = {"origin_port": site.serve(hello), "origin_tls_port": site.closed_port}
    for name in "abc":
        site.add(name, "A", "127.0.0.1", proxied=True, settings=shared)
    site.proxy("z")
    found = site.probe()
    assert [origin["host"] for origin in found["origins"]] == ["a.shop.test", "z.shop.test"]
    assert found["reason"].endswith("a sample of 2, from 4 proxied names.")


def test_origins_are_shown_only_to_those_who_may_read_records(site, owner):
    site.proxy("www")
    token = owner.token(policy(["SSL and Certificates Read"], {"com.cloudflare.api.account.zone.*": "*"}))
    response = token.send("GET", f"{site.path}/ssl/origin_probe")
    assert response.json()["result"]["mode"] == "flexible"
    assert b"127.0.0.1" not in response.content


def test_looks_are_limited_for_each_zone(site, site_of, monkeypatch):
    monkeypatch.setattr(outside, "OF_ZONE", outside.OF_ZONE._replace(most=1))
    site.probe()
    assert "Try again in" in site.member.refusal("GET", f"{site.path}/readiness", status=429)["message"]
    assert site_of("blog.test").probe()["origins"] == []


def test_no_database_connection_is_held_while_it_waits(transactional_db, site):
    ours, held = connections["default"], []
    site.proxy("www", http=lambda request: held.append(ours.connection) or hello(request))
    site.probe()
    assert held == [None]
