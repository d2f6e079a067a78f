from datetime import datetime, timedelta
from ipaddress import ip_address

import pytest
from django.utils import timezone

from selvedge.changes.models import Change
from selvedge.contract import firewall_pb2
from selvedge.firewall.settings import firewall_settings
from selvedge.zones.models import Zone
from tests.support.api import policy


class Settings:
    def __init__(self, caller, zone):
        self.caller, self.zone, self.path = caller, zone, f"{zone}/settings"

    def __getitem__(self, name):
        return self.caller.get(f"{self.path}/{name}")["value"]

    def set(self, **values):
        """The change's summary, or None if nothing changed."""
        items = [{"id": name, "value": value} for name, value in values.items()]
        response = self.caller.send("PATCH", self.path, {"items": items})
        assert response.status_code == 200, response.content
        return Change.objects.get(id=response["Selvedge-Change"]).summary if "Selvedge-Change" in response else None

    def for_edges(self):
        return firewall_settings(Zone.objects.get(id=self.zone.removeprefix("/zones/")))


@pytest.fixture
def shop(owner):
    return Settings(owner, owner.add_zone("shop.test"))


@pytest.fixture
def wait(monkeypatch):
    def move_clock(seconds):
        later = timezone.now() + timedelta(seconds=seconds)
        monkeypatch.setattr(timezone, "now", lambda: later)

    return move_clock


def test_edges_hear_of_settings_only_while_one_differs_from_its_default(shop):
    assert shop.set(security_level="off", challenge_ttl="1800", privacy_pass="off") is None
    assert shop.for_edges() is None
    shop.set(security_level="medium", challenge_ttl=300, privacy_pass="on", work_budget_action="log")
    assert shop.for_edges() == firewall_pb2.FirewallSettings(
        challenged_threat_score=15, clearance_seconds=300, accepts_privacy_pass=True, exhausted_action=firewall_pb2.LOG
    )
    shop.set(security_level="off", challenge_ttl=1800, privacy_pass="off", work_budget_action="block")
    assert shop.for_edges() is None


def test_under_attack_lasts_until_another_level_is_chosen(shop, wait):
    assert shop.set(security_level="under_attack") == "Turned Under Attack mode on"
    wait(10**7)
    assert (shop["security_level"], shop.for_edges().under_attack_until) == ("under_attack", 2**64 - 1)
    assert shop.set(security_level="off") == "Turned Under Attack mode off"
    assert (shop["security_level"], shop.for_edges()) == ("off", None)


def test_under_attack_for_a_time_gives_way_to_the_earlier_level(shop, wait):
    shop.set(security_level="low")
    shop.set(security_level="under_attack", under_attack={"duration": 600, "exempt_paths": ["/api/"]})
    terms, sent = shop["under_attack"], shop.for_edges()
    assert (shop["security_level"], terms["returns_to"]) == ("under_attack", "low")
    assert datetime.fromisoformat(terms["ends_on"]).timestamp() == sent.under_attack_until
    assert sent.under_attack_until == pytest.approx(timezone.now().timestamp() + 600, abs=60)
    assert (sent.challenged_threat_score, sent.exempt_paths) == (25, ["/api/"])

    wait(601)
    assert (shop["security_level"], shop["under_attack"]["ends_on"]) == ("low", None)
    shop.set(under_attack={"duration": 0})
    assert shop["security_level"] == "low"
    shop.set(security_level="under_attack")
    assert shop["security_level"] == "under_attack"


def test_only_a_new_duration_moves_the_end(shop, wait):
    shop.set(security_level="under_attack", under_attack={"duration": 600})
    end = shop.for_edges().under_attack_until
    wait(100)
    assert shop.set(security_level="under_attack", under_attack=shop["under_attack"]) is None
    shop.set(under_attack={"exempt_paths": ["/caf%C3%A9/.well-known"]})
    assert shop.for_edges().under_attack_until == end
    shop.set(under_attack={"duration": 3600})
    assert shop.for_edges().under_attack_until == int(timezone.now().timestamp()) + 3600


def test_trusted_proxies_reach_the_edges_as_ranges(shop):
    shop.set(trusted_proxies=["192.0.2.9/24", "2001:db8::1", "192.0.2.0/24"])
    ranges = [
        (str(ip_address(one.text)), str(ip_address(one.last_address))) for one in shop.for_edges().trusted_proxies
    ]
    assert ranges == [("192.0.2.0", "192.0.2.255"), ("2001:db8::1", "2001:db8::1")]


def test_a_bad_value_is_refused_with_its_cause(owner, shop):
    paths = ["api", "/a?b", "/api/*", "/a//b", "/a/../b", "/%61", "/%c3%a9", "/é", "/a b"]
    for name, value, cause in [
        ("security_level", "paranoid", "must be one of off"),
        ("challenge_ttl", 301, "must be one of 300"),
        ("trusted_proxies", ["0.0.0.0/0"], "claim any address"),
        ("under_attack", {"duration": -1}, "greater than"),
        *(("under_attack", {"exempt_paths": [path]}, "normalized path") for path in paths),
    ]:
        assert cause in owner.refusal("PATCH", f"{shop.path}/{name}", {"value": value})["message"], value


def test_url_normalization_has_a_type_and_only_one_scope(owner, shop):
    path = f"{shop.zone}/url_normalization"
    owner.call("PUT", path, {"type": "rfc3986", "scope": "both"})
    assert owner.get(path) == {"type": "rfc3986", "scope": "both"}
    assert shop.for_edges().normalization == firewall_pb2.FirewallSettings.RFC_3986
    assert "incoming is not offered" in owner.refusal("PUT", path, {"type": "rfc3986", "scope": "incoming"})["message"]
    assert (owner.call("DELETE", path)["type"], shop.for_edges()) == ("cloudflare", None)


def test_a_token_for_the_zone_alone_reaches_only_cloudflares_own_settings(owner, shop):
    token = owner.token(policy(["Zone Write"], {"com.cloudflare.api.account.zone.*": "*"}))
    Settings(token, shop.zone).set(security_level="high")
    assert token.call("PATCH", f"{shop.path}/challenge_ttl", {"value": 900})["value"] == 900
    listed = {setting["id"] for setting in token.get(shop.path)}
    assert listed & {"privacy_pass", "trusted_proxies"} == {"privacy_pass"}
    items = [{"id": "privacy_pass", "value": "on"}, {"id": "trusted_proxies", "value": ["192.0.2.1"]}]
    token.refusal("PATCH", shop.path, {"items": items}, status=403)
