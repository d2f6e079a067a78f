from selvedge.approvals.tests.support import CANNOT_WAIT, address, id_of
from selvedge.changes.models import Change, Secret
from selvedge.rules.tests.rulesets import rule
from tests.support.certificates import client_order, leaf


class Draft:
    def __init__(self, author, account, zone):
        key = author.call("POST", f"{zone}/drafts")["id"]
        self.author, self.zone, self.path = author, zone, f"{account}/proposals/{key}"
        self.headers = {"Selvedge-Draft": key}

    def call(self, method, path, body=None):
        return self.author.call(method, self.zone + path, body, headers=self.headers)

    def refusal(self, method, path, body=None, **options):
        return self.author.refusal(method, self.zone + path, body, headers=self.headers, **options)


def test_staged_writes_build_on_each_other_and_go_live_as_one_change(owner):
    zone = owner.add_zone("shop.test")
    draft, changes = Draft(owner, owner.account, zone), Change.objects.count()
    response = owner.send("POST", f"{zone}/dns_records", address(), headers=draft.headers)
    assert "Selvedge-Change" not in response
    draft.call("PATCH", f"/dns_records/{response.json()['result']['id']}", {"content": "192.0.2.2"})
    draft.refusal("POST", "/dns_records", {"name": "www", "type": "CNAME", "content": "other.test"})
    ruleset = draft.call("PUT", "/rulesets/phases/http_request_firewall_custom/entrypoint", {"rules": [rule()]})
    draft.call("POST", f"/rulesets/{ruleset['id']}/rules", rule("true", "log"))
    draft.call("PATCH", "/settings/always_use_https", {"value": "on"})
    draft.call("POST", "/purge_cache", {"purge_everything": True})
    assert [record["content"] for record in draft.call("GET", "/dns_records")] == ["192.0.2.2"]
    assert (owner.get(f"{zone}/dns_records"), Change.objects.count()) == ([], changes)
    shown = [edit["kind"] for edit in owner.get(f"{draft.path}/edits")]
    assert shown == ["dns_record", "ruleset", "rule", "rule", "tls_setting", "zone"]

    response = owner.send("POST", f"{draft.path}/publish")
    assert response.json()["result"]["change_id"] == response["Selvedge-Change"]
    assert Change.objects.count() == changes + 1
    assert sorted(Change.objects.latest("created_on").edits.values_list("kind", flat=True)) == sorted(shown)
    assert len(owner.get(f"{zone}/rulesets/{ruleset['id']}")["rules"]) == 2
    draft.refusal("GET", "/dns_records", status=404)


def test_the_diff_says_where_each_new_rule_would_stand(owner):
    zone = owner.add_zone("shop.test")
    rules = {"rules": [rule(description="Ban")]}
    ruleset = owner.call("PUT", f"{zone}/rulesets/phases/http_request_firewall_custom/entrypoint", rules)
    draft = Draft(owner, owner.account, zone)
    draft.call("POST", f"/rulesets/{ruleset['id']}/rules", rule("true", "log"))
    draft.call("POST", f"/rulesets/{ruleset['id']}/rules", rule("ssl", "log", position={"index": 1}))
    differences = [each for edit in owner.get(f"{draft.path}/edits") for each in edit["differences"]]
    assert [each["after"] for each in differences if each["name"] == "place"] == ["after the rule “Ban”", "first"]


def test_an_overtaken_step_stops_the_whole_draft_until_it_is_removed(owner):
    zone = owner.add_zone("shop.test")
    record = f"/dns_records/{owner.call('POST', f'{zone}/dns_records', address())['id']}"
    draft = Draft(owner, owner.account, zone)
    draft.call("POST", "/dns_records", address("new"))
    seen = {"If-Match": owner.send("GET", draft.path)["ETag"]}
    for content in ("192.0.2.2", "192.0.2.3"):
        draft.call("PATCH", record, {"content": content})
    owner.refusal("POST", f"{draft.path}/publish", headers=seen, status=412)
    owner.call("PATCH", zone + record, {"content": "192.0.2.4"})
    assert "A later change touched" in owner.refusal("POST", f"{draft.path}/publish")["message"]
    assert "no longer fits" in draft.refusal("GET", "/dns_records")["message"]
    assert "builds on" in owner.refusal("POST", f"{draft.path}/unstage", {"step": 2})["message"]
    for step in (3, 2):
        owner.call("POST", f"{draft.path}/unstage", {"step": step})
    owner.call("POST", f"{draft.path}/publish")
    assert sorted(each["content"] for each in owner.get(f"{zone}/dns_records")) == ["192.0.2.1", "192.0.2.4"]


def test_a_draft_takes_only_its_authors_storable_writes_to_its_zone(team):
    owner, other, secrets = team.owner, team.owner.add_zone("blog.test"), Secret.objects.count()
    draft = Draft(owner, team.account, team.zone)
    assert "changes nothing" in owner.refusal("POST", f"{draft.path}/publish")["message"]
    owner.refusal("POST", f"{other}/dns_records", address(), headers=draft.headers)
    owner.refusal("POST", f"{other}/dns_records", address(), headers={"Selvedge-Draft": ""}, status=404)
    for somebody_else in (team.colleague, team.first):
        somebody_else.refusal("POST", team.records, address(), headers=draft.headers, status=404)
        somebody_else.refusal("GET", draft.path, status=404)
    unstorable = [("DELETE", ""), ("PATCH", "/dnssec", {"status": "active"})]
    for call in (*unstorable, ("POST", "/client_certificates", client_order("shop.test"))):
        assert draft.refusal(*call)["code"] == CANNOT_WAIT
    draft.call("POST", "/custom_certificates", leaf("shop.test").upload())
    owner.call("DELETE", draft.path)
    assert (Secret.objects.count(), owner.get(f"{other}/dns_records")) == (secrets, [])


def test_under_the_rule_a_published_draft_waits_and_is_fixed(team):
    draft = Draft(team.owner, team.account, team.zone)
    for name in "ab":
        draft.call("POST", "/dns_records", address(name))
    assert team.owner.call("POST", f"{draft.path}/publish")["status"] == "awaiting_approval"
    assert team.owner.get(f"{team.account}/changes/{id_of(draft.path)}")["status"] == "awaiting_approval"
    draft.refusal("POST", "/dns_records", address("c"), status=404)
    team.owner.refusal("POST", f"{draft.path}/unstage", {"step": 1})
    team.owner.refusal("POST", f"{draft.path}/publish")
    assert team.names() == []
    team.second.approve(draft.path)
    assert team.names() == ["a", "b"]
