"""What one Super Administrator can and cannot do alone."""

from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command

from selvedge.accounts.tests.support import mails_to
from selvedge.approvals.tests.support import CANNOT_WAIT, KeyHolder, Team, address, id_of
from selvedge.balancing.tests.support import add_monitor, add_pool
from selvedge.rules.tests.rulesets import rule
from tests.support.api import Api, policy

EVERYWHERE = {"com.cloudflare.api.account.*": "*"}


def test_the_rule_needs_two_keys_and_only_two_people_loosen_it(owner, member):
    team = Team(owner, member("colleague"))
    alone = {"zones": [id_of(team.zone)], "approvers": team.approvers[:1]}
    assert "two approvers" in owner.refusal("PATCH", team.rule, alone)["message"]
    team.protect(team.zone)
    team.protect(team.zone, owner.add_zone("blog.test"))
    assert "two approvers" in owner.refusal("PATCH", team.rule, {"approvers": []})["message"]

    proposal = team.ask("PATCH", team.rule, {"zones": []})
    assert [zone["name"] for zone in owner.get(team.rule)["zones"]] == ["blog.test", "shop.test"]
    team.second.approve(proposal)
    owner.call("POST", team.records, address())


def test_a_second_account_or_an_organizations_token_is_no_second_person(team, member):
    double = member("double")
    membership = team.owner.admit(double, "Super Administrator")
    proposal = team.ask("POST", team.records, address())
    assert "not one of" in KeyHolder(double).refusal("POST", f"{proposal}/challenge", status=403)["message"]
    team.ask("PATCH", team.rule, {"approvers": [*team.approvers, id_of(membership)]})

    draft = {
        "name": "t",
        "policies": [policy(["DNS Write"], {f"com.cloudflare.api.account.zone.{id_of(team.zone)}": "*"})],
    }
    token = Api.with_token(team.owner.call("POST", f"{team.account}/tokens", draft)["value"])
    for name, author in (("a", double), ("b", token)):
        proposal = team.ask("POST", team.records, address(name), by=author)
        team.first.approve(proposal)
        assert team.first.approve(proposal)["status"] == "awaiting_approval"
        assert team.second.approve(proposal)["status"] == "applied"
    assert team.names() == ["a", "b"]


def test_removing_the_other_approver_leaves_only_the_operators_way_out(team):
    team.owner.call("DELETE", team.colleagues_membership)
    team.owner.admit(team.colleague, "Super Administrator")
    assert [each["is_member"] for each in team.owner.get(team.rule)["approvers"]] == [False, True]
    team.second.refusal("POST", f"{team.ask('PATCH', team.rule, {'zones': []})}/challenge", status=403)

    call_command("lift_two_person_rule", id_of(team.account), reason="Ticket 7")
    team.owner.call("POST", team.records, address())
    assert "Ticket 7" in mails_to("colleague@example.test")[-1]
    summaries = [change["summary"] for change in team.owner.get(f"{team.account}/changes")]
    assert "The operator lifted the two-person rule: Ticket 7" in summaries
    with pytest.raises(CommandError, match="no zone"):
        call_command("lift_two_person_rule", id_of(team.account), reason="Again")


def test_the_zone_cannot_be_deleted_given_away_or_overshadowed(owner, member, stranger):
    team = Team(owner, member("colleague"))
    below, theirs = owner.add_zone("eu.shop.test"), {"account": {"id": id_of(stranger.account)}}
    for zone in (team.zone, below):
        owner.call("POST", f"{zone}/transfer", theirs)
    team.protect(team.zone)
    offers = stranger.get(f"{stranger.account}/zone_transfers")
    attempts = [
        *((stranger, "PUT", f"{stranger.account}/zone_transfers/{offer['id']}", None) for offer in offers),
        (owner, "DELETE", team.zone, None),
        (owner, "DELETE", team.account, None),
        (owner, "POST", f"{team.zone}/transfer", theirs),
        (owner, "POST", f"{team.zone}/grants", {"name": "www.shop.test", **theirs}),
        (owner, "POST", "/zones", {"name": "www.shop.test", "account": {"id": id_of(team.account)}}),
    ]
    assert [caller.refusal(*call, status=403)["code"] for caller, *call in attempts] == [CANNOT_WAIT] * 7
    team.ask("POST", f"{below}/dns_records", address())
    assert len(owner.get("/zones")) == 2


def test_a_zone_that_left_the_rule_to_be_deleted_is_restored_under_it(team, monkeypatch):
    owner, other = team.owner, team.owner.add_zone("blog.test")

    def deleted_and_restored(zone):
        """The preview's warnings, and the zones that are then under the rule."""
        restore = f"{team.account}/deleted_zones/{id_of(zone)}/restore"
        owner.call("DELETE", zone)
        warnings = owner.call("POST", f"{restore}/preview", {})["warnings"]
        owner.call("POST", restore, {})
        return warnings, [each["name"] for each in owner.get(team.rule)["zones"]]

    team.agree("POST", team.records, address())
    team.agree("PATCH", team.rule, {"zones": []})
    assert deleted_and_restored(other) == ([], [])
    assert deleted_and_restored(team.zone) == (["shop.test comes back under the two-person rule."], ["shop.test"])
    team.ask("POST", team.records, address("api"))
    assert team.names() == ["www"]

    team.agree("PATCH", team.rule, {"zones": []})
    with monkeypatch.context() as later:
        later.setattr("selvedge.approvals.actions.reviving.LEFT_WITHIN", timedelta(0))
        assert deleted_and_restored(team.zone) == ([], [])
    owner.call("DELETE", team.colleagues_membership)
    (warning,), protected = deleted_and_restored(team.zone)
    assert ("needs two approvers" in warning, protected) == (True, [])


def test_lists_and_pools_are_guarded_from_the_moment_that_a_change_would_use_them(team):
    owner, lists = team.owner, f"{team.account}/rules/lists"
    items = f"{lists}/{owner.call('POST', lists, {'name': 'staff', 'kind': 'ip'})['id']}/items"
    monitor = add_monitor(owner)
    pool = add_pool(owner, monitor=monitor["id"])
    edits = [("PUT", items, [{"ip": "192.0.2.1"}]), ("PATCH", pool["url"], {"enabled": False})]
    edits += [("PATCH", monitor["url"], {"path": "/other"})]

    balancer = {"name": "lb.shop.test", "default_pools": [pool["id"]], "fallback_pool": pool["id"]}
    custom = f"{team.zone}/rulesets/phases/http_request_firewall_custom/entrypoint"
    waiting = [
        team.ask("POST", f"{team.zone}/load_balancers", balancer),
        team.ask("PUT", custom, {"rules": [rule("ip.src in $staff")]}),
    ]
    for edit in edits:
        owner.call("DELETE", team.ask(*edit))
    for proposal in waiting:
        team.second.approve(proposal)
    for edit in edits:
        team.agree(*edit)
    assert [item["ip"] for item in owner.get(items)] == ["192.0.2.1"]


def test_a_narrow_token_is_exempt_until_it_is_widened_or_rolled(team):
    limits = [{"name": "_acme-challenge.shop.test", "types": ["TXT"]}]
    draft = {"name": "ACME", "policies": [policy(["DNS Write"], EVERYWHERE)], "record_limits": limits}
    wide = team.owner.call("POST", "/user/tokens", {**draft, "record_limits": []})
    assert "not narrow" in team.owner.refusal("PATCH", team.rule, {"exempt_tokens": [wide["id"]]})["message"]
    token = team.owner.call("POST", "/user/tokens", draft)
    client, path = Api.with_token(token["value"]), f"/user/tokens/{token['id']}"

    def challenge(text):
        return "POST", team.records, {"name": "_acme-challenge", "type": "TXT", "content": text}

    proposal = team.ask("PATCH", team.rule, {"exempt_tokens": [token["id"]]})
    assert "TXT records at _acme-challenge.shop.test" in str(team.second.get(f"{proposal}/edits"))
    team.ask(*challenge("one"), by=client)
    team.second.approve(proposal)
    client.call(*challenge("two"))

    team.owner.call("PUT", path, {**draft, "record_limits": [{"name": "*.shop.test", "types": ["*"]}]})
    team.ask(*challenge("three"), by=client)
    team.owner.call("PUT", path, draft)
    client.call(*challenge("four"))
    team.ask(*challenge("five"), by=Api.with_token(team.owner.call("PUT", f"{path}/value")))
    assert team.owner.get(team.rule)["exempt_tokens"][0]["has_lapsed"]
    assert team.owner.call("PATCH", team.rule, {"exempt_tokens": []})["exempt_tokens"] == []


def test_a_monitor_is_guarded_if_its_pool_gets_it_while_a_balancer_waits(team):
    monitor, pool = add_monitor(team.owner), add_pool(team.owner)
    balancer = {"name": "lb.shop.test", "default_pools": [pool["id"]], "fallback_pool": pool["id"]}
    team.ask("POST", f"{team.zone}/load_balancers", balancer)
    team.agree("PATCH", pool["url"], {"monitor": monitor["id"]})
    team.ask("PATCH", monitor["url"], {"path": "/other"})


def test_a_summary_is_kept_from_those_who_may_not_read_edits_that_cancel_out(team):
    record = f"/dns_records/{'a' * 32}"
    writes = [
        {"method": "POST", "path": "/dns_records", "body": {**address("hidden"), "id": id_of(record)}},
        {"method": "DELETE", "path": record},
        {"method": "PATCH", "path": "/settings/ssl", "body": {"value": "off"}},
    ]
    team.agree("POST", f"{team.zone}/batch", {"writes": writes})
    reader = team.owner.token(policy(["SSL and Certificates Read"], EVERYWHERE))
    for listing in (f"{team.account}/changes", f"{team.account}/proposals"):
        assert "hidden" in str(team.owner.get(listing))
        assert "hidden" not in str(reader.get(listing))
