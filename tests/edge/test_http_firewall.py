"""Custom, access and managed rules on a running edge: what each action does, and in which order."""

import hashlib
import ssl

import pytest

from selvedge.contract import edge_pb2
from selvedge.contract import firewall_pb2 as pb
from selvedge.contract.events_pb2 import Verdict
from tests.edge.firewall_scopes import (
    access_rule,
    address_list,
    answering,
    execute,
    firewall,
    forbidding,
    group,
    id_of,
    managed_set,
    on,
    rate_limit,
    rule,
    skip,
)
from tests.edge.guarded_site import TRUSTED_PROXY
from tests.edge.http_peers import WEBSOCKET, head
from tests.edge.tls_scopes import Ca, http_challenge, issued, zone_tls

pytest_plugins = ["tests.edge.firewall_fixtures"]

WORDS, OTHER_WORDS = id_of("words"), id_of("other words")
FOR_EVER = 2**64 - 1


@pytest.fixture
def sets(platform):
    platform.change(managed_set(WORDS, forbidding(["foo", "bar"])) | managed_set(OTHER_WORDS, forbidding(["baz"])))


def log(text="true"):
    return rule(text, pb.LOG)


def ids(*rules):
    return [each.id for each in rules]


def test_a_block_shows_the_ray_that_leads_to_its_event(site):
    site.set(blocking := rule(on("/staff")))
    response = site.fetch("/staff/<b>rota")
    assert (response.status, response["Content-Type"]) == (403, "text/html; charset=utf-8")
    assert response["CF-Ray"].encode() in response.body
    assert b"<b>rota" not in response.body
    (verdict,) = site.verdicts(response)
    assert (verdict.source, verdict.action, verdict.rule_id) == (Verdict.CUSTOM_RULE, pb.BLOCK, blocking.id)
    assert [match.field for match in verdict.matches] == [b"http.request.uri.path"]
    assert site.statuses("/open") == [200]
    assert site.origin.targets == ["/open"]
    assert site.neighbour(is_sibling=True).status("/staff") == 200


def test_a_rule_may_answer_with_a_response_of_its_own(site):
    content = b'"' + b"x" * 32766 + b'"'
    site.set(answering(on("/empty"), b"", 404), answering("true", content, 451, "application/json"))
    response = site.fetch()
    assert (response.status, response["Content-Type"], response.body) == (451, "application/json", content)
    assert response["Cache-Control"] == "no-store"
    assert site.fetch(method="HEAD")["Content-Length"] == "32768"
    assert (site.status("/empty"), site.fetch("/empty").body) == (404, b"")


def test_a_log_leaves_an_event_and_the_next_rule_still_runs(site):
    site.set(logging := log(), blocking := rule(on("/staff")), log(on("/staff")))
    assert (site.status(), site.rules_hit()) == (200, ids(logging))
    assert (site.status("/staff"), site.rules_hit("/staff")) == (403, ids(logging, blocking))


def log_every_step(site, *organizations_first, zones_first=()):
    """Returns a function that names the steps which a request passes."""
    names = {}

    def named(name, made):
        names[made.id] = name
        return made

    def entry(scope, first, **more):
        limit = rate_limit("true", 1, by=(), counting="true", action=pb.LOG)
        executor = execute(WORDS, of_set=pb.Override(action=pb.LOG))
        return firewall(
            *first,
            named(f"{scope} custom", log()),
            limits=[named(f"{scope} limit", limit)],
            managed=[named(f"{scope} managed", executor)],
            **more,
        )

    site.platform.change(firewall(named("operator", log())))
    site.change_organization(entry("organization", organizations_first))
    site.change(entry("zone", zones_first))

    def steps(path):
        verdicts = site.verdicts(site.fetch(f"{path}?a=foo"))
        return [names[key] for verdict in verdicts if (key := verdict.executor_id or verdict.rule_id) in names]

    steps("/fill-the-limits")
    return steps


STEPS = [
    "operator",
    *(f"{scope} {phase}" for phase in ("custom", "limit", "managed") for scope in ("organization", "zone")),
]


def steps_but(*skipped):
    return [step for step in STEPS if step not in skipped]


def test_in_each_step_the_organization_comes_before_the_zone(site, sets):
    assert log_every_step(site)("/") == STEPS


SKIPS = [
    skip(on("/ruleset"), rest_of_ruleset=True),
    skip(on("/phase"), rest_of_phase=True),
    skip(on("/limits"), rate_limits=True),
    skip(on("/managed"), managed_rules=True),
    skip(on("/set"), managed_sets=[WORDS]),
    skip(on("/one-rule"), rules=[id_of("foo")]),
]


def test_an_organizations_skip_holds_for_its_zones(one_site, sets):
    steps = log_every_step(one_site, *SKIPS)
    assert steps("/ruleset") == steps_but("organization custom")
    assert steps("/phase") == steps_but("organization custom", "zone custom")
    assert steps("/limits") == steps_but("organization limit", "zone limit")
    for path in ("/managed", "/set", "/one-rule"):
        assert steps(path) == steps_but("organization managed", "zone managed"), path


def test_a_zones_skip_lifts_none_of_its_organizations_rules(one_site, sets):
    steps = log_every_step(one_site, zones_first=SKIPS)
    assert steps("/ruleset") == steps("/phase") == steps_but("zone custom")
    assert steps("/limits") == steps_but("zone limit")
    assert steps("/managed") == steps("/set") == steps("/one-rule") == steps_but("zone managed")


def test_a_narrow_skip_leaves_the_other_sets_rules_and_fields(site, sets):
    site.set(
        managed=[
            skip(on("/set"), managed_sets=[WORDS]),
            skip(on("/rule"), rules=[id_of("foo")]),
            skip(on("/field"), rules=[id_of("foo")], fields=["ARGS:note"]),
            skip(on("/all"), rest_of_ruleset=True),
            execute(WORDS),
            execute(OTHER_WORDS),
        ]
    )
    queries = ("note=foo", "a=foo", "note=bar", "note=baz")
    expected = {
        "/": [403, 403, 403, 403],
        "/set": [200, 200, 200, 403],
        "/rule": [200, 200, 403, 403],
        "/field": [200, 403, 403, 403],
        "/all": [200, 200, 200, 200],
    }
    assert {path: site.statuses(*(f"{path}?{query}" for query in queries)) for path in expected} == expected


def test_the_security_level_comes_between_custom_rules_and_rate_limits(one_site):
    limit = rate_limit("true", 1, action=pb.LOG)
    rules = (answering(on("/staff"), b"", 451), skip(on("/open"), security_level=True))
    one_site.set(*rules, limits=[limit], under_attack_until=FOR_EVER)
    assert one_site.status("/staff") == 451
    assert [verdict.source for verdict in one_site.verdicts(one_site.fetch())] == [Verdict.SECURITY_LEVEL]
    assert [one_site.rules_hit("/open") for _ in range(2)] == [ids(rules[1]), ids(rules[1], limit)]
    assert one_site.origin.targets == ["/open", "/open"]


def test_a_skip_may_leave_no_event(one_site):
    one_site.set(rule("true", pb.SKIP, skip=pb.Skip(rest_of_ruleset=True), is_unlogged=True), rule("true"))
    assert (one_site.status(), one_site.rules_hit()) == (200, [])


def test_a_group_runs_only_if_its_rule_matches_and_a_skip_leaves_only_the_group(one_site):
    inner, last = log(), log()
    one_site.set(*group(on("/in"), leaving := skip(on("/in/out"), rest_of_ruleset=True), inner), last)
    assert [one_site.rules_hit(path) for path in ("/", "/in", "/in/out")] == [
        ids(last),
        ids(inner, last),
        ids(leaving, last),
    ]


def test_allowing_an_address_wins_over_all_but_the_operator(site):
    site.platform.change(firewall(answering(on("/operator"), b"", 451)))
    site.change_organization(firewall(has_access_rules=True) | access_rule("127.3.0.0/16"))
    site.change(
        firewall(answering(on("/staff"), b"", 404), has_access_rules=True)
        | access_rule("127.3.1.0/24", pb.ALLOW)
        | access_rule("127.3.1.7/32")
        | access_rule("127.0.0.2/32")
    )

    def statuses(source):
        return [site.status(path, source=source) for path in ("/", "/staff", "/operator")]

    assert statuses("127.0.0.1") == [200, 404, 451]
    assert statuses("127.0.0.2") == statuses("127.3.2.1") == [403, 403, 451]
    assert statuses("127.3.1.7") == [200, 200, 451]


@pytest.mark.parametrize("network", ["fd00:1::/32", "fd00:1:2::/48", "fd00:1:2:3::/64", "fd00:1:2:3::4/128"])
def test_access_rules_take_ipv6_prefixes(one_site, network):
    one_site.change(firewall(has_access_rules=True) | access_rule(network))
    clients = ("fd00:1:2:3::4", "fd00:2:2:3::4")
    assert [one_site.status("/", f"X-Forwarded-For: {each}", source=TRUSTED_PROXY) for each in clients] == [403, 200]


def test_a_list_changes_without_its_rules_and_belongs_to_its_organization(site):
    stranger = site.neighbour()
    for each in (site, stranger):
        each.set(rule("ip.src in $banned"))
    assert site.status() == 200
    site.change_organization(address_list("banned", "127.0.0.0/31"))
    assert [site.status(), site.status(source="127.0.0.2"), stranger.status()] == [403, 200, 200]
    site.change_organization(address_list("banned", "127.0.0.2/32"))
    assert [site.status(), site.status(source="127.0.0.2")] == [200, 403]


def test_rules_of_the_scopes_above_reach_a_zone_that_had_none(site):
    assert site.status() == 200
    for change in (site.platform.change, site.change_organization):
        change(entry := firewall(rule("true")))
        assert site.status() == 403
        change(dict.fromkeys(entry))
        assert site.status() == 200


def test_a_managed_set_changes_without_the_rules_that_execute_it(site):
    site.set(managed=[execute(WORDS)])
    for word, statuses in (("foo", [403, 200]), ("bar", [200, 403])):
        site.platform.change(managed_set(WORDS, forbidding([word])))
        assert site.statuses("/?a=foo", "/?a=bar") == statuses


def test_nothing_passes_unchecked_while_a_managed_set_is_missing(site):
    site.set(managed=[execute(WORDS, on("/checked"))])
    assert site.statuses("/checked", "/open") == [503, 200]
    site.platform.change(entry := managed_set(WORDS, forbidding(["foo"])))
    assert site.statuses("/checked/now") == [200]
    site.platform.change(dict.fromkeys(entry))
    assert site.statuses("/checked") == [503]
    assert site.origin.targets == ["/open", "/checked/now"]
    assert f"the managed set {WORDS.hex()}, so requests that need it are refused" in site.edge.log


def test_only_our_own_acme_tokens_skip_the_firewall(site):
    site.platform.change(firewall(rule("true")))
    site.change(http_challenge("ours", "ours.thumbprint") | firewall(rule("true"), under_attack_until=FOR_EVER))
    assert site.fetch("/.well-known/acme-challenge/ours").body == b"ours.thumbprint"
    assert (
        site.statuses(*(f"/.well-known/acme-challenge/{rest}" for rest in ("theirs", "ours/../../../a"))) == [403] * 2
    )
    assert site.origin.targets == []


def test_a_websocket_is_judged_by_its_handshake_and_outlives_the_rules(one_site):
    origin = one_site.use_manual_origin()
    is_websocket = 'any(http.request.headers["upgrade"][*] eq "websocket")'
    one_site.set(rule(f"{is_websocket} and {on('/staff')}"), rule('http.request.body.raw contains "forbidden"'))
    assert one_site.visit().ask(*WEBSOCKET, line="GET /staff HTTP/1.1").read_message().status == 403
    visitor, link = one_site.visit().ask(*WEBSOCKET), origin.take_request()
    link.send(head("HTTP/1.1 101 Switching Protocols", *WEBSOCKET))
    assert visitor.read_head().status == 101
    one_site.set(rule("true"))
    for sender, receiver in ((visitor, link), (link, visitor)):
        sender.send(b"forbidden")
        assert receiver.read(9) == b"forbidden"


def test_rules_see_the_connection(one_site):
    secure = f'ssl and cf.edge.server_port eq {one_site.edge.https[1]} and http.request.version eq "HTTP/2"'
    one_site.set(
        answering('not ssl and cf.tls_version eq "" and http.request.version eq "HTTP/1.1"', b"", 410),
        answering(f'{secure} and cf.tls_version eq "TLSv1.2" and cf.tls_cipher contains "CHACHA20"', b"", 412),
        answering(f'{secure} and cf.tls_version eq "TLSv1.3" and starts_with(cf.tls_cipher, "TLS_")', b"", 413),
    )
    older = one_site.client()
    older.maximum_version = ssl.TLSVersion.TLSv1_2
    older.set_ciphers("ECDHE-ECDSA-CHACHA20-POLY1305")
    visitors = (one_site.visit_over_http2(client=older), one_site.visit_over_http2())
    assert [one_site.status(), *(visitor.status() for visitor in visitors)] == [410, 412, 413]


def test_rules_see_a_client_certificate_and_its_names_only_if_it_is_verified(one_site):
    devices = Ca("Devices")
    device, impostor = (authority.issue("device-1", client=True) for authority in (devices, Ca("Devices")))
    hosts = [edge_pb2.ClientCertificateHost(host=one_site.host)]
    enrolment = issued(device, edge_pb2.Issued.CLIENT)
    one_site.change(zone_tls(client_certificate_hosts=hosts, client_authorities=[devices.der]) | enrolment)
    field = "cf.tls_client_auth.cert_"
    one_site.set(
        answering(
            f'{field}verified and {field}subject_dn eq "CN=device-1" and {field}issuer_dn eq "CN=Devices" '
            f'and {field}fingerprint_sha256 eq "{hashlib.sha256(device.der).hexdigest()}" and {field}serial ne ""',
            b"",
            410,
        ),
        answering(f"{field}revoked", b"", 411),
        answering(f'{field}presented and {field}subject_dn eq ""', b"", 412),
        answering(f"not {field}presented", b"", 413),
    )

    def visit_as(identity):
        client = one_site.client()
        client.load_cert_chain(identity.save(one_site.edge.folder))
        return one_site.visit_over_http2(client=client)

    enrolled = visit_as(device)
    assert [enrolled.status(), visit_as(impostor).status(), one_site.visit_over_http2().status()] == [410, 412, 413]
    assert one_site.status("/", "Cf-Cert-Verified: true") == 413
    one_site.change(dict.fromkeys(enrolment))
    assert enrolled.status() == 411
