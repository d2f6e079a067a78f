"""However a host, a path or a client's address is spelled, rules and the origin mean the same by it."""

import subprocess
from ipaddress import ip_address

import pytest

from selvedge.contract import firewall_pb2 as pb
from selvedge_deploy.programs import edge_binary
from tests.edge.firewall_scopes import (
    access_rule,
    answering,
    execute,
    firewall,
    forbidding,
    id_of,
    managed_set,
    on,
    rate_limit,
    rule,
    skip,
)
from tests.edge.guarded_site import TRUSTED_PROXY

pytest_plugins = ["tests.edge.firewall_fixtures"]

PATH = "http.request.uri.path"
WORDS = id_of("words")


def test_the_host_is_in_lower_case_without_port_or_final_dot(site):
    site.set(rule(f'http.host eq "{site.host}" and http.request.headers["host"][0] eq "{site.host}"'))
    hosts = (site.host.upper(), f"{site.host}:8443", f"{site.host}.", f"{site.host}.:", f"{site.host.title()}.:1")
    assert {site.status(host=host) for host in hosts} == {403}


def test_an_absolute_target_is_judged_by_its_own_host_and_path(one_site):
    other = one_site.neighbour()
    one_site.set(rule(on("/staff")))
    targets = (f"http://{one_site.host}/staff", f"HTTPS://{one_site.host.upper()}.:1/open/../staff")
    assert other.statuses(*targets, f"http://{one_site.host}?/staff") == [403, 403, 200]
    assert (one_site.origin.targets, other.origin.targets) == (["/?/staff"], [])


def test_no_spelling_of_a_path_gets_past_its_rule(site):
    site.set(rule(f'{PATH} eq "/staff/@pay"'))
    normalized = (
        "/%73taff/@p%61y",
        "/./staff/./@pay",
        "/open/../../staff/@pay",
        "/open/%2e%2E/staff/x/.%2e/@pay",
        "//staff///@pay",
        "/staff\\@pay",
        "/open\\..\\staff/@pay",
    )
    as_origins_read_it = (
        "/staff%2f@pay",
        "/staff%5C@pay",
        "/%2Fstaff/%2F%40pay",
        "/staff;a=1/@pay;b",
        "/;/staff/@pay",
        "/staff;%2Fopen/%40pay",
    )
    ambiguous = (
        "/open/..%2fstaff/@pay",
        "/open%2F%2e%2e%2Fstaff/@pay",
        "/open/..%5Cstaff/@pay",
        "/open/..;/staff/@pay",
        "/open/%2e%2e%3Bx/staff/@pay",
        "/staff/@pay%00",
        "/%%373taff/@pay",
        "/%u0073taff/@pay",
        "/staff/@pay%2",
    )
    expected = dict.fromkeys(normalized + as_origins_read_it, 403) | dict.fromkeys(ambiguous, 400)
    assert {target: site.status(target) for target in expected} == expected
    assert site.origin.targets == []


def test_the_origin_gets_the_path_that_rules_saw_and_the_query_as_it_came(site):
    site.set(rule('http.request.uri eq "/a/b%2Fc;v=1/%C3%A9/?q=a%2B/../&r=%a%64"', pb.LOG))
    assert len(site.rules_hit("//%61/x/../b%2fc;v=1\\%c3%a9/.?q=%61%2b/../&r=%a%64")) == 1
    assert site.origin.targets == ["/a/b%2Fc;v=1/%C3%A9/?q=%61%2b/../&r=%a%64"]


def test_raw_fields_show_the_target_as_it_came(site):
    site.set(rule(f'raw.{PATH} eq "/a/../%62" and {PATH} eq "/b"'))
    assert site.statuses("/a/../%62", "/b") == [403, 200]


def test_a_zone_may_keep_to_rfc_3986(one_site):
    one_site.set(rule(on("/staff/")), normalization=pb.FirewallSettings.RFC_3986)
    literal = ["//staff/", "/staff\\", "/staff%2F", "/staff;/"]
    assert one_site.statuses("/a/../%73taff/", "/a\\..\\staff/", *literal) == [403, 400, 200, 200, 200, 200]
    assert one_site.origin.targets == literal


def test_keeping_to_rfc_3986_hides_no_reading_from_the_operator(one_site):
    one_site.platform.change(firewall(rule(on("/flaw/"))))
    one_site.set(rule(on("/staff/")), normalization=pb.FirewallSettings.RFC_3986)
    assert one_site.statuses("//flaw/", "/flaw\\", "/flaw%2F", "//flaw;a%40/") == [403] * 4
    assert one_site.statuses("//staff/", "/staff%2F") == [200] * 2


def test_keeping_to_rfc_3986_hides_no_reading_from_the_organization(one_site):
    one_site.platform.change(managed_set(WORDS, forbidding(["/a/b"], ["REQUEST_FILENAME"])))
    one_site.change_organization(firewall(rule(on("/flaw/")), managed=[execute(WORDS)]))
    settings = {"normalization": pb.FirewallSettings.RFC_3986, "has_access_rules": True}
    one_site.change(firewall(rule(on("/staff/")), **settings) | access_rule("127.0.0.2/32", pb.ALLOW))
    assert one_site.statuses("//flaw/", "/flaw\\", "/flaw%2F", "/a//b") == [403] * 4
    assert one_site.statuses("//staff/", "/staff%2F") == [200] * 2
    assert one_site.status("//flaw/", source="127.0.0.2") == 200


def test_without_a_firewall_the_request_is_left_alone(site):
    assert site.status("//a/../..%2f%zz", "X-Original-URL: /staff") == 200
    assert (site.origin.targets, site.origin.requests[0]["X-Original-URL"]) == (["//a/../..%2f%zz"], "/staff")


def test_no_header_routes_the_origin_to_another_path(site):
    site.set(rule(on("/staff")))
    assert site.status("/", "X-Original-URL: /staff", "X-Rewrite-URL: /staff", "X_Original_Url: /staff") == 200
    assert "/staff" not in [value for _, value in site.origin.requests[0].fields]


def test_a_skip_must_hold_however_the_path_is_read(one_site):
    one_site.platform.change(managed_set(WORDS, forbidding(["foo"])))
    is_style = f'ends_with({PATH}, ".css")'
    for skipped in ({"managed_rules": True}, {"rules": [id_of("foo")]}):
        one_site.set(skip(is_style, **skipped), managed=[execute(WORDS)])
        assert one_site.statuses("/a%2Fb.css?a=foo", "/search;.css?a=foo", "/search;.css") == [200, 403, 200]


def test_a_path_with_several_readings_is_logged_and_counted_once(one_site):
    one_site.platform.change(managed_set(WORDS, forbidding(["foo"])))
    always, decoded = rule("true", pb.LOG), rule(on("/a/b"), pb.LOG)
    limits = [rate_limit("true", 2), rate_limit("true", 2, counting="http.response.code eq 200")]
    one_site.set(always, decoded, limits=limits, managed=[execute(WORDS, of_set=pb.Override(action=pb.LOG))])
    hits = [one_site.rules_hit("/a%2Fb;c?a=foo") for _ in range(3)]
    assert hits == [[always.id, id_of("foo"), decoded.id]] * 2 + [[always.id, limits[0].id]]


@pytest.mark.parametrize(
    ("counting", "admitted"), [(None, 2), (f'{PATH} eq "/api/login" and http.response.code eq 200', 3)]
)
def test_spellings_of_a_path_share_its_rate_limit(one_site, counting, admitted):
    one_site.set(limits=[rate_limit(on("/api/login"), 2, by=(PATH,), counting=counting)])
    statuses = one_site.statuses("/api/login;1", "/api%2Flogin", "/api;2/login", "/api/login;3", "/api/login")
    assert statuses == [200] * admitted + [429] * (5 - admitted)


def client_of(site, source, *fields):
    """Also sees that the event and the origin agree on it."""
    site.set(rule("true", pb.LOG))
    (event,) = site.platform.events(site.fetch("/", *fields, source=source))
    request = site.origin.requests[-1]
    assert request["X-Forwarded-For"] == request["CF-Connecting-IP"]
    assert ip_address(request["CF-Connecting-IP"]).packed == event.visit.client_address
    return request["CF-Connecting-IP"]


def test_the_client_is_the_last_hop_that_is_not_a_trusted_proxy(site):
    chains = {
        "10.0.0.1": "10.0.0.1",
        "10.6.6.6, 10.0.0.1": "10.0.0.1",
        "127.9.0.6, 10.0.0.1,127.9.0.2 , ,127.9.0.3": "10.0.0.1",
        "10.6.6.6, " * 2000 + "10.0.0.1": "10.0.0.1",
        "10.0.0.1:4711": "10.0.0.1",
        "[fd00::1]:4711": "fd00::1",
        "FD00:0::1": "fd00::1",
        "::ffff:10.0.0.1": "10.0.0.1",
        "10.6.6.6, unknown, 127.9.0.2": "127.9.0.2",
        "10.6.6.6, 010.0.0.1": TRUSTED_PROXY,
        "10.6.6.6" + ", 127.9.0.2" * 32: "127.9.0.2",
    }
    assert [client_of(site, TRUSTED_PROXY, f"X-Forwarded-For: {chain}") for chain in chains] == list(chains.values())
    lines = ("X-Forwarded-For: 10.6.6.6", "X-Forwarded-For: 10.0.0.1", "X-Forwarded-For: 127.9.0.2")
    assert client_of(site, TRUSTED_PROXY, *lines, "X_Forwarded_For: 10.6.6.6") == "10.0.0.1"
    assert client_of(site, TRUSTED_PROXY, "CF-Connecting-IP: 10.6.6.6", "Forwarded: for=10.6.6.6") == TRUSTED_PROXY


def test_a_peer_that_is_not_trusted_names_no_client(site):
    claims = [f"{name}: 127.9.0.2" for name in ("X-Forwarded-For", "CF-Connecting-IP", "X-Real-IP", "True-Client-IP")]
    assert client_of(site, "127.9.1.1", *claims) == "127.9.1.1"


def test_rules_and_limits_go_by_the_client_behind_a_zones_own_proxy(site):
    neighbour = site.neighbour(is_sibling=True)
    entry = firewall(
        answering("ip.src eq 10.0.0.2", b"", 451),
        limits=[rate_limit("true", 1)],
        has_access_rules=True,
        trusted_proxies=["127.0.0.0/31"],
    )
    site.change(entry | access_rule("10.0.0.1/32"))
    assert [site.status("/", f"X-Forwarded-For: 10.0.0.{last}") for last in (1, 2, 3, 3, 4)] == [
        403,
        451,
        200,
        429,
        200,
    ]
    assert site.status("/", "X-Forwarded-For: 10.0.0.1", source="127.0.0.2") == 200
    assert client_of(neighbour, "127.0.0.1", "X-Forwarded-For: 10.0.0.1") == "127.0.0.1"


@pytest.mark.parametrize(("source", "hops"), [("127.0.0.2", ""), (TRUSTED_PROXY, ", 127.0.0.2")])
def test_a_zone_cannot_lift_the_operators_ban_by_trusting_the_address(one_site, source, hops):
    seen, ban = rule("true", pb.LOG), rule('ip.src eq 127.0.0.2 and http.request.uri.path eq "/banned"')
    one_site.platform.change(firewall(seen, ban))
    one_site.change(firewall(rule("ip.src eq 127.0.0.2"), trusted_proxies=["127.0.0.2/32"]))
    claim = f"X-Forwarded-For: 10.0.0.1{hops}"
    response = one_site.fetch("/banned", claim, source=source)
    events = one_site.platform.events(response)
    assert response.status == 403
    assert [(event.verdict.rule_id, str(ip_address(event.visit.client_address))) for event in events] == [
        (seen.id, "10.0.0.1"),
        (ban.id, "127.0.0.2"),
    ]
    assert one_site.status("/", claim, source=source) == 200


def test_the_edges_own_proxies_are_trusted_in_a_zone_without_a_firewall(site):
    site.fetch("/", "X-Forwarded-For: 10.0.0.1", source=TRUSTED_PROXY)
    assert site.origin.requests[0]["CF-Connecting-IP"] == "10.0.0.1"


@pytest.mark.parametrize("text", ["10.0.0.0/33", "10.0.0.0/", "proxy.test", ""])
def test_a_malformed_range_of_proxies_is_refused(text):
    finished = subprocess.run([edge_binary(), "--trusted-proxy", text], capture_output=True, text=True)
    assert (finished.returncode, "--trusted-proxy needs an IP address or a range" in finished.stderr) == (2, True)
