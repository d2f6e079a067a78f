from selvedge.caching.lowering import lower_cache_policy
from selvedge.caching.models import CacheSetting
from selvedge.caching.rules import PHASE
from selvedge.caching.tests.rules import cache_rule, fixed, keyed
from selvedge.contract.cache_pb2 import CachePolicy
from selvedge.rules.tests.rulesets import put_rules, refusal_of
from selvedge.zones.models import Zone
from tests.support.api import policy


def test_a_rule_is_returned_as_written_and_what_we_lack_is_refused_by_name(owner):
    zone = owner.add_zone("shop.test")
    rule = cache_rule(
        cache=True,
        edge_ttl=fixed(60, status_code_ttl=[{"status_code_range": {"from": 500}, "value": -1}]),
        cache_key={"custom_key": {"query_string": {"exclude": "*"}, "host": {"resolved": False}}},
        origin_cache_control=True,
        respect_strong_etags=False,
    )
    assert put_rules(owner, zone, rule, phase=PHASE)["rules"][0]["action_parameters"] == rule["action_parameters"]

    def by_status(**row):
        return cache_rule(edge_ttl=fixed(1, status_code_ttl=[{"value": 1, **row}]))

    for wrong, place, cause in (
        (cache_rule(), "action_parameters", "Say what the rule sets"),
        (cache_rule(cache=True) | {"action": "block"}, "action", "set_cache_settings"),
        (cache_rule('http.request.body.raw eq ""', cache=True), "expression", "do not wait for the body"),
        (cache_rule("http.response.code eq 200", cache=True), "expression", "response"),
        (cache_rule(read_timeout=900), "read_timeout", "the operator sets"),
        (cache_rule(origin_cache_control=False), "origin_cache_control", "can only be true"),
        (cache_rule(edge_ttl={"mode": "override_origin"}), "edge_ttl/default", "how many seconds"),
        (cache_rule(edge_ttl={"mode": "respect_origin", "default": 5}), "edge_ttl/default", "only with the mode"),
        (cache_rule(edge_ttl={"mode": "bypass"}), "edge_ttl/mode", "must be one of"),
        (by_status(), "status_code_ttl/0", "either a status_code"),
        (by_status(status_code_range={"from": 500, "to": 400}), "status_code_range", "lower one first"),
        (keyed(query_string={"include": {"all": True}, "exclude": {"list": ["a"]}}), "query_string", "not both"),
        (keyed(query_string={"include": {"list": []}}), "include", "a `list`"),
        (keyed(header={"include": ["CF-IPCountry"]}), "include/0", "use `user`"),
        (keyed(header={"contains": {"a b": ["c"]}}), "contains", "no header's name"),
        (keyed(cookie={"include": ["a=b"]}), "include/0", "equals sign"),
        (keyed(host={"resolved": True}), "resolved", "can only be false"),
    ):
        pointer, message = refusal_of(owner, zone, wrong, phase=PHASE)
        assert cause in message
        assert pointer.endswith(f"/{place}")


def test_the_values_that_were_once_fixed_are_the_defaults_and_need_no_entry(owner):
    zone = owner.add_zone("shop.test")
    earlier = owner.token(policy(["Zone Write"], {"com.cloudflare.api.account.*": "*"}))
    for name, value in (("cache_level", "aggressive"), ("browser_cache_ttl", 0), ("development_mode", "off")):
        response = earlier.send("PATCH", f"{zone}/settings/{name}", {"value": str(value)})
        assert (response.json()["result"]["value"], "Selvedge-Change" in response) == (value, False)
    assert lower_cache_policy(Zone.objects.get()) == CachePolicy()
    assert "31536000" in owner.refusal("PATCH", f"{zone}/settings/browser_cache_ttl", {"value": 10**9})["message"]


def test_development_mode_counts_down_without_spoiling_an_etag_and_ends_by_itself(owner):
    zone = owner.add_zone("shop.test")
    path = f"{zone}/settings/development_mode"
    turned_on = owner.send("PATCH", path, {"value": "on"})
    assert 10_000 < turned_on.json()["result"]["time_remaining"] <= 10_800
    end, tag = CacheSetting.objects.get().value, owner.send("GET", zone)["ETag"]
    assert lower_cache_policy(Zone.objects.get()).development_mode_until == end

    CacheSetting.objects.update(value=end - 3600)
    assert 6_000 < owner.get("/zones")[0]["development_mode"] <= 7_200
    assert (owner.send("GET", path)["ETag"], owner.send("GET", zone)["ETag"]) == (turned_on["ETag"], tag)

    CacheSetting.objects.update(value=end - 10_800)
    shown = owner.get(path)
    assert (shown["value"], shown["time_remaining"], owner.get(zone)["development_mode"]) == ("off", 0, 0)
    assert "Selvedge-Change" not in owner.send("PATCH", path, {"value": "off"})
