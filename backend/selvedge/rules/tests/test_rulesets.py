from unittest.mock import ANY

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selvedge.api.errors import Invalid
from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import Change
from selvedge.history.actions import undo
from selvedge.rules import trials
from selvedge.rules.actions import settling
from selvedge.rules.models import ListUse, Rule, Ruleset, RulesetVersion
from selvedge.rules.ranks import GAP, ranked
from selvedge.rules.tests.rulesets import (
    CUSTOM,
    RATE_LIMITS,
    add_list,
    custom_ruleset,
    entrypoint,
    put_rules,
    refusal_of,
    rule,
)
from tests.support.api import policy


@pytest.fixture
def zone(owner):
    return owner.add_zone("shop.test")


@pytest.fixture
def abc(owner, zone):
    return put_rules(owner, zone, *(rule(ref=name) for name in "abc"))


def refs(ruleset):
    return "".join(each["ref"] for each in ruleset["rules"])


def ids(ruleset):
    return {each["ref"]: each["id"] for each in ruleset["rules"]}


def change_of(response):
    return Change.objects.get(id=response["Selvedge-Change"])


def test_a_phase_has_no_entrypoint_until_one_is_made_and_then_only_one(owner, zone):
    assert owner.refusal("GET", entrypoint(zone), status=404)["code"] == 10003
    body = {"kind": "zone", "phase": CUSTOM, "name": "Mine"}
    made = owner.call("POST", f"{zone}/rulesets", body)
    assert (made["version"], made["rules"]) == ("1", [])
    assert owner.get(entrypoint(zone)) == owner.get(f"{zone}/rulesets/{made['id']}") == made
    assert owner.refusal("POST", f"{zone}/rulesets", body)["code"] == 20217
    assert "zone" in owner.refusal("POST", f"{zone}/rulesets", {**body, "kind": "root"})["message"]
    assert put_rules(owner, owner.account)["kind"] == "root"
    owner.refusal("GET", f"{owner.account}/rulesets/{made['id']}", status=404)
    owner.refusal("PUT", entrypoint(zone), {"phase": RATE_LIMITS})

    deleted = owner.send("DELETE", f"{zone}/rulesets/{made['id']}")
    assert (deleted.status_code, deleted.content) == (204, b"")
    owner.refusal("GET", entrypoint(zone), status=404)


def test_a_phase_that_we_lack_is_empty_and_refused_by_name(owner, zone):
    path = entrypoint(zone, "http_request_snippets")
    assert owner.refusal("GET", path, status=404)["code"] == 10003
    assert "'http_request_snippets' is not offered" in owner.refusal("PUT", path, {"rules": []})["message"]


def test_a_rule_is_returned_as_it_was_written(owner, zone):
    expression = ' http.host  ==\n"a" '
    written = rule(expression, "skip", {"ruleset": "current", "phases": None}, id="", last_updated="read only")
    (saved,) = put_rules(owner, zone, written)["rules"]
    assert saved == {
        **dict.fromkeys(("id", "ref"), saved["id"]),
        "version": "1",
        "last_updated": saved["last_updated"],
        "description": "",
        "enabled": True,
        "expression": expression,
        "action": "skip",
        "action_parameters": {"ruleset": "current"},
    }


def test_rules_keep_their_ids_by_id_or_by_ref(owner, zone, abc):
    a, b, c = abc["rules"]
    after = put_rules(owner, zone, rule("true", ref="c"), rule(id=a["id"]), rule(id="f" * 32, ref="d"))
    assert [(each["id"], each["version"]) for each in after["rules"][:2]] == [(c["id"], "2"), (a["id"], "1")]
    assert refs(after) == "cad"
    assert ids(after)["d"] not in ("f" * 32, b["id"])
    assert refusal_of(owner, zone, rule(ref="x"), rule(ref="x"))[0] == "/rules/1/ref"
    assert refusal_of(owner, zone, a, a)[0] == "/rules/1/id"


def test_saving_what_was_read_changes_nothing(owner, abc):
    again = owner.send("PUT", abc["path"], owner.get(abc["path"]))
    assert again.json()["result"]["version"] == "1"
    assert "Selvedge-Change" not in again
    assert refs(owner.call("PUT", abc["path"], {"description": "Without rules, they stay"})) == "abc"


def test_a_rule_goes_where_its_position_says(owner, abc):
    def added(ref, **position):
        return refs(owner.call("POST", f"{abc['path']}/rules", rule(ref=ref, position=position or None)))

    def moved(ref, **position):
        return refs(owner.call("PATCH", f"{abc['path']}/rules/{ids(abc)[ref]}", {"position": position}))

    assert added("d") == "abcd"
    assert added("e", index=2) == "aebcd"
    assert moved("a", after=ids(abc)["c"]) == "ebcad"
    assert moved("c", before="") == "cebad"
    assert moved("c", after="") == "ebadc"
    assert moved("c", before=ids(abc)["b"]) == "ecbad"
    for position in ({"index": 6}, {"before": ids(abc)["a"]}, {"index": 1, "after": ""}, {}):
        error = owner.refusal("PATCH", f"{abc['path']}/rules/{ids(abc)['a']}", {"position": position})
        assert error["source"]["pointer"].startswith("/position")


@given(st.lists(st.none() | st.integers(-20, 20) | st.integers(-5, 5).map(lambda number: number * GAP)))
def test_ranks_ascend_whatever_they_were(present):
    ranks = ranked(present)
    assert (len(ranks), ranks) == (len(present), sorted(set(ranks)))


def test_a_patch_replaces_a_whole_rule_and_amends_with_a_part(owner, zone):
    saved = put_rules(owner, zone, rule("ssl", "skip", {"ruleset": "current"}, description="Staff", ref="a"))
    path = f"{saved['path']}/rules/{ids(saved)['a']}"
    switched = owner.send("PATCH", path, {"enabled": False})
    assert switched.json()["result"]["rules"][0]["action_parameters"] == {"ruleset": "current"}
    assert change_of(switched).summary == "Switched off the custom rule “Staff”"
    (replaced,) = owner.call("PATCH", path, {"expression": "true", "action": "log"})["rules"]
    assert (replaced["ref"], replaced["enabled"], "action_parameters" in replaced) == ("a", True, False)
    deleted = owner.send("DELETE", path)
    assert b'"success": true,' in deleted.content
    assert (deleted.json()["result"]["rules"], change_of(deleted).summary) == ([], "Deleted the custom rule “true”")


def test_a_mistake_names_its_rule_line_and_column_and_nothing_is_lost(owner, zone, abc):
    pointer, message = refusal_of(owner, zone, rule(), rule("ssl or\n  http.hostt eq 1"))
    assert (pointer, message[:37]) == ("/rules/1/expression", "rules.1.expression: Line 2, column 3:")
    assert owner.refusal("POST", f"{abc['path']}/rules", rule("ssl and"))["source"] == {"pointer": "/expression"}
    assert owner.get(abc["path"])["rules"] == abc["rules"]


def test_a_pattern_that_the_edge_refuses_is_refused_even_in_a_rule_that_is_not_in_use(owner, zone):
    faulty = rule('ssl or\nhttp.host matches "a{1000}{1000}"')
    pointer, message = refusal_of(owner, zone, rule(), {**faulty, "enabled": False})
    assert (pointer, "Line 2, column 19" in message) == ("/rules/1/expression", True)
    body = {"kind": "custom", "phase": CUSTOM, "rules": [faulty]}
    assert owner.refusal("POST", f"{zone}/rulesets", body)["source"] == {"pointer": "/rules/0/expression"}


def test_a_dry_run_checks_and_saves_nothing(owner, abc):
    dry, changes = {"query_params": {"dry_run": "true"}}, Change.objects.count()
    tried = owner.send("PUT", abc["path"], {"rules": []}, **dry)
    assert (tried.json()["result"], "Selvedge-Change" in tried) == (None, False)
    assert owner.send("DELETE", abc["path"], **dry).status_code == 204
    owner.refusal("POST", f"{abc['path']}/rules", rule("nonsense"), **dry)
    assert (refs(owner.get(abc["path"])), Change.objects.count()) == ("abc", changes)


def test_a_stale_editor_is_refused(owner, abc):
    read = {"headers": {"If-Match": owner.send("GET", abc["path"])["ETag"]}}
    owner.call("POST", f"{abc['path']}/rules", rule(), **read)
    owner.refusal("PUT", abc["path"], {"rules": []}, status=412, **read)
    owner.refusal("DELETE", f"{abc['path']}/rules/{ids(abc)['a']}", status=412, **read)


def test_the_last_versions_are_kept(owner, zone, abc, monkeypatch):
    monkeypatch.setattr(settling, "KEPT_VERSIONS", 3)
    for name in "cba":
        owner.call("DELETE", f"{abc['path']}/rules/{ids(abc)[name]}")
    listed = owner.get(f"{entrypoint(zone)}/versions")
    assert [(each["version"], "rules" in each) for each in listed] == [("4", False), ("3", False), ("2", False)]
    assert refs(owner.get(f"{entrypoint(zone)}/versions/2")) == "ab"
    assert owner.get(f"{abc['path']}/versions/4") == owner.get(abc["path"])
    assert "in use" in owner.refusal("DELETE", f"{abc['path']}/versions/4")["message"]
    assert owner.send("DELETE", f"{abc['path']}/versions/2").status_code == 204
    for gone in ("1", "2", "latest", "9" * 30):
        owner.refusal("GET", f"{abc['path']}/versions/{gone}", status=404)


def test_rulesets_are_listed_by_cursor_with_the_managed_ones(owner, zone, abc):
    custom_ruleset(owner, zone)
    pages = [owner.send("GET", f"{zone}/rulesets", query_params={"per_page": 2}).json()]
    while cursor := pages[-1]["result_info"].get("cursor"):
        pages.append(owner.send("GET", f"{zone}/rulesets", query_params={"per_page": 2, "cursor": cursor}).json())
    kinds = sorted(each["kind"] for page in pages for each in page["result"])
    assert (len(pages), kinds) == (2, ["custom", "managed", "managed", "zone"])


def test_only_its_owners_entrypoint_executes_a_custom_ruleset_and_only_once(owner, zone, stranger):
    shared = custom_ruleset(owner, owner.account, rule())
    execute = rule("true", "execute", {"id": shared})
    for caller, path in ((owner, zone), (stranger, stranger.account)):
        assert refusal_of(caller, path, execute)[0] == "/rules/0/action_parameters/id"
    assert refusal_of(owner, owner.account, execute, phase=RATE_LIMITS)[0] == "/rules/0/action_parameters/id"
    assert refusal_of(owner, owner.account, execute, execute)[0] == "/rules/1/action_parameters/id"
    path = f"{owner.account}/rulesets/{shared}"
    assert "entrypoint" in owner.refusal("POST", f"{path}/rules", execute)["message"]
    put_rules(owner, owner.account, execute)
    assert "is executed by the custom rule “true”" in owner.refusal("DELETE", path)["message"]


@pytest.mark.parametrize("limit", ["MAX_RULES", "MAX_CUSTOM_RULESETS", "MAX_RULESET_BYTES"])
def test_limits_count_custom_rulesets_too(owner, zone, monkeypatch, limit):
    custom_ruleset(owner, zone, rule())
    monkeypatch.setattr(settling, limit, 1)
    body = {"kind": "custom", "phase": CUSTOM, "rules": [rule()]}
    assert "at most" in owner.refusal("POST", f"{zone}/rulesets", body)["message"]


def test_a_list_stays_while_a_rule_uses_it(owner, zone, stranger):
    staff = add_list(owner, "staff")
    assert "staff" in refusal_of(stranger, stranger.account, rule("ip.src in $staff"))[1]
    put_rules(owner, zone, rule("ip.src in $staff or not ip.src in $staff", enabled=False))
    limit = {"characteristics": ["ip.src"], "period": 10, "requests_per_period": 1}
    counting = rule(ratelimit={**limit, "counting_expression": "ip.src in $staff"})
    put_rules(owner, owner.account, counting, phase=RATE_LIMITS)
    assert owner.get(staff)["num_referencing_filters"] == 2
    owner.refusal("DELETE", staff)
    put_rules(owner, owner.account, rule(ratelimit=limit), phase=RATE_LIMITS)
    owner.call("DELETE", zone)
    owner.call("DELETE", staff)


def test_a_zone_moves_only_to_an_organization_that_has_its_lists(owner, zone, stranger):
    given_up = add_list(owner, "staff")
    put_rules(owner, zone, rule("ip.src in $staff"))
    offer = owner.call("POST", f"{zone}/transfer", {"account": {"id": stranger.organization.id.hex}})
    accept = f"{stranger.account}/zone_transfers/{offer['id']}"
    assert "staff" in stranger.refusal("PUT", accept)["message"]
    taken = add_list(stranger, "staff")
    stranger.call("PUT", accept)
    assert (owner.get(given_up)["num_referencing_filters"], stranger.get(taken)["num_referencing_filters"]) == (0, 1)
    assert bytes.fromhex(taken[-32:]) in bytes(Rule.objects.get().lowered)


def test_an_organization_takes_its_rules_with_it(owner, zone):
    add_list(owner, "staff")
    put_rules(owner, zone, rule("ip.src in $staff"))
    put_rules(owner, owner.account, rule("true", "execute", {"id": custom_ruleset(owner, owner.account, rule())}))
    owner.call("DELETE", owner.account)
    assert not any(model.objects.exists() for model in (Rule, Ruleset, RulesetVersion, ListUse))


def test_an_edit_can_be_taken_back_after_edits_to_other_rules(owner, abc):
    staff = add_list(owner, "staff")
    added = change_of(owner.send("POST", f"{abc['path']}/rules", rule("ip.src in $staff", ref="d")))
    moved = change_of(owner.send("PATCH", f"{abc['path']}/rules/{ids(abc)['a']}", {"position": {"index": 3}}))
    deleted = change_of(owner.send("DELETE", f"{abc['path']}/rules/{ids(abc)['b']}"))
    for change in (moved, added, deleted):
        undo(change, actor=SYSTEM)
    now = owner.get(abc["path"])
    assert (now["rules"], now["version"]) == ([each | {"last_updated": ANY} for each in abc["rules"]], "7")
    assert all(Rule.objects.values_list("lowered", flat=True))

    removal = Change.objects.filter(scope=added.scope).order_by("-version")[1]
    owner.call("DELETE", staff)
    with pytest.raises(Invalid, match="staff"):
        undo(removal, actor=SYSTEM)


def test_a_change_says_which_rules_it_concerns(owner, zone):
    def latest():
        return Change.objects.latest("created_on").summary

    limit = {"characteristics": ["ip.src"], "period": 10, "requests_per_period": 1}
    limits = put_rules(owner, zone, rule(description="Sign-in", ratelimit=limit), phase=RATE_LIMITS)
    assert latest() == "Added the rate limit “Sign-in”"
    put_rules(owner, zone, *[rule(ratelimit=limit)] * 2, phase=RATE_LIMITS)
    assert latest() == "Deleted 1 rate limit, added 2 rate limits"
    owner.send("DELETE", limits["path"])
    assert latest() == "Deleted the ruleset of rate limits"
    custom_ruleset(owner, zone, rule("not\n  ssl"))
    assert latest() == "Added the custom rule “not ssl” in the custom ruleset “Shared”"


@pytest.mark.parametrize(("group", "reads_account"), [("Zone WAF Read", False), ("Account WAF Read", True)])
def test_changes_show_only_the_rules_that_the_caller_may_read(owner, zone, group, reads_account):
    for holder in (zone, owner.account):
        put_rules(owner, holder, rule())
        ban = {"mode": "block", "configuration": {"target": "asn", "value": "1"}}
        owner.call("POST", f"{holder}/firewall/access_rules/rules", ban)
    reader = owner.token(policy([group, "Zone Read"], {f"com.cloudflare.api.account.{owner.organization.id.hex}": "*"}))
    of_rules = [change for change in reader.get(f"{owner.account}/changes") if " rule " in change["summary"]]
    assert [not change.get("zone") for change in of_rules] == [reads_account] * 2


def test_a_number_that_json_cannot_hold_is_refused(owner, zone):
    body = b'{"rules": [{"expression": "ssl", "action": "block", "ratelimit": {"period": 1e999}}]}'
    assert "1e999 is too large" in owner.refusal("PUT", entrypoint(zone), body)["message"]


def test_a_page_that_is_too_large_is_lowered(owner, zone):
    assert (
        owner.send("GET", f"{zone}/rulesets", query_params={"per_page": 9000}).json()["result_info"]["per_page"] == 5000
    )
    assert owner.get(f"{add_list(owner, 'staff')}/items", per_page=9000) == []


def test_all_of_an_organizations_zones_share_its_place_among_the_trials(owner, stranger, zone, monkeypatch):
    monkeypatch.setattr(trials, "PATIENCE_SECONDS", 0)
    with trials._CHECKS.turn(owner.organization.id):
        owner.refusal("PUT", entrypoint(zone), {"rules": [rule()]}, status=429)
        put_rules(stranger, stranger.account, rule())
