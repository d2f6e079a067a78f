"""What each action and parameter becomes for the edge, and what is refused."""

from io import StringIO
from uuid import UUID

import pytest
from django.core.management import CommandError, call_command

from selvedge.changes.actors import SYSTEM
from selvedge.changes.scopes import PLATFORM
from selvedge.contract import firewall_pb2 as pb
from selvedge.firewall.lowering import Draft, lower_firewall
from selvedge.firewall.managed import OWASP, PATCHES, SCORE_RULE, rule_id
from selvedge.fleet.actions import set_edge
from selvedge.fleet.models import Edge
from selvedge.operators.actions.operators import promote
from selvedge.rules.drafts import RuleDraft
from selvedge.rules.tests.rulesets import (
    CUSTOM,
    MANAGED,
    RATE_LIMITS,
    custom_ruleset,
    entrypoint,
    put_rules,
    refusal_of,
    rule,
)
from selvedge.zones.models import Zone

PAGE = {"status_code": 451, "content_type": "text/plain", "content": " né\n"}
LIMIT = {"characteristics": ["cf.colo.id", "ip.src"], "period": 60, "requests_per_period": 10}
INJECTION = rule_id(OWASP, 942100)


@pytest.fixture
def zone(owner):
    return owner.add_zone("shop.test")


def lowered(draft=None):
    return lower_firewall(Zone.objects.get(), draft)


def execute(**parameters):
    return rule("true", "execute", {"id": OWASP.hex, **parameters})


def skip(**parameters):
    return rule("true", "skip", parameters)


def limited(**fields):
    return rule(ratelimit={**LIMIT, **fields})


def test_a_zone_whose_rules_are_all_off_needs_no_entry(owner, zone):
    assert lowered() is None
    put_rules(owner, zone, rule(enabled=False), rule("true", "execute", {"id": custom_ruleset(owner, zone)}))
    custom_ruleset(owner, zone, rule())
    assert lowered() is None


def test_verdicts_reach_the_edge_in_order(owner, zone):
    actions = ["log", "managed_challenge", "js_challenge", "challenge"]
    saved = put_rules(
        owner, zone, *(rule("ssl", action) for action in actions), rule("ssl", "block", {"response": PAGE})
    )
    rules = lowered().custom_rules
    assert [pb.Action.Name(each.action).lower() for each in rules] == [*actions, "block"]
    assert [each.id.hex() for each in rules] == [each["id"] for each in saved["rules"]]
    assert rules[4].response == pb.BlockResponse(status=451, content_type="text/plain", content=" né\n".encode())


def test_an_executed_ruleset_becomes_a_group(owner, zone):
    shared = custom_ruleset(owner, zone, rule("ssl", "log"), rule(enabled=False), rule("ssl", "challenge"))
    saved = put_rules(owner, zone, rule("true", "execute", {"id": shared}), rule())
    assert [(each.action, each.group_size, each.ruleset_id.hex()) for each in lowered().custom_rules] == [
        (pb.GROUP, 2, saved["id"]),
        (pb.LOG, 0, shared),
        (pb.CHALLENGE, 0, shared),
        (pb.BLOCK, 0, saved["id"]),
    ]


def test_every_form_of_skip(owner, zone, managed_rules):
    forms = [
        (skip(ruleset="current"), pb.Skip(rest_of_ruleset=True)),
        (skip(phase="current"), pb.Skip(rest_of_phase=True)),
        (skip(phases=[RATE_LIMITS, MANAGED]), pb.Skip(rate_limits=True, managed_rules=True)),
        (skip(products=["securityLevel", "bic"]), pb.Skip(security_level=True)),
        (skip(products=["rateLimit", "waf"]), pb.Skip(rate_limits=True, managed_rules=True)),
        (skip(rulesets=[PATCHES.hex]), pb.Skip(managed_sets=[PATCHES.bytes])),
        (
            skip(rules={OWASP.hex: [INJECTION.hex]}, fields=["ARGS:note"]),
            pb.Skip(rules=[INJECTION.bytes], fields=["ARGS:note"]),
        ),
    ]
    put_rules(owner, zone, *(written for written, _ in forms), {**forms[0][0], "logging": {"enabled": False}})
    *rules, quiet = lowered().custom_rules
    assert [(each.skip, each.is_unlogged) for each in rules] == [(meant, False) for _, meant in forms]
    assert quiet.is_unlogged


def test_overrides_and_profiles(owner, zone, managed_rules):
    overrides = {
        "action": "log",
        "categories": [{"category": "paranoia-level-2", "enabled": True}],
        "rules": [{"id": SCORE_RULE.hex, "score_threshold": 25}, {"id": INJECTION.hex, "enabled": False}],
    }
    put_rules(owner, zone, execute(overrides=overrides, profiles=["wordpress"], version="latest"), phase=MANAGED)
    assert lowered().managed_rules[0].execute == pb.Execute(
        set_id=OWASP.bytes,
        of_set={"action": pb.LOG},
        categories=[{"category": "paranoia-level-2", "override": {"state": "ON"}}],
        rules=[
            {"rule_id": SCORE_RULE.bytes, "override": {"score_threshold": 25}},
            {"rule_id": INJECTION.bytes, "override": {"state": "OFF"}},
        ],
        profiles=["wordpress"],
    )


def test_a_managed_ruleset_is_read_and_never_changed(owner, zone, managed_rules):
    path = f"{zone}/rulesets/{OWASP.hex}"
    found = owner.get(path)
    injection = next(each for each in found["rules"] if each["id"] == INJECTION.hex)
    assert (found["kind"], found["phase"], "attack-sqli" in injection["categories"]) == ("managed", MANAGED, True)
    assert owner.get(f"{path}/versions/{owner.get(f'{path}/versions')[0]['version']}") == found
    for method in ("PUT", "DELETE"):
        assert "overrides" in owner.refusal(method, path, {})["message"]


def test_a_managed_ruleset_that_is_not_compiled_cannot_be_relied_on(owner, zone):
    assert "not available" in refusal_of(owner, zone, execute(), phase=MANAGED)[1]


def test_a_rate_limit_keeps_its_counts_until_what_it_counts_changes(owner, zone):
    def saved(written):
        put_rules(owner, zone, {**written, "ref": "same"}, phase=RATE_LIMITS)
        return lowered().rate_limits[0].rate_limit

    first = saved(limited(mitigation_timeout=600, counting_expression="", requests_to_origin=True))
    assert (len(first.characteristics), first.period_seconds, first.limit, first.mitigation_seconds) == (1, 60, 10, 600)
    assert not first.HasField("counting_expression")
    assert first.spares_hits
    first.spares_hits = False
    assert saved({**limited(mitigation_timeout=600), "action": "log", "description": "new"}) == first
    assert saved(limited(mitigation_timeout=60)).counter_id != first.counter_id

    keyed = [f'http.request.{name}["a"]' for name in ("headers", "cookies", "uri.args")]
    characteristics = [*keyed, "http.request.uri.path", "http.host", "ip.src.country", "ip.geoip.asnum"]
    scoring = {"requests_per_period": None, "score_per_period": 400, "score_response_header_name": "X-Cost"}
    scored = saved(limited(characteristics=characteristics, counting_expression="http.response.code eq 401", **scoring))
    assert (len(scored.characteristics), scored.limit, scored.score_header) == (7, 400, "x-cost")
    assert scored.counting_expression.nodes[0].text == b"http.response.code"


def overriding(**overrides):
    return execute(overrides=overrides)


REFUSED = {
    CUSTOM: [
        (rule(action="redirect"), "action"),
        (rule("http.response.code eq 401"), "expression"),
        (rule("ssl", "log", {"response": PAGE}), "action_parameters/response"),
        (rule("ssl", "block", {"response": {**PAGE, "status_code": 200}}), "action_parameters/response/status_code"),
        (rule("ssl", "block", {"response": {**PAGE, "content": "é" * 16000}}), "action_parameters/response/content"),
        (rule("ssl", "block", {"response": {**PAGE, "headers": {}}}), "action_parameters/response/headers"),
        (rule(logging={"enabled": False}), "logging/enabled"),
        (rule(exposed_credential_check={"username_expression": "x"}), "exposed_credential_check"),
        (limited(), "ratelimit"),
        (rule(action="execute"), "action_parameters/id"),
        (execute(), "action_parameters/id"),
        (overriding(enabled=False), "action_parameters/overrides"),
        (skip(), "action_parameters"),
        (skip(products=["bic"]), "action_parameters"),
        (skip(phases=[CUSTOM]), "action_parameters/phases/0"),
        (skip(rulesets=["f" * 32]), "action_parameters/rulesets/0"),
        (skip(rules={"x": []}), "action_parameters/rules"),
        (skip(rules={PATCHES.hex: [INJECTION.hex]}), f"action_parameters/rules/{PATCHES.hex}/0"),
        (skip(ruleset="current", fields=["ARGS:a"]), "action_parameters/fields"),
        (skip(rulesets=[OWASP.hex], fields=["note"]), "action_parameters/fields/0"),
    ],
    RATE_LIMITS: [
        (rule(), "ratelimit"),
        (skip(ruleset="current"), "action"),
        (limited(period=0), "ratelimit/period"),
        (limited(requests_per_period=0), "ratelimit"),
        (limited(score_per_period=5), "ratelimit"),
        (limited(score_response_header_name="x"), "ratelimit/score_response_header_name"),
        (limited(characteristics=["ip.src", "cf.unique_visitor_id"]), "ratelimit/characteristics/1"),
        (limited(counting_expression="http.host"), "ratelimit/counting_expression"),
    ],
    MANAGED: [
        (rule(), "action"),
        (skip(phases=[RATE_LIMITS]), "action_parameters/phases"),
        (execute(matched_data={"public_key": "x"}), "action_parameters/matched_data"),
        (execute(profiles=["unheard"]), "action_parameters/profiles/0"),
        (overriding(sensitivity_level="low"), "action_parameters/overrides/sensitivity_level"),
        (overriding(categories=[{"category": "x"}]), "action_parameters/overrides/categories/0/category"),
        (overriding(rules=[{"id": "f" * 32}]), "action_parameters/overrides/rules/0/id"),
        (
            overriding(rules=[{"id": INJECTION.hex, "score_threshold": 9}]),
            "action_parameters/overrides/rules/0/score_threshold",
        ),
    ],
}


@pytest.mark.parametrize("phase", REFUSED)
def test_what_would_have_no_effect_is_refused_by_name(owner, zone, managed_rules, phase):
    pointers = [refusal_of(owner, zone, written, phase=phase)[0] for written, _ in REFUSED[phase]]
    assert pointers == [f"/rules/0/{pointer}" for _, pointer in REFUSED[phase]]


def test_a_draft_stands_in_for_one_phase(owner, zone):
    put_rules(owner, zone, rule())
    put_rules(owner, zone, limited(), phase=RATE_LIMITS)
    stored = lowered()
    drafted = lowered(
        Draft(CUSTOM, [RuleDraft("true", "log"), RuleDraft("ssl", "challenge")], [UUID(int=1), UUID(int=2)])
    )
    assert [each.action for each in drafted.custom_rules] == [pb.LOG, pb.CHALLENGE]
    assert (drafted.custom_rules[1].id, drafted.rate_limits) == (UUID(int=2).bytes, stored.rate_limits)
    assert lowered() == stored


def test_the_operator_has_custom_rules_that_cannot_switch_off_anothers(owner):
    promote(owner.user, actor=SYSTEM)
    put_rules(owner, "/operator", skip(ruleset="current"), rule())
    assert [each.action for each in lower_firewall(PLATFORM).custom_rules] == [pb.SKIP, pb.BLOCK]
    assert refusal_of(owner, "/operator", skip(phases=[MANAGED]))[0] == "/rules/0/action_parameters/phases"
    assert refusal_of(owner, "/operator", rule("ip.src in $staff"))[0] == "/rules/0/expression"
    owner.refusal("PUT", entrypoint("/operator", RATE_LIMITS), {"rules": []})
    assert owner.get("/operator/audit_log")[0]["summary"] == "Added 2 custom rules"


def manage(*arguments):
    call_command("operator_rules", *arguments, stdout=(output := StringIO()))
    return output.getvalue()


def test_the_operators_command(db):
    added = manage("add", 'http.user_agent contains "${jndi:"', "--description", "Log4Shell").strip()
    assert lower_firewall(PLATFORM).custom_rules[0].id.hex() == added
    manage("disable", added)
    assert (manage("list").splitlines()[0], lower_firewall(PLATFORM)) == (f"{added} off block Log4Shell", None)
    with pytest.raises(CommandError, match="Line 1, column 5"):
        manage("add", "ssl ssl")
    with pytest.raises(CommandError, match=r"description: .*500"):
        manage("add", "ssl", "--description", "x" * 501)
    manage("remove", added)
    assert manage("list") == ""


def test_the_operators_first_rule_is_refused_while_it_would_silence_an_older_edge(db):
    set_edge("edge-7", "127.0.0.1:1", [], actor=SYSTEM)
    Edge.objects.update(predates_firewall=True)
    with pytest.raises(CommandError, match="edge-7"):
        manage("add", "ssl")
    assert lower_firewall(PLATFORM) is None
