import pytest

from selvedge.changes.models import Change
from tests.support.api import policy

HSTS = {"strict_transport_security": {"enabled": True, "max_age": 86400}}


@pytest.fixture
def zone(owner):
    return owner.add_zone("shop.test")


def values(caller, zone):
    return {setting["id"]: setting["value"] for setting in caller.get(f"{zone}/settings")}


def items(**settings):
    return {"items": [{"id": name, "value": value} for name, value in settings.items()]}


def summary():
    return Change.objects.latest("created_on").summary


def test_a_new_zone_has_the_defaults(owner, zone):
    defaults = {"ssl": "flexible", "min_tls_version": "1.2", "tls_1_3": "on", "always_use_https": "off", "ciphers": []}
    assert values(owner, zone).items() >= defaults.items()
    assert owner.get(f"{zone}/settings/http2") == {"id": "http2", "value": "on", "editable": True, "modified_on": None}


def test_a_setting_is_a_change_unless_it_has_that_value_already(owner, zone):
    first, again = (owner.send("PATCH", f"{zone}/settings/ssl", {"value": "strict"}) for _ in range(2))
    assert ("Selvedge-Change" in first, "Selvedge-Change" in again) == (True, False)
    assert again.json()["result"] == owner.get(f"{zone}/settings/ssl")
    assert (values(owner, zone)["ssl"], summary()) == ("strict", "Set the SSL mode to strict")


def test_a_stale_tag_is_refused(owner, zone):
    path = f"{zone}/settings/ssl"
    condition = {"If-Match": owner.send("GET", path)["ETag"]}
    owner.call("PATCH", path, {"value": "full"}, headers=condition)
    owner.refusal("PATCH", path, {"value": "off"}, headers=condition, status=412)


def test_what_a_security_header_leaves_out_stays(owner, zone):
    path = f"{zone}/settings/security_header"
    owner.call("PATCH", path, {"value": HSTS})
    result = owner.call("PATCH", path, {"value": {"strict_transport_security": {"nosniff": True, "max_age": None}}})
    wanted = {"enabled": True, "max_age": 86400, "include_subdomains": False, "preload": False, "nosniff": True}
    assert result["value"] == {"strict_transport_security": wanted}


@pytest.mark.parametrize(
    ("one", "other", "cause"),
    [
        (("min_tls_version", "1.3"), ("tls_1_3", "off"), "no visitor could connect"),
        (("ssl", "off"), ("always_use_https", "on"), "Always Use HTTPS sends them back"),
        (("ssl", "off"), ("security_header", HSTS), "HSTS has their browsers go back"),
    ],
)
def test_a_contradiction_is_refused_in_either_order(owner, one, other, cause):
    for name, (first, second) in {"a.test": (one, other), "b.test": (other, one)}.items():
        zone = owner.add_zone(name)
        owner.call("PATCH", f"{zone}/settings/{first[0]}", {"value": first[1]})
        before = values(owner, zone)
        assert cause in owner.refusal("PATCH", f"{zone}/settings/{second[0]}", {"value": second[1]})["message"]
        assert values(owner, zone) == before


def test_several_settings_are_judged_together_and_make_one_change(owner, zone):
    owner.call("PATCH", f"{zone}/settings/tls_1_3", {"value": "off"})
    result = owner.call("PATCH", f"{zone}/settings", items(min_tls_version="1.3", tls_1_3="on", http3="off"))
    assert [setting["value"] for setting in result] == ["off", "1.3", "on"]
    assert summary() == "Set the minimum TLS version to 1.3, turned TLS 1.3 on"


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("min_tls_version", "1.0", "RFC 8996"),
        ("tls_1_3", "zrt", "can be replayed"),
        ("ssl", "origin_pull", "origin_pull is not offered"),
        ("http2", True, "one of on, off"),
        ("ciphers", ["AES128-SHA"], "'AES128-SHA' is not offered"),
        ("ciphers", ["AEAD-AES128-GCM-SHA256"], "belongs to TLS 1.3"),
        ("security_header", {"strict_transport_security": {"max_age": -1}}, "max_age"),
        ("http3", "on", "http3 can only be off"),
    ],
)
def test_a_value_that_we_lack_is_refused_with_the_reason(owner, zone, name, value, cause):
    assert cause in owner.refusal("PATCH", f"{zone}/settings/{name}", {"value": value})["message"]
    among_others = owner.refusal("PATCH", f"{zone}/settings", items(always_use_https="on", **{name: value}))
    assert cause in among_others["message"]
    assert among_others["source"] == {"pointer": "/items/1/value"}
    assert values(owner, zone)["always_use_https"] == "off"


def test_a_setting_that_we_lack_is_named(owner, zone):
    assert "'mirage'" in owner.refusal("PATCH", f"{zone}/settings/mirage", {"value": "on"}, status=404)["message"]
    for name in ("mirage", "universal_ssl"):
        assert repr(name) in owner.refusal("PATCH", f"{zone}/settings", items(**{name: "on"}))["message"]


def test_tls_settings_need_the_tls_permission_also_among_others(owner, zone):
    every_zone = {"com.cloudflare.api.account.zone.*": "*"}
    tls, general = (owner.token(policy([name], every_zone)) for name in ("SSL and Certificates Write", "Zone Write"))
    general.refusal("PATCH", f"{zone}/settings", items(http3="off", ssl="off"), status=403)
    assert "ssl" not in values(general, zone)
    tls.call("PATCH", f"{zone}/settings", items(http3="off", ssl="full"))
    assert values(tls, zone)["ssl"] == "full"
