from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from selvedge.balancing.tests.support import add_balancer, add_pool
from selvedge.history.tests.support import History
from selvedge.marketplace.tests.installing import install, publish
from selvedge.rules.tests.rulesets import entrypoint, put_rules, rule
from selvedge.traffic.phases.names import REDIRECTS
from selvedge.traffic.tests.rules import page_rule, redirect
from selvedge.zones.models import Zone
from tests.support.api import policy
from tests.support.certificates import client_order, leaf

EVERYWHERE = {"com.cloudflare.api.account.*": "*"}


@pytest.fixture
def site(owner):
    return History(owner)


def test_a_restore_says_what_it_cannot_set_back_and_destroys_nothing(owner, site):
    certificates = f"{site.zone}/custom_certificates"
    erased = owner.call("POST", certificates, leaf("a.shop.test").upload())
    revoked = owner.call("POST", f"{site.zone}/client_certificates", client_order("laptop"))
    record, body = site.add("a"), {"change": site.newest}
    owner.call("DELETE", f"{certificates}/{erased['id']}")
    owner.call("DELETE", f"{site.zone}/client_certificates/{revoked['id']}")
    kept = owner.call("POST", certificates, leaf("b.shop.test").upload())
    upload = f"{owner.account}/changes/{site.newest}"
    owner.call("POST", f"{site.zone}/purge_cache", {"purge_everything": True})
    owner.call("DELETE", record)

    preview = owner.call("POST", f"{site.zone}/restore/preview", body)
    assert [edit["description"] for edit in preview["edits"]] == ["Added the A record a.shop.test"]
    assert sorted(each["description"] for each in preview["left_out"]) == [
        "The client certificate laptop stays as it is.",
        "The custom certificate for a.shop.test is not brought back.",
        "The custom certificate for b.shop.test stays.",
    ]
    assert site.contents() == []
    site.add("meanwhile")
    owner.refusal("POST", f"{site.zone}/restore", {**body, "version": preview["version"]}, status=412)
    owner.call("POST", f"{site.zone}/restore", body)
    assert (site.contents(), [each["id"] for each in owner.get(certificates)]) == ([("a", "192.0.2.1")], [kept["id"]])
    assert owner.call("POST", f"{site.zone}/restore", body)["summary"].endswith("which changed nothing")
    assert "erases the private key" in owner.call("POST", f"{upload}/undo/preview")["warnings"][0]


def test_what_is_refused_or_not_permitted_can_be_left_out(owner, site):
    balancer, record = add_balancer(owner, site.zone, "www", pool := add_pool(owner)), site.add("a")
    path, body = f"{site.zone}/restore", {"change": site.newest}
    for gone in (balancer["url"], pool["url"], record):
        owner.call("DELETE", gone)
    put_rules(owner, site.zone, rule())
    assert "has no pool" in owner.refusal("POST", path, body)["message"]
    assert "no product 'nds'" in owner.refusal("POST", path, {**body, "leave_out": ["nds"]})["message"]

    of_dns = owner.token(policy(["DNS Write"], EVERYWHERE))
    preview = of_dns.call("POST", f"{path}/preview", body)
    assert preview["refusal"]["message"].startswith("This needs the permission")
    assert [edit["kind"] for edit in preview["edits"]] == ["dns_record"]
    others = [product["id"] for product in preview["products"] if product["id"] != "dns"]
    assert (others, site.contents()) == (["balancing", "rules"], [])
    of_dns.call("POST", path, {**body, "leave_out": others})
    assert (site.contents(), len(owner.get(entrypoint(site.zone))["rules"])) == ([("a", "192.0.2.1")], 1)


def test_rows_may_exchange_a_unique_value_and_many_cost_no_more_queries_than_few(owner, site):
    def ban(method, path, value):
        return owner.call(method, path, {"mode": "block", "configuration": {"target": "asn", "value": value}})

    rules = f"{site.zone}/firewall/access_rules/rules"
    one, two = (f"{rules}/{ban('POST', rules, value)['id']}" for value in ("AS1", "AS2"))
    body = {"change": site.newest}
    for path, value in ((one, "AS3"), (two, "AS1"), (one, "AS2")):
        ban("PATCH", path, value)
    owner.call("POST", f"{site.zone}/restore", body)
    assert [owner.get(path)["configuration"]["value"] for path in (one, two)] == ["AS1", "AS2"]

    def queries_to_restore(size):
        posts = [{"name": f"h{size}-{n}", "type": "A", "content": "192.0.2.1"} for n in range(3 * size)]
        ids = [{"id": each["id"]} for each in owner.call("POST", f"{site.records}/batch", {"posts": posts})["posts"]]
        moment, then = {"change": site.newest}, site.contents()
        edits = {"deletes": ids[:size], "patches": [{**each, "content": "192.0.2.2"} for each in ids[size:]]}
        owner.call("POST", f"{site.records}/batch", {**edits, "posts": posts[:size]})
        with CaptureQueriesContext(connection) as queries:
            owner.call("POST", f"{site.zone}/restore", moment)
        assert site.contents() == then
        return len(queries)

    assert queries_to_restore(2) >= queries_to_restore(20)


def test_a_deleted_zone_comes_back_whole_with_its_history(owner, site):
    app = {
        "dns": [{"type": "TXT", "name": "app", "content": "here"}],
        "firewall": [{"expression": "ssl", "action": "block"}],
    }
    install(owner, site.zone, publish(owner, app))
    earlier = {"change": site.newest}
    site.add("a")
    put_rules(owner, site.zone, rule())
    put_rules(owner, site.zone, redirect(), phase=REDIRECTS)
    owner.call("POST", f"{site.zone}/pagerules", page_rule("shop.test/*"))
    owner.call("PATCH", f"{site.zone}/settings/tls_client_auth", {"value": "on"})
    owner.call("PATCH", site.zone, {"paused": True})
    pulls = f"{site.zone}/origin_tls_client_auth/hostnames"
    uploaded = owner.call("POST", f"{pulls}/certificates", leaf("shop.test").upload())
    owner.call("PUT", pulls, {"config": [{"hostname": "shop.test", "cert_id": uploaded["id"], "enabled": True}]})

    def state():
        lists = [owner.get(f"{site.zone}/{name}") for name in ("dns_records", "pagerules", "apps")]
        lists += [owner.get(entrypoint(site.zone))["rules"], owner.get(entrypoint(site.zone, REDIRECTS))["rules"]]
        pulling = owner.get(f"{site.zone}/settings/tls_client_auth")["value"]
        return [[each["id"] for each in rows] for rows in lists], pulling, owner.get(site.zone)["paused"]

    then, deleted = state(), f"{owner.account}/deleted_zones"
    deletion = site.write("DELETE", site.zone)
    assert [(each["id"], each["name"]) for each in owner.get(deleted)] == [(site.id, "shop.test")]
    assert owner.call("POST", f"{deleted}/{site.id}/restore/preview", {})["left_out_count"] == 2
    only_this = policy(["Zone Write"], {f"com.cloudflare.api.account.zone.{site.id}": "*"})
    for narrow in (only_this, policy(["Zone Write"], EVERYWHERE)):
        owner.token(narrow).refusal("POST", f"{deleted}/{site.id}/restore", {}, status=403)

    site.undo(deletion)
    assert (state(), owner.get(deleted)) == (then, [])
    assert "has been restored since" in site.why_not(deletion)
    owner.call("POST", f"{site.zone}/restore", earlier)
    assert [name for name, _ in site.contents()] == ["app"]


def test_a_deleted_zone_proves_control_again_displaces_none_and_is_kept_for_30_days(owner, stranger, site, monkeypatch):
    key = Zone.objects.get(id=site.id).verification_key
    deletion, restore = site.write("DELETE", site.zone), f"{owner.account}/deleted_zones/{site.id}/restore"
    namesake = owner.add_zone("shop.test")
    assert "already exists in this account" in owner.refusal("POST", restore, {})["message"]
    owner.call("DELETE", namesake)
    theirs = stranger.add_zone("shop.test")
    stranger.refusal("POST", restore.replace(owner.account, stranger.account), {}, status=404)

    with monkeypatch.context() as later:
        later.setattr("selvedge.history.deleted_zones.RESTORABLE_FOR", timedelta(0))
        assert owner.get(f"{owner.account}/deleted_zones") == []
        assert "those have passed" in site.why_not(deletion)
    owner.call("POST", restore, {})
    assert (owner.get(site.zone)["status"], stranger.get(theirs)["status"]) == ("pending", "active")
    assert Zone.objects.get(id=site.id).verification_key != key
