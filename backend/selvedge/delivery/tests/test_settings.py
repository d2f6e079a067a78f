from selvedge.changes.models import Change
from tests.support.api import policy


def test_what_maintenance_leaves_out_stays_and_a_bad_range_is_named(owner):
    path = f"{owner.add_zone('shop.test')}/settings/maintenance"
    owner.call("PATCH", path, {"value": {"allowed_ips": ["192.0.2.7/24", "192.0.2.0/24"]}})
    result = owner.call("PATCH", path, {"value": {"enabled": True}})
    assert result["value"] == {"enabled": True, "allowed_ips": ["192.0.2.0/24"], "retry_after": 300}
    assert Change.objects.latest("created_on").summary == "Set maintenance on, with 192.0.2.0/24 allowed"
    refusal = owner.refusal("PATCH", path, {"value": {"allowed_ips": ["::1", "office"]}})
    assert refusal["source"]["pointer"] == "/value/allowed_ips/1"


def test_a_token_that_could_set_the_fixed_values_still_can_but_cannot_close_the_site(owner):
    zone = owner.add_zone("shop.test")
    token = owner.token(policy(["Zone Write"], {"com.cloudflare.api.account.zone.*": "*"}))
    once_fixed = {"brotli": "off", "automatic_https_rewrites": "off", "ipv6": "on", "pseudo_ipv4": "off"}
    for name, value in once_fixed.items():
        assert token.get(f"{zone}/settings/{name}")["value"] == value
        assert "Selvedge-Change" not in token.send("PATCH", f"{zone}/settings/{name}", {"value": value})
    assert token.call("PATCH", f"{zone}/settings/brotli", {"value": "on"})["value"] == "on"
    token.refusal("PATCH", f"{zone}/settings/maintenance", {"value": {"enabled": True}}, status=403)
