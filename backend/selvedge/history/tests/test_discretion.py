"""History tells nobody a name that they could not read elsewhere."""

from selvedge.alerts.tests.support import subscribe
from selvedge.balancing.tests.support import add_pool
from selvedge.history.tests.support import History
from selvedge.rules.tests.rulesets import CUSTOM, rule
from tests.support.api import policy

EVERYWHERE = {"com.cloudflare.api.account.*": "*"}


def test_a_diff_names_no_pool_or_zone_that_its_reader_may_not_read(owner):
    site, pool = History(owner), add_pool(owner, name="east")
    denial = {**policy(["Zone Read"], {f"com.cloudflare.api.account.zone.{site.id}": "*"}), "effect": "deny"}
    reader = owner.token(policy(["Zone Read", "Notifications Read"], EVERYWHERE), denial)
    for alert_type, filters, name in (
        ("load_balancing_health_alert", {"pool_id": [pool["id"]]}, "the pool east"),
        ("http_alert_origin_error", {"zones": [site.id]}, "the zone shop.test"),
    ):
        subscribe(owner, alert_type, filters=filters)
        edits = f"{owner.account}/changes/{site.newest}/edits"
        assert name in str(owner.get(edits))
        assert name not in str(reader.get(edits))


def test_a_diff_does_not_follow_a_zone_to_its_next_owner(owner, stranger):
    site = History(owner)
    body = {"name": "Ours", "kind": "custom", "phase": CUSTOM, "rules": []}
    ruleset = f"{site.zone}/rulesets/{owner.call('POST', f'{site.zone}/rulesets', body)['id']}"
    added = site.write("POST", f"{ruleset}/rules", rule())
    assert "Ours" in str(site.differences(added))
    offer = owner.call("POST", f"{site.zone}/transfer", {"account": {"id": stranger.organization.id.hex}})
    stranger.call("PUT", f"{stranger.account}/zone_transfers/{offer['id']}", {"status": "accepted"})
    stranger.call("PUT", ruleset, {"name": "Theirs", "rules": []})
    assert "Theirs" not in str(site.differences(added))


def test_an_undo_repeats_a_summary_only_to_those_who_could_read_it(owner):
    site = History(owner)
    record = site.add("hidden", ttl=60).removeprefix(site.zone)
    bodies = [(record, {"ttl": 120}), (record, {"ttl": 60}), ("/settings/ssl", {"value": "off"})]
    writes = [{"method": "PATCH", "path": path, "body": body} for path, body in bodies]
    undone = site.undo(site.write("POST", f"{site.zone}/batch", {"writes": writes}))
    assert "hidden.shop.test" in owner.get(undone)["summary"]
    owner.token(policy(["SSL and Certificates Read"], EVERYWHERE)).refusal("GET", undone, status=404)
