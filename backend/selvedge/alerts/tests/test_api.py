import json

from selvedge.accounts.models import User
from selvedge.alerts import limits
from selvedge.alerts.catalog import AlertType
from selvedge.alerts.tests.support import add_webhook, alerting, policy_body, subscribe
from selvedge.changes.models import Edit, Secret
from tests.support.api import policy

ACCOUNTS = {"com.cloudflare.api.account.*": "*"}


def test_a_policy_is_edited_as_at_cloudflare_and_loses_a_deleted_webhook(owner):
    zone_id, webhook = owner.add_zone("shop.test").removeprefix("/zones/"), add_webhook(owner)
    emails = ["Owner@example.test", "owner@example.test"]
    path = subscribe(owner, AlertType.ERRORS, emails=emails, webhooks=[webhook], filters={"zones": [zone_id]})["path"]
    stale = {"If-Match": owner.send("GET", path)["ETag"]}

    edited = owner.call("PUT", path, {"enabled": False, "filters": None, "conditions": {}}, headers=stale)
    assert (edited["name"], edited["enabled"], edited["filters"]) == ("Watch", False, {"zones": [zone_id]})
    owner.refusal("DELETE", path, headers=stale, status=412)
    owner.call("DELETE", webhook["path"])
    assert owner.get(path)["mechanisms"] == {"email": [{"id": "owner@example.test"}], "webhooks": []}
    offered = owner.get(f"{alerting(owner)}/available_alerts")
    assert sorted(each["type"] for group in offered.values() for each in group) == sorted(AlertType.values)


def test_a_faulty_policy_is_refused_with_its_cause(owner, stranger, member, monkeypatch):
    unverified, typist = member("unverified"), member("typist")
    owner.admit(unverified, "Administrator")
    owner.admit(typist, "DNS")
    User.objects.filter(id=unverified.user.id).update(email_verified=False)
    theirs, own = [stranger.add_zone("blog.test").removeprefix("/zones/")], [owner.user.email]
    for options, cause in (
        ({}, "Give an address or a webhook"),
        ({"emails": [stranger.user.email]}, "not the verified address of a member"),
        ({"emails": ["nobody@example.test"]}, "not the verified address of a member"),
        ({"emails": [unverified.user.email]}, "not the verified address of a member"),
        ({"emails": [typist.user.email]}, "lacks Analytics Read"),
        ({"webhooks": [add_webhook(stranger)]}, "has no webhook"),
        ({"emails": own, "filters": {"zones": theirs}}, "has no zone"),
        ({"emails": own, "filters": {"pool_id": theirs}}, "narrowed by zones"),
        ({"emails": own, "filters": {"slo": ["99.9"]}}, "'slo' is not offered"),
        ({"emails": own, "alert_interval": "30m"}, "once for each incident"),
    ):
        refusal = owner.refusal("POST", f"{alerting(owner)}/policies", policy_body(AlertType.ERRORS, **options))
        assert cause in refusal["message"]
    assert owner.get(f"{alerting(owner)}/policies") == []
    monkeypatch.setattr(limits, "MAX_POLICIES", 0)
    refusal = owner.refusal("POST", f"{alerting(owner)}/policies", policy_body(AlertType.ERRORS, emails=own))
    assert "at most 0" in refusal["message"]


def test_nobody_sends_themselves_what_they_may_not_read(owner):
    zone_id, webhook = owner.add_zone("shop.test").removeprefix("/zones/"), add_webhook(owner)
    on_zone = policy(["Analytics Read"], {f"com.cloudflare.api.account.zone.{zone_id}": "*"})
    narrow, policies = owner.token(policy(["Notifications Write"], ACCOUNTS), on_zone), f"{alerting(owner)}/policies"
    body = policy_body(AlertType.ERRORS, webhooks=[webhook])

    assert "Analytics Read in the whole organization" in narrow.refusal("POST", policies, body, status=403)["message"]
    added = narrow.call("POST", policies, {**body, "filters": {"zones": [zone_id]}})
    for widening in ({"filters": {}}, {"alert_type": AlertType.CERTIFICATE}):
        narrow.refusal("PUT", f"{policies}/{added['id']}", widening, status=403)
    narrow.call("PUT", webhook["path"], {"name": "Moved", "url": "http://127.0.0.1:9/mine"})
    owner.call("POST", policies, body)
    narrow.refusal("PUT", webhook["path"], {"name": "Moved", "url": "http://127.0.0.1:9/again"}, status=403)


def test_a_webhooks_secrets_are_shown_once_and_erased_with_it(owner):
    secrets = Secret.objects.count()
    webhook = add_webhook(owner, "https://chat.example.test/T0/credential", secret="shared words")
    rolled = owner.call("POST", f"{webhook['path']}/signing_secret")["signing_secret"]
    assert rolled.startswith("whsec_")
    assert rolled != webhook["signing_secret"]
    readable = json.dumps([owner.get(webhook["path"]), *Edit.objects.values_list("before", "after")])
    assert [each for each in (rolled, webhook["signing_secret"], "shared words") if each in readable] == []
    reader = owner.token(policy(["Notifications Read"], ACCOUNTS))
    assert reader.get(webhook["path"])["url"] == "https://chat.example.test"

    for faulty, pointer in (
        ({"url": "https://other.example.test/"}, "/secret"),
        ({"url": "http://chat.example.test/"}, "/url"),
        ({"secret": "one\r\ntwo"}, "/secret"),
    ):
        assert owner.refusal("PUT", webhook["path"], {"name": "Chat", **faulty})["source"]["pointer"] == pointer
    owner.call("DELETE", webhook["path"])
    assert Secret.objects.count() == secrets


def test_tests_are_rationed(owner, monkeypatch):
    monkeypatch.setattr(limits, "TESTS", limits.TESTS._replace(most=1))
    [queued] = owner.call("POST", f"{subscribe(owner, AlertType.ERRORS)['path']}/test")
    assert (queued["mechanism"], queued["status"]) == (owner.user.email, "queued")
    owner.refusal("POST", f"{add_webhook(owner)['path']}/test", status=429)
