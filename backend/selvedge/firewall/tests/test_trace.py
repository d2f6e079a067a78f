import pytest

from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import Change
from selvedge.firewall.managed import OWASP, SCORE_RULE
from selvedge.operators.actions.operators import promote
from selvedge.rules.tests.rulesets import CUSTOM, MANAGED, RATE_LIMITS, put_rules, rule
from tests.support.api import policy

STAFF = 'starts_with(http.request.uri.path, "/staff")'


@pytest.fixture
def zone(owner):
    zone = owner.add_zone("shop.test")
    owner.call("POST", f"{zone}/dns_records", {"name": "www", "type": "A", "content": "127.0.0.9", "proxied": True})
    return zone


@pytest.fixture
def route(owner):
    return f"{owner.account}/request-tracer/trace"


@pytest.fixture
def trace(owner, route):
    def send(path="/", *, caller=owner, **more):
        return caller.call("POST", route, {"method": "GET", "url": f"https://www.shop.test{path}", **more})

    return send


def rules_of(result):
    return [step for phase in result["trace"] for ruleset in phase.get("trace", []) for step in ruleset["trace"]]


def test_a_trace_shows_each_rule_up_to_the_one_that_stops_the_request(owner, zone, trace):
    page = {"response": {"status_code": 451, "content": "no", "content_type": "text/plain"}}
    rules = rule("not ssl"), rule("true", enabled=False), rule("ssl", "log"), rule(STAFF, parameters=page), rule()
    saved, changes = put_rules(owner, zone, *rules), Change.objects.count()
    result = trace("/open/%2e%2e//staff/é?a=b c#part")
    assert (result["verdict"], result["status_code"], result["target"]) == ("block", 451, "/staff/%C3%A9?a=b%20c")
    phase = next(phase for phase in result["trace"] if phase["type"] == "phase")
    assert (phase["step_name"], phase["matched"], phase["trace"][0]["step_name"]) == (CUSTOM, True, saved["id"])
    expected = [(saved["rules"][index]["id"], matched) for index, matched in ((0, False), (2, True), (3, True))]
    assert [(step["step_name"], step["matched"]) for step in rules_of(result)] == expected
    last = rules_of(result)[-1]
    assert (last["expression"], last["action"], last["action_parameters"]) == (STAFF, "block", page)
    assert last["matches"][0]["field"] == "http.request.uri.path"
    assert (result["notes"], Change.objects.count()) == ([], changes)


def test_without_rules_the_request_would_go_to_the_origin(zone, trace):
    result = trace("/a/../b")
    assert (result["verdict"], result["status_code"], result["target"]) == ("allow", None, "/a/../b")
    assert rules_of(result) == []


def test_a_target_that_hides_a_dot_segment_is_a_bad_request(owner, zone, trace):
    put_rules(owner, zone, rule(STAFF))
    result = trace("/open/..%2Fstaff")
    assert (result["verdict"], result["status_code"], result["target"]) == ("bad_request", 400, None)


def test_rules_see_all_that_was_made_up(owner, zone, trace):
    facts = (
        'http.request.method eq "PUT" and http.request.version eq "HTTP/2" and http.user_agent eq "probe"',
        'http.request.cookies["b"][0] eq "2" and http.request.body.mime eq "application/json"',
        'lookup_json_integer(http.request.body.raw, "n") eq 5 and http.request.body.size eq 7',
        "ip.src eq 2001:db8::7 and ip.src.asnum eq 64500 and cf.threat_score eq 40",
        'ip.src.country eq "PT" and ip.src.continent eq "EU" and ip.src.is_in_european_union',
    )
    put_rules(owner, zone, *(rule(fact, "log") for fact in facts))
    place = {"iso_code": "PT", "continent": "EU"}
    result = trace(
        method="PUT",
        protocol="HTTP/2",
        headers={"User-Agent": "probe"},
        cookies={"a": "1", "b": "2"},
        body={"json": {"n": 5}},
        context={"ip": "2001:db8::7", "asn": 64500, "geoloc": place, "threat_score": 40},
    )
    assert [step["matched"] for step in rules_of(result)] == [True] * len(facts)
    assert [step["matched"] for step in rules_of(trace())] == [False] * len(facts)


def test_a_challenge_can_be_taken_as_passed(owner, zone, trace):
    owner.call("PATCH", f"{zone}/settings/security_level", {"value": "under_attack"})
    result = trace()
    assert (result["verdict"], result["trace"][-1]["step_name"]) == ("managed_challenge", "security_level")
    assert trace(context={"skip_challenge": True})["verdict"] == "allow"


def test_managed_rules_tell_what_they_found_and_where(owner, zone, trace, managed_rules):
    put_rules(owner, zone, rule("true", "execute", {"id": OWASP.hex}), phase=MANAGED)
    browser = {"headers": {"User-Agent": "Mozilla/5.0", "Accept": "*/*"}, "method": "POST"}
    assert trace(body={"json": {"note": "hello"}}, **browser)["verdict"] == "allow"
    (found,) = rules_of(trace(body={"json": {"note": "<script>alert(1)</script>"}}, **browser))[0]["trace"]
    assert (found["step_name"], found["action"], found["threshold"]) == (SCORE_RULE.hex, "block", 5)
    assert found["score"] == sum(match["score"] for match in found["matches"])
    assert any(one["description"].startswith("941") and one["field"].endswith("note") for one in found["matches"])


def test_a_trace_says_where_it_differs_from_real_traffic(owner, zone, trace):
    limit = {"characteristics": ["ip.src"], "period": 10, "requests_per_period": 1}
    put_rules(owner, zone, rule(ratelimit=limit), phase=RATE_LIMITS)
    unproxied, limited = trace(url="https://mail.shop.test/")["notes"]
    assert "no proxied record" in unproxied
    assert "counted alone" in limited


def test_a_trace_says_which_facts_it_was_not_given(owner, zone, trace):
    put_rules(owner, zone, rule('ip.geoip.country eq "PT" or ip.src.asnum eq 1 or cf.tls_client_auth.cert_verified'))
    place, tls = trace(context={"asn": 2})["notes"]
    assert place.startswith("Rules read ip.src.country. ")
    assert "client certificate" in tls
    assert trace(url="http://www.shop.test/", context={"asn": 2, "geoloc": {"iso_code": "DE"}})["notes"] == []


@pytest.mark.parametrize("action", ["log", "block"])
@pytest.mark.parametrize("path", ["/a%2Fb", "/a;v=1/b"])
def test_a_rule_that_matches_another_reading_of_the_path_shows_once(owner, zone, trace, path, action):
    put_rules(owner, zone, rule('http.request.uri.path eq "/a/b"', action))
    result = trace(path)
    (step,) = rules_of(result)
    assert (result["verdict"], step["matched"], step["matches"][0]["text"]) == (action, True, "/a/b")
    assert "as some origins read it" in result["notes"][0]


def test_of_rules_that_the_caller_may_not_read_only_a_match_shows(owner, stranger, zone, trace):
    promote(stranger.user, actor=SYSTEM)
    secret = 'any(http.request.headers["x-pass"][*] eq "open sesame")'
    put_rules(stranger, "/operator", rule(secret), rule("ssl", "log", description="open sesame"))
    put_rules(owner, owner.account, rule(secret), rule(STAFF))
    narrow = owner.token(policy(["Zone WAF Write"], {f"com.cloudflare.api.account.zone.{zone[7:]}": "*"}))
    result = trace("/staff", caller=narrow)
    assert [(step["action"], "expression" in step) for step in rules_of(result)] == [("log", False), ("block", False)]
    assert "sesame" not in str(result)
    assert [step.get("expression") for step in rules_of(trace("/staff"))] == [None, secret, STAFF]


def test_only_zones_that_the_caller_may_edit_can_be_traced(owner, stranger, zone, route):
    stranger.add_zone("theirs.test")
    owner.add_zone("inner.shop.test")
    narrow = owner.token(policy(["Zone WAF Write"], {f"com.cloudflare.api.account.zone.{zone[7:]}": "*"}))
    for caller, host in ((owner, "theirs.test"), (narrow, "a.inner.shop.test"), (owner, "nowhere.test")):
        error = caller.refusal("POST", route, {"method": "GET", "url": f"http://{host}/"})
        assert error["message"] == f"url: {host} is in no zone of this account whose firewall you may edit."


def test_what_cannot_be_made_up_is_refused_by_name(owner, zone, route):
    for pointer, fields in (
        ("/url", {"url": "www.shop.test/a"}),
        ("/url", {"url": "https://[::1/"}),
        ("/method", {"method": "GET /"}),
        ("/protocol", {"protocol": "HTTP/3"}),
        ("/headers", {"headers": {"Host": "other.test"}}),
        ("/headers", {"headers": {"a b": "c"}}),
        ("/headers/a", {"headers": {"a": "b\r\nc: d"}}),
        ("/body/base64", {"body": {"base64": "é"}}),
        ("/body", {"body": {"json": 1, "plain_text": "a"}}),
        ("/context/bot_score", {"context": {"bot_score": 3}}),
        ("/context/geoloc/city", {"context": {"geoloc": {"city": "Porto"}}}),
        (None, {"headers": {"a": "b" * 33_000}}),
    ):
        error = owner.refusal("POST", route, {"method": "GET", "url": "https://www.shop.test/", **fields})
        assert error.get("source", {}).get("pointer") == pointer
