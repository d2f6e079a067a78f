"""Reading events, and acting on them. The workers' tests cover how they arrive."""

from datetime import timedelta
from uuid import UUID, uuid4

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from selvedge.contract import rules_pb2
from selvedge.firewall.events.drafting import CONDITIONS, CUT_AT
from selvedge.firewall.events.figures import MINUTE, floor
from selvedge.firewall.events.texts import to_bytes, to_text
from selvedge.firewall.managed import OWASP, SCORE_RULE, rule_id
from selvedge.firewall.models.events import Logbook, SecurityEvent, Tally
from selvedge.firewall.phases.names import CUSTOM, MANAGED
from selvedge.rules.language import compile_expression

INJECTION = rule_id(OWASP, 942100)


class Shop:
    def __init__(self, member):
        self.member, self.path = member, member.add_zone("shop.test")
        self.security = f"{self.path}/security"
        self.logbook = Logbook.objects.create(
            zone_id=UUID(self.path[-32:]), organization_id=member.organization.id, prune_on=timezone.now()
        )

    def event(self, minutes_ago=1, **columns):
        usual = {"ray": uuid4().hex[:16], "edge": "edge-1", "source": "custom_rule", "action": "block", "matches": []}
        request = {"client_ip": "192.0.2.1", "method": "GET", "is_secure": True, "host": "shop.test", "path": "/cart"}
        occurred_at = timezone.now() - timedelta(minutes=minutes_ago)
        columns = usual | request | {"score": 0, "threshold": 0} | columns
        return SecurityEvent.objects.create(logbook=self.logbook, occurred_at=occurred_at, **columns)

    def tally(self, rule, hits, minutes_ago=1, **columns):
        columns = {"source": "custom_rule", "action": "block", "verdicts": hits, "dropped": 0} | columns
        occurred_at = floor(timezone.now() - timedelta(minutes=minutes_ago), MINUTE)
        Tally.objects.create(logbook=self.logbook, occurred_at=occurred_at, rule_id=rule, hits=hits, **columns)

    def get(self, what, **query):
        return self.member.call("GET", f"{self.security}/{what}", query_params=query)

    def found(self, **query):
        return [UUID(event["id"]).int for event in self.get("events", **query)]

    def rule(self, phase=CUSTOM, at=None, **rule):
        path = f"{at or self.path}/rulesets/phases/{phase}/entrypoint"
        rules = [{"expression": "ssl or not ssl", "action": "block", **rule}]
        return UUID(self.member.call("PUT", path, {"rules": rules})["rules"][0]["id"])

    def rules(self, phase=CUSTOM):
        return self.member.get(f"{self.path}/rulesets/phases/{phase}/entrypoint")["rules"]

    def exception(self, event):
        return f"{self.security}/events/{event.public_id.hex}/exception"


@pytest.fixture
def shop(owner):
    return Shop(owner)


def match(field, rule=INJECTION):
    return {"rule_id": rule.hex, "field": field, "text": "s&1", "score": 5}


@given(st.lists(st.sampled_from([b"\\", b"x", b"5c", b'"', "é\u202e".encode()]) | st.binary(max_size=3)).map(b"".join))
def test_any_bytes_are_shown_as_text_and_drafted_as_they_came(raw):
    text = to_text(raw)
    assert to_bytes(text) == raw
    assert not set(text) & set("\0\n\x1b\x7f\u202e")
    nodes = compile_expression(CONDITIONS["path"](text)).message.nodes
    assert [node.text for node in nodes if node.kind == rules_pb2.Node.TEXT] == [raw]


def test_a_text_that_was_cut_or_masked_is_drafted_by_its_start():
    assert CONDITIONS["path"]("/a;sid=MASKED") == 'starts_with(http.request.uri.path, "/a;sid=")'
    assert CONDITIONS["user_agent"]("a" * CUT_AT).startswith('starts_with(http.user_agent, "aaa')
    assert CONDITIONS["path"]("/reset/eyJMASKED/x") == 'starts_with(http.request.uri.path, "/reset/eyJ")'
    assert compile_expression(CONDITIONS["user_agent"](to_text(b"\xff" * (CUT_AT - 1))))


def test_a_visitor_who_writes_the_mask_widens_no_draft():
    assert CONDITIONS["path"]("/MASKED") == 'http.request.uri.path eq "/MASKED"'
    assert CONDITIONS["user_agent"]("Mozilla/5.0 MASKED") == 'http.user_agent eq "Mozilla/5.0 MASKED"'


def test_each_filter_finds_its_events_newest_first(shop):
    odd = {"action": "log", "source": "managed_rule", "client_ip": "2001:db8::1", "host": "www.shop.test"}
    odd |= {"path": "/50%", "user_agent": "curl/8", "asn": 64496, "country": "PT", "rule_id": SCORE_RULE}
    wanted, other = shop.event(90, ray="00ff00ff00ff00ff", matches=[match("ARGS:a")], **odd), shop.event()
    shop.event(8 * 24 * 60)
    assert shop.found() == [other.id, wanted.id]
    queries = [*odd.items(), ("rule_id", INJECTION), ("path.contains", "%"), ("user_agent.contains", "url")]
    queries += [("ray_id", "00FF00FF00FF00FF"), ("ray_id", " 00ff00ff00ff00ff-edge-1 "), ("until", "-30")]
    for name, value in queries:
        assert shop.found(**{name: getattr(value, "hex", value)}) == [wanted.id], name
    assert shop.found(since="-30") == shop.found(user_agent="") == [other.id]
    assert shop.found(action=["log", "block"], since="0001-01-02T00:00:00Z") == [other.id, wanted.id]
    assert shop.found(since="-5", until="-50") == []


def test_an_event_names_its_rules_but_never_another_tenants(shop, stranger, managed_rules):
    theirs = Shop(stranger)
    ours, foreign = shop.rule(description="No carts"), theirs.rule(description="Their secret plan")
    shop.event(3, rule_id=ours)
    shop.event(2, rule_id=foreign)
    shop.event(1, source="managed_rule", rule_id=SCORE_RULE, matches=[match("ARGS:note")])
    managed, misnamed, custom = shop.get("events")
    assert (custom["rule"], misnamed["rule"]) == ({"description": "No carts", "level": "zone", "number": None}, None)
    assert (managed["rule"]["number"], managed["matches"][0]["rule"]["number"]) == (949110, 942100)
    assert shop.member.get(f"{shop.security}/events/{custom['id']}") == custom
    stranger.refusal("GET", f"{theirs.security}/events/{custom['id']}", status=404)
    assert theirs.found() == []


def test_groups_come_largest_first_with_a_draft_rule(shop):
    for action in ("block", "block", "log"):
        shop.event(user_agent='say "hi"\\', action=action, asn=64496)
    shop.event()
    shop.tally(uuid4(), 50, dropped=46)

    def groups(by):
        result = shop.get("groups", by=by)
        assert (result["total"], result["dropped"]) == (4, 46)
        return [(group["count"], group["blocked"], group["expression"]) for group in result["groups"]]

    assert groups("user_agent") == [(3, 2, r'http.user_agent eq "say \"hi\"\\"'), (1, 1, 'http.user_agent eq ""')]
    assert groups("asn") == [(3, 2, "ip.src.asnum eq 64496"), (1, 1, None)]
    assert groups("client_ip") == [(4, 3, "ip.src eq 192.0.2.1")]
    assert groups("rule_id") == [(4, 3, None)]
    shop.event(country="PT")
    for by in CONDITIONS:
        for group in shop.get("groups", by=by)["groups"]:
            assert compile_expression(group["expression"] or "true")


def test_the_chart_is_exact_unless_a_filter_needs_the_events(shop):
    shop.tally(uuid4(), 900, minutes_ago=20, dropped=899)
    shop.tally(uuid4(), 7, action="skip", verdicts=0)
    shop.event(20)

    def chart(**query):
        result = shop.get("timeline", **query)
        busy = [
            (each["actions"]["block"], each["dropped"]) for each in result["buckets"] if any(each["actions"].values())
        ]
        return result["is_exact"], result["step_seconds"], busy

    assert chart(since="-30") == (True, 60, [(900, 899)])
    assert chart(path="/cart") == (False, 900, [(1, 0)])
    assert chart(since="-99999", action="log") == (True, 10800, [])
    assert chart(since="-1600", until="-1590") == (True, 3600, [])


def test_hits_are_counted_for_the_zone_and_an_accounts_rules_across_its_zones(shop, stranger):
    ours, accounts = shop.rule(), shop.rule(at=shop.member.account)
    for rule, hits, minutes_ago in ((ours, 3, 1), (ours, 4, 60), (ours, 100, 2000), (accounts, 2, 1)):
        shop.tally(rule, hits, minutes_ago)
    Shop(stranger).tally(accounts, 1000)

    def hits(at, **query):
        return [
            (UUID(each["rule_id"]), each["hits"]) for each in shop.member.get(f"{at}/security/hits", **query)["rules"]
        ]

    assert hits(shop.path) == [(ours, 7), (accounts, 2)]
    assert hits(shop.path, since="-3000")[0] == (ours, 107)
    assert hits(shop.member.account) == [(accounts, 2)]


def test_a_managed_exception_is_shown_first_and_made_once(shop, managed_rules):
    executor = shop.rule(MANAGED, action="execute", action_parameters={"id": OWASP.hex})
    managed = {"source": "managed_rule", "ruleset_id": OWASP, "rule_id": SCORE_RULE, "executor_id": executor}
    path = shop.exception(shop.event(matches=[match("ARGS:note")], **managed))
    shown = shop.member.get(path)["rule"]
    assert shown["expression"] == 'http.host eq "shop.test" and http.request.uri.path eq "/cart"'
    assert shown["action_parameters"] == {"rules": {OWASP.hex: [INJECTION.hex]}, "fields": ["ARGS:note"]}
    assert len(shop.rules(MANAGED)) == 1

    made = shop.member.call("POST", path)["rule"]
    assert made == shown | {"id": made["id"]}
    assert [rule["id"] for rule in shop.rules(MANAGED)] == [made["id"], executor.hex]
    assert "already" in shop.member.refusal("POST", path)["message"]
    assert shop.rules(MANAGED)[0]["logging"] == {"enabled": False}
    for unnameable in ("ARGS:a\\x00", "ARGS", "ARGS:" + "a" * 123, ""):
        assert shop.member.get(shop.exception(shop.event(matches=[match(unnameable)], **managed)))["rule"] is None


def test_a_custom_rule_leaves_out_one_visitor_on_one_page(shop):
    path = shop.exception(shop.event(rule_id=shop.rule()))
    place = 'http.host eq "shop.test" and http.request.uri.path eq "/cart"'
    assert shop.member.get(path, for_everyone=True)["rule"]["expression"].endswith(f"and not ({place})")
    shop.member.call("POST", path)
    assert [rule["expression"] for rule in shop.rules()] == [
        f"(ssl or not ssl)\nand not ({place} and ip.src eq 192.0.2.1)"
    ]
    assert "already" in shop.member.refusal("POST", path)["message"]


def test_exceptions_are_added_to_a_rule_until_it_has_no_room(shop):
    rule = shop.rule()
    for number in range(2):
        shop.member.call("POST", shop.exception(shop.event(rule_id=rule, path=f"/{number}" + "a" * 1000)))
    assert shop.rules()[0]["expression"].startswith("(ssl or not ssl)\nand not (")
    offer = shop.member.get(shop.exception(shop.event(rule_id=rule, path="/" + '"' * 1000)))
    assert (offer["rule"], "4,096" in offer["summary"]) == (None, True)


def test_the_security_level_is_skipped_by_a_first_rule(shop):
    shop.member.call("POST", shop.exception(shop.event(source="security_level", action="managed_challenge")))
    assert [rule["action_parameters"] for rule in shop.rules()] == [{"products": ["securityLevel"]}]


def test_what_a_zone_cannot_lift_has_a_reason(shop):
    reasons = {
        "operator": {"source": "operator"},
        "access rule": {"source": "access_rule"},
        "account's": {"rule_id": shop.rule(at=shop.member.account)},
        "deleted": {"rule_id": uuid4()},
        "part of the path": {"rule_id": shop.rule(), "path": "/;sid=MASKED"},
        "did not stop": {"action": "challenge", "passage": "by_clearance"},
    }
    for reason, columns in reasons.items():
        path = shop.exception(shop.event(**columns))
        shown = shop.member.get(path)
        assert (shown["rule"], reason in shown["summary"]) == (None, True)
        assert shop.member.refusal("POST", path)["message"] == shown["summary"]


def test_sample_traffic_goes_only_through_the_local_stack_to_loopback_origins(shop, settings):
    def offer():
        return shop.get("demo_traffic")["host"]

    record = {"name": "www", "type": "A", "content": "127.0.0.1", "proxied": True}
    shop.member.call("POST", f"{shop.path}/dns_records", record)
    assert offer() is None
    assert "local stack" in shop.member.refusal("POST", f"{shop.security}/demo_traffic")["message"]
    settings.LOCAL_EDGE_PORT = 1
    assert offer() == "www.shop.test"
    shop.member.call("POST", f"{shop.path}/dns_records", record | {"content": "127.0.0.2"})
    shop.logbook.zone.records.filter(content="127.0.0.2").update(content="192.0.2.9")
    assert offer() is None


def test_a_chart_that_begins_where_minutes_become_hours_has_no_earlier_tally(shop, monkeypatch):
    now = timezone.now().replace(minute=40)
    monkeypatch.setattr(timezone, "now", lambda: now)
    shop.tally(uuid4(), 5, minutes_ago=1520)
    shop.tally(uuid4(), 2, minutes_ago=1490)
    assert sum(each["actions"]["block"] for each in shop.get("timeline", since="-1499")["buckets"]) == 2
