"""Saving redirects, rewrites and header rules."""

from selvedge.contract.traffic_pb2 import HeaderEdit
from selvedge.rules import attached
from selvedge.rules.actions.settling import lower
from selvedge.rules.models.rulesets import Rule, Ruleset
from selvedge.rules.tests.rulesets import entrypoint, put_rules, refusal_of, rule
from selvedge.traffic.lowering import REQUEST_RULES, TRAFFIC
from selvedge.traffic.phases.names import REDIRECTS, REQUEST_HEADERS, RESPONSE_HEADERS, REWRITES
from selvedge.traffic.tests.rules import computed, new_url, redirect, rewrite
from selvedge.zones.models import Zone

TARGET, HEADERS = "/action_parameters/from_value/target_url", "/action_parameters/headers"
BAD_PATTERN = 'regex_replace(http.host, "(?=a)", "b")'


def scope_of(zone):
    return Zone.objects.get(id=zone.removeprefix("/zones/")).scope


def test_terraform_reads_back_what_it_wrote_and_a_second_apply_changes_nothing(owner):
    zone = owner.add_zone("shop.test")
    edits = {"X-Z": "1", "Server": {"operation": "remove"}, "X-A": computed("http.response.code", operation="add")}
    wanted = {
        REDIRECTS: [redirect("/new"), redirect(computed("http.host"), status_code=308, preserve_query_string=False)],
        RESPONSE_HEADERS: [rewrite(edits, 'http.response.content_type.media_type eq "text/html"')],
        REWRITES: [new_url(path="/a", query=""), new_url(query=computed("http.host", value="")), new_url(path="/b")],
        REQUEST_HEADERS: [rewrite({"X-Real-IP": computed("ip.src", operation="set")})],
    }
    for phase, rules in wanted.items():
        body = {"kind": "zone", "phase": phase, "rules": [each | {"ref": f"r{i}"} for i, each in enumerate(rules)]}
        path = f"{zone}/rulesets/{owner.call('POST', f'{zone}/rulesets', body)['id']}"
        read = owner.get(path)
        assert [{name: each[name] for name in rules[0]} for each in read["rules"]] == rules
        assert owner.call("PUT", path, body) == read

    rewrites = [each.rewrite for each in REQUEST_RULES.lower(scope_of(zone)).rewrites]
    assert [[field.name for field, _ in each.ListFields()] for each in rewrites] == [
        ["path", "drops_query"],
        ["query"],
        ["path"],
    ]
    traffic = TRAFFIC.lower(scope_of(zone))
    assert [(each.redirect.status, each.redirect.target.literal) for each in traffic.redirects] == [
        (301, b"/new"),
        (308, b""),
    ]
    assert [(edit.name, edit.operation) for edit in traffic.response_headers[0].header_edits] == [
        (b"Server", HeaderEdit.REMOVE),
        (b"X-A", HeaderEdit.ADD),
        (b"X-Z", HeaderEdit.SET),
    ]


def test_dnscontrol_adds_redirects_by_sending_back_the_others_and_deletes_one(owner):
    zone = owner.add_zone("shop.test")
    path = entrypoint(zone, REDIRECTS)
    owner.refusal("GET", path, status=404)
    options = {"status_code": 302, "preserve_query_string": True}
    first, second = (
        redirect(computed(f'concat("https://example.test", {rest})'), **options) for rest in ('""', "http.request.uri")
    )
    (stored,) = owner.call("PUT", path, {"phase": REDIRECTS, "rules": [first]})["rules"]
    ruleset = owner.call("PUT", path, {"phase": REDIRECTS, "rules": [second, stored]})
    assert (ruleset["rules"][0]["action_parameters"], ruleset["rules"][1]) == (second["action_parameters"], stored)

    deleted = owner.send("DELETE", f"{zone}/rulesets/{ruleset['id']}/rules/{stored['id']}")
    assert '"success": true,' in deleted.text
    assert owner.get(path)["rules"] == ruleset["rules"][:1]


def assert_refused(owner, phase, cases):
    zone = owner.add_zone("shop.test")
    for faulty, pointer, words in cases:
        found, message = refusal_of(owner, zone, faulty, phase=phase)
        assert (found, words in message) == (f"/rules/0{pointer}", True), message
    owner.refusal("GET", entrypoint(zone, phase), status=404)


def test_a_faulty_redirect_is_refused_with_its_place_and_cause(owner):
    cases = [
        (rule(), "/action", "The action is redirect"),
        (rule("true", "redirect"), "/action_parameters/from_value", "where to redirect"),
        (rule("true", "redirect", {"from_list": {}}), "/action_parameters/from_list", "are an account's"),
        (redirect() | {"ratelimit": {"period": 1}}, "/ratelimit", "http_ratelimit"),
        (redirect() | {"logging": {"enabled": True}}, "/logging/enabled", "events"),
        (redirect(status_code=200), "/action_parameters/from_value/status_code", "301, 302, 303, 307, 308"),
        (redirect({}), TARGET, "either a value or an expression"),
        (redirect(computed("http.host", value="/")), TARGET, "either a value or an expression"),
        (redirect("/a\r\nX: 1"), f"{TARGET}/value", "one line"),
        (redirect("/a b"), f"{TARGET}/value", "%20"),
        (redirect("/" + "é" * 4096), f"{TARGET}/value", "8,192 bytes"),
        *((redirect(bare), f"{TARGET}/value", "scheme") for bare in ("example.test/a", "host:80/a", "https:/a")),
        (redirect(computed("ssl")), f"{TARGET}/expression", "a string"),
        (redirect(computed(BAD_PATTERN)), f"{TARGET}/expression", "Line 1, column 26"),
        (redirect(computed("http.request.body.raw")), f"{TARGET}/expression", "do not wait for the body"),
        (redirect(expression="http.response.code eq 404"), "/expression", "no response yet"),
    ]
    assert_refused(owner, REDIRECTS, cases)


def test_a_faulty_header_rule_is_refused_with_its_place_and_cause(owner):
    reserved = ("Content-Length", "transfer_encoding", "Content-Encoding", "Connection", "Proxy-Connection", "CF-Ray")
    patterns = {"X-C": computed(BAD_PATTERN, operation="set"), "X-B": "b", "X-A": computed("ip.src", operation="set")}
    cases = [
        (redirect(), "/action", "The action is rewrite"),
        (rewrite({}), HEADERS, "1 to 100 headers"),
        (rewrite({f"X-{number}": "1" for number in range(101)}), HEADERS, "1 to 100 headers"),
        *((rewrite({name: "1"}), HEADERS, "no header's name") for name in ("", "X: 1", "X\n", "x" * 129)),
        *((rewrite({name: "1"}), f"{HEADERS}/{name}", "No rule may change") for name in reserved),
        (rewrite({"X-A": "1", "x-a": "2"}), f"{HEADERS}/x-a", "named twice"),
        (rewrite({"X": " "}), f"{HEADERS}/X", "either a value or an expression"),
        (rewrite({"X": "1\nY: 2"}), f"{HEADERS}/X/value", "one line"),
        (rewrite({"X": {"operation": "remove", "value": "1"}}), f"{HEADERS}/X", "neither"),
        (rewrite({"X": {"operation": "append", "value": "1"}}), f"{HEADERS}/X/operation", "set, add, remove"),
        (rewrite({"X": "1"}, "http.request.body.size gt 1"), "/expression", "do not wait for the body"),
        (rewrite(patterns), f"{HEADERS}/X-C/expression", "Line 1, column 26"),
    ]
    assert_refused(owner, RESPONSE_HEADERS, cases)


def test_a_faulty_rewrite_is_refused_with_its_place_and_cause(owner):
    uri = "/action_parameters/uri"
    cases = [
        (new_url(), uri, "a new path"),
        (rewrite({"X": "1"}), HEADERS, REQUEST_HEADERS),
        (new_url(path=""), f"{uri}/path", "either a value"),
        *((new_url(path=path), f"{uri}/path/value", "begins with /") for path in ("a", "/a?b", "/a b")),
        *((new_url(path=path), f"{uri}/path/value", "between its slashes") for path in ("/../a", "/a/%2e", "/..;a")),
        (new_url(path="/100%"), f"{uri}/path/value", "%25"),
        (new_url(query="?a"), f"{uri}/query/value", "without its ?"),
        (new_url(query={}), f"{uri}/query", "either a value"),
        (new_url(path=computed("http.host"), query=computed(BAD_PATTERN)), f"{uri}/query/expression", "column 26"),
    ]
    assert_refused(owner, REWRITES, cases)


def test_a_request_header_rule_has_no_response_and_leaves_the_edges_headers_alone(owner):
    cases = [
        *((rewrite({name: "1"}), f"{HEADERS}/{name}", "No rule may") for name in ("Host", "x_forwarded_for", "TE")),
        (rewrite({"X": computed("http.response.code", operation="set")}), f"{HEADERS}/X/expression", "no response yet"),
    ]
    assert_refused(owner, REQUEST_HEADERS, cases)


def test_only_a_zone_has_them_and_only_in_an_entrypoint(owner):
    zone = owner.add_zone("shop.test")
    assert "is not offered" in refusal_of(owner, owner.account, redirect(), phase=REDIRECTS)[1]
    custom = owner.refusal("POST", f"{zone}/rulesets", {"kind": "custom", "phase": REDIRECTS})
    assert "only an entrypoint" in custom["message"]


def test_the_zones_own_redirects_come_first_and_its_own_header_rules_last(owner, monkeypatch):
    zone = owner.add_zone("shop.test")
    scope, others = scope_of(zone), []
    for phase, own, other in (
        (REDIRECTS, redirect("/own"), redirect("/attached")),
        (RESPONSE_HEADERS, rewrite({"Own": "1"}), rewrite({"Attached": "1"})),
    ):
        put_rules(owner, zone, own, other | {"enabled": False}, phase=phase)
        others.append(Rule(ruleset=Ruleset(phase=phase, kind="zone"), enabled=True, **other))
    lower(scope, others, {})
    monkeypatch.setattr(attached, "_sources", [lambda zone_id, phases: others])

    traffic = TRAFFIC.lower(scope)
    assert [each.redirect.target.literal for each in traffic.redirects] == [b"/own", b"/attached"]
    assert [each.header_edits[0].name for each in traffic.response_headers] == [b"Attached", b"Own"]
