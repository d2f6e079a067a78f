from datetime import timedelta
from uuid import UUID, uuid4

import pytest
from django.utils import timezone

from selvedge.api.errors import Invalid
from selvedge.balancing.tests.support import add_balancer, add_monitor, add_pool
from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import Change, Edit, Scope
from selvedge.changes.recording import changing
from selvedge.history.actions import undo
from selvedge.history.tests.support import History
from selvedge.marketplace.tests.installing import install, publish
from selvedge.rules.tests.rulesets import add_list, entrypoint, put_rules, rule
from selvedge.tls.models import IssuedPullCertificate
from selvedge.traffic.phases.names import REDIRECTS
from selvedge.traffic.tests.rules import redirect
from selvedge.zones.models import Zone
from tests.support.api import policy

EVERYWHERE = {"com.cloudflare.api.account.*": "*"}


@pytest.fixture
def site(owner):
    return History(owner)


def test_a_diff_names_what_differs_and_hides_what_is_secret(owner, site):
    mail = site.add("@", "mail", "MX", priority=1)
    assert site.differences(site.write("PATCH", mail, {"priority": 2})) == {"priority": (1, 2)}
    hsts = {"value": {"strict_transport_security": {"max_age": 60}}}
    first_edit = site.write("PATCH", f"{site.zone}/settings/security_header", hsts)
    assert site.differences(first_edit) == {"security_header.strict_transport_security.max_age": (0, 60)}
    monitor = add_monitor(owner, header={"Authorization": ["one"]})
    rekeyed = site.write("PATCH", monitor["url"], {"header": {"Authorization": ["two"]}})
    assert site.differences(rekeyed) == {"header": ("[masked]", "[masked, changed]")}

    east, west = (add_pool(owner, name=name) for name in ("east", "west"))
    moved = site.write("PATCH", add_balancer(owner, site.zone, "www", east)["url"], {"fallback_pool": west["id"]})
    assert site.differences(moved) == {"fallback_pool": ("the pool east", "the pool west")}
    (edit,) = owner.token(policy(["Load Balancers Read"], EVERYWHERE)).get(f"{moved}/edits")
    assert edit["differences"][0]["after"] == west["id"]


def test_a_diff_is_only_for_those_who_may_read_its_rows(owner, site):
    token = {"name": "deploy", "policies": [policy(["Zone Read"], EVERYWHERE)]}
    made = site.write("POST", f"{owner.account}/tokens", token)
    put_rules(owner, site.zone, redirect(), phase=REDIRECTS)
    deletion = site.write("DELETE", site.zone)
    reader = owner.token(policy(["Zone WAF Read"], EVERYWHERE))
    reader.refusal("GET", f"{made}/edits", status=404)
    reader.refusal("GET", f"{deletion}/edits", status=403)
    assert site.differences(deletion)["verification_key"] == ("[masked]", None)


def test_changes_are_undone_newest_first_and_never_over_later_work(owner, site):
    record = site.add("a")
    second, third = (site.write("PATCH", record, {"content": f"192.0.2.{n}", "comment": str(n)}) for n in (2, 3))
    assert site.why_not(second) == "A later change touched the A record a.shop.test."
    preview = owner.call("POST", f"{third}/undo/preview")
    assert (preview["refusal"], preview["total_count"], site.contents()) == (None, 1, [("a", "192.0.2.3")])
    site.undo(third)
    undone = site.undo(second)
    assert site.contents() == [("a", "192.0.2.1")]
    assert "later change" in site.why_not(second)
    assert owner.get(site.undo(undone))["summary"] == "Redid: Changed the A record a.shop.test"


def test_an_undo_keeps_to_the_rules_between_records(owner, site, monkeypatch):
    deleted = site.write("DELETE", site.add("a"))
    alias = site.add("a", "b.shop.test", "CNAME")
    assert "has a CNAME" in site.why_not(deleted)
    owner.call("DELETE", alias)
    site.add("other")
    monkeypatch.setattr("selvedge.dns.limits.MAX_RECORDS", 1)
    assert "at most 1 records" in site.why_not(deleted)
    monkeypatch.undo()

    glued = [("NS", "ns.example.test"), ("NS", "sub.shop.test"), ("A", "192.0.2.1")]
    ids = [{"id": site.add("sub", content, rtype).rpartition("/")[2]} for rtype, content in glued]
    before = site.contents()
    site.undo(site.write("POST", f"{site.records}/batch", {"deletes": ids}))
    assert site.contents() == before


def test_settings_are_judged_together_and_bring_along_what_follows_from_them(owner, site):
    settings = f"{site.zone}/settings"
    owner.call("PATCH", f"{settings}/ssl", {"value": "off"})
    secured = site.write("PATCH", f"{settings}/ssl", {"value": "full"})
    looping = site.write("PATCH", f"{settings}/always_use_https", {"value": "on"})
    assert "would loop" in site.why_not(secured)
    undone = site.undo(looping)
    owner.call("PATCH", f"{settings}/always_use_https", {"value": "on"})
    assert site.why_not(undone) == "A later change put another TLS setting in its place."

    undone = site.undo(site.write("PATCH", f"{settings}/tls_client_auth", {"value": "on"}))
    assert not IssuedPullCertificate.objects.exists()
    site.undo(undone)
    assert IssuedPullCertificate.objects.get().key.reveal()


def test_nothing_goes_that_later_work_needs(owner, site):
    staff = add_list(owner, "staff")
    listed = f"{owner.account}/changes/{site.newest}"
    filled = site.write("POST", f"{staff}/items", [{"ip": "192.0.2.1"}])
    assert site.why_not(listed) == "A later change added the list item 192.0.2.1, which needs this list."
    emptied = site.undo(filled)

    first = site.write("PUT", entrypoint(site.zone), {"rules": [rule(ref="first")]})
    rules = f"{site.zone}/rulesets/{owner.get(entrypoint(site.zone))['id']}/rules"
    second = site.write("POST", rules, rule("ip.src in $staff", ref="second"))
    site.undo(first)
    assert [each["ref"] for each in owner.get(entrypoint(site.zone))["rules"]] == ["second"]
    assert "A rule uses the list staff" in site.why_not(listed)
    site.undo(second)
    site.undo(listed)
    assert site.why_not(emptied) == "A later change deleted something that this needs."


def test_an_undo_needs_the_permissions_that_making_its_edits_needs(owner, site):
    header = {"name": "X-App", "operation": "set", "value": "1"}
    path = install(owner, site.zone, publish(owner, {"headers": [header]}))
    cases = [
        (site.write("PATCH", path, {"enabled": False}), ["Apps Write"], "Zone Transform Rules Write"),
        (
            site.write("PUT", entrypoint(site.zone, REDIRECTS), {"rules": [redirect()]}),
            ["Zone WAF Write", "Dynamic URL Redirects Read"],
            "Dynamic URL Redirects Write",
        ),
        (
            site.write("POST", f"{owner.account}/rules/lists", {"name": "moved", "kind": "redirect"}),
            ["Zone Read", "Account WAF Write", "Mass URL Redirects Read"],
            "Mass URL Redirects Write",
        ),
        (
            site.write("PATCH", f"{site.zone}/settings/cache_level", {"value": "basic"}),
            ["Cache Settings Read"],
            "Cache Settings Write",
        ),
    ]
    for change, held, missing in cases:
        refusal = owner.token(policy(held, EVERYWHERE)).refusal("POST", f"{change}/undo", status=403)
        assert refusal["message"] == f"This needs the permission {missing}."
        owner.token(policy([*held, missing], EVERYWHERE)).call("POST", f"{change}/undo")


def test_a_members_roles_come_back_only_from_someone_who_may_give_them_today(owner, member, site):
    colleague, recruiter = member("colleague"), member("recruiter")
    role = owner.call("POST", f"{owner.account}/roles", {"name": "Recruiter", "permission_keys": ["member:edit"]})
    owner.admit(recruiter, {"id": role["id"]}, "DNS")
    path = owner.admit(colleague, "Administrator")
    demotion = site.write("PUT", path, {"roles": [owner.role("DNS")]})
    assert site.differences(demotion) == {"roles": (["Administrator"], ["DNS"])}
    assert "which you do not hold" in recruiter.refusal("POST", f"{demotion}/undo", status=403)["message"]
    long_ago = owner.browser(proved_on=timezone.now() - timedelta(hours=1))
    assert long_ago.refusal("POST", f"{demotion}/undo", status=403)["code"] == 9120
    site.undo(demotion)
    assert [each["name"] for each in owner.get(path)["roles"]] == ["Administrator"]
    assert "only a change of roles" in site.why_not(site.write("DELETE", owner.admit(member("leaver"), "DNS")))

    promotion = site.write("PUT", path, {"roles": [owner.role("Super Administrator")]})
    owner.organization.memberships.filter(user=owner.user).update(ends_after_days_unused=30)
    with pytest.raises(Invalid, match="must keep a Super Administrator"):
        undo(Change.objects.get(id=promotion.rpartition("/")[2]), actor=SYSTEM)


def test_a_pause_is_undone_whatever_became_of_the_proof_and_only_by_the_zones_owner(owner, stranger, site):
    created = f"{owner.account}/changes/{site.newest}"
    assert owner.get(created)["irreversible"] in site.why_not(created)
    paused = site.write("PATCH", site.zone, {"paused": True})
    zone = Zone.objects.get(name="shop.test")
    with changing(zone, actor=SYSTEM) as change, change.editing(zone):
        zone.status = "moved"
    assert "proof and its owner are never set back" in site.why_not(f"{owner.account}/changes/{site.newest}")
    resumed = site.undo(paused)
    assert [owner.get(site.zone)[name] for name in ("paused", "status")] == [False, "moved"]

    offer = owner.call("POST", f"{site.zone}/transfer", {"account": {"id": stranger.organization.id.hex}})
    stranger.call("PUT", f"{stranger.account}/zone_transfers/{offer['id']}", {"status": "accepted"})
    assert "moved to another organization" in site.why_not(resumed)
    refusal = stranger.refusal("POST", f"{site.zone}/restore", {"change": paused.rpartition("/")[2]})
    assert "has been in another organization since" in refusal["message"]


def test_a_change_in_an_earlier_format_is_undone_and_one_in_a_later_format_is_refused(owner, site):
    staff = add_list(owner, "staff")
    site.write("PUT", f"{staff}/items", [{"ip": "192.0.2.1"}])
    emptied = Change.objects.get(id=UUID(site.write("PUT", f"{staff}/items", []).rpartition("/")[2]))
    edit = emptied.edits.get()
    del edit.before["redirect"]

    def stored_as(stored_format):
        emptied.id, emptied.version = uuid4(), emptied.version + 1
        emptied.save(force_insert=True)
        Scope.objects.filter(id=emptied.scope_id).update(version=emptied.version)
        edit.change, edit.format = emptied, stored_format
        Edit.objects.bulk_create([edit])
        return f"{owner.account}/changes/{emptied.id.hex}"

    assert "A later release" in site.why_not(stored_as(99))
    site.undo(stored_as(1))
    assert [item["ip"] for item in owner.get(f"{staff}/items")] == ["192.0.2.1"]
