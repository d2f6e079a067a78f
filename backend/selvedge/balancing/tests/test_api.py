import pytest

from selvedge.api.errors import Invalid
from selvedge.balancing import limits
from selvedge.balancing.models import Balancer, Monitor, Pool
from selvedge.balancing.tests.support import add_balancer, add_monitor, add_pool, balancer_body, pool_body
from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import Change
from selvedge.history.actions import undo
from tests.support.api import policy

BAD_MONITORS = [
    ({"type": "icmp_ping"}, "/type"),
    ({"follow_redirects": True}, "/follow_redirects"),
    ({"method": "POST"}, "/method"),
    ({"interval": 0}, "/interval"),
    *(({"path": path}, "/path") for path in ("health", "/a b", "/a\r\nX: 1", "/é", "/#top")),
    *(({"expected_codes": codes}, "/expected_codes") for codes in ("1xx", "600", "204-200", "ok", "200," * 16 + "200")),
    ({"header": {"X-A": ["1\r\nX-B: 2"]}}, "/header"),
    *(({"header": {name: ["1"]}}, "/header") for name in ("X A", "Content-Length", "Proxy", "X_Forwarded_For")),
    ({"header": {"Host": ["a.test"], "host": ["b.test"]}}, "/header"),
    ({"header": {"X-A": ["1"] * 11}}, "/header"),
    ({"method": "HEAD", "expected_body": "ok"}, "/expected_body"),
    ({"type": "tcp", "expected_body": "ok"}, "/expected_body"),
    ({"probe_zone": "theirs.test"}, "/probe_zone"),
]
BAD_POOLS = [
    *(
        (pool_body(address), "/origins/0/address")
        for address in ("10.0.0.256", "http://a.test", "a.test:80", "*.a.test", "0.0.0.0", "fe80::1%eth0", "@", "1:2:3")
    ),
    (pool_body("A.test", "a.test."), "/origins/1/address"),
    *((pool_body({"address": "::1", "weight": weight}), "/origins/0/weight") for weight in (2, -1, 0.0001, "nan")),
    (pool_body({"address": "::1", "header": {"X-A": ["1"]}}), "/origins/0/header"),
    (pool_body({"address": "::1", "header": {"Host": ["a\r\nb"]}}), "/origins/0/header"),
    (pool_body(*(f"h{number}.test" for number in range(65))), "/origins"),
    (pool_body(name="two words"), "/name"),
    (pool_body(minimum_origins=2), "/minimum_origins"),
    (pool_body(load_shedding={"default_percent": 5}), "/load_shedding"),
    (pool_body(check_regions=["WEU"]), "/check_regions"),
    (pool_body(notification_email="a@example.test"), "/notification_email"),
]
BAD_BALANCERS = [
    *(({"name": name}, "/name") for name in ("a.elsewhere.test.", "a b", "a.*", "a.delegated", "taken")),
    ({"default_pools": []}, "/default_pools"),
    ({"steering_policy": "proximity"}, "/steering_policy"),
    ({"region_pools": {"WEU": ["0" * 32]}}, "/region_pools"),
    ({"rules": [{"name": "a"}]}, "/rules"),
    ({"country_pools": {"de": ["0" * 32]}}, "/country_pools"),
    ({"country_pools": {"DE": ["0" * 32]}}, "/country_pools/DE"),
    ({"proxied": False, "session_affinity": "cookie"}, "/session_affinity"),
    ({"session_affinity": "header"}, "/session_affinity_attributes/headers"),
    ({"session_affinity_attributes": {"samesite": "None", "secure": "Never"}}, "/session_affinity_attributes/secure"),
]


@pytest.fixture
def zone(owner):
    return owner.add_zone("shop.test")


def warnings(response):
    assert response.status_code == 200, response.content
    return " ".join(message["message"] for message in response.json()["messages"])


def test_what_is_read_can_be_written_back_and_a_patch_changes_only_what_it_names(owner, zone):
    monitor = add_monitor(owner, header={"host": ["WWW.shop.test"]}, probe_zone="shop.test", follow_redirects=False)
    assert (monitor["method"], monitor["interval"], monitor["header"]) == ("GET", 60, {"Host": ["www.shop.test"]})
    usual = {"load_shedding": {"default_percent": 0, "default_policy": "random"}, "check_regions": None}
    pool = add_pool(owner, "[2001:DB8::1]", "Bücher.test.", monitor=monitor["id"], **usual)
    assert [origin["address"] for origin in pool["origins"]] == ["2001:db8::1", "xn--bcher-kva.test"]
    usual = {"location_strategy": {"mode": "pop"}, "networks": ["cloudflare"], "rules": [], "pop_pools": {}}
    affinity = {"session_affinity": "cookie", "session_affinity_attributes": {"drain_duration": 60.0}}
    balancer = add_balancer(owner, zone, "WWW", pool, proxied=True, **affinity, **usual)
    assert (balancer["name"], balancer["zone_name"]) == ("www.shop.test", "shop.test")

    changes = Change.objects.count()
    for each in (monitor, pool, balancer):
        assert {**owner.call("PUT", each["url"], each), "url": each["url"]} == each
        owner.refusal("PATCH", each["url"], {}, headers={"If-Match": '"stale"'}, status=412)
    assert Change.objects.count() == changes

    patch = {"ttl": None, "session_affinity_attributes": {"secure": "Always"}}
    attributes = owner.call("PATCH", balancer["url"], patch)["session_affinity_attributes"]
    assert attributes == balancer["session_affinity_attributes"] | {"secure": "Always", "drain_duration": 60}
    assert len(owner.get(f"{owner.account}/load_balancers/pools", monitor=monitor["id"])) == 1
    assert owner.call("PATCH", pool["url"], {"monitor": ""})["monitor"] is None
    assert owner.get(f"{owner.account}/load_balancers/pools", monitor=monitor["id"]) == []
    assert owner.call("PATCH", monitor["url"], {"type": "tcp", "header": {}})["method"] == "connection_established"
    assert owner.call("PATCH", monitor["url"], {"type": "https"})["method"] == "GET"


def test_a_refusal_points_at_its_field(owner, stranger, zone):
    stranger.add_zone("theirs.test")
    pool, theirs = add_pool(owner), add_pool(stranger)
    add_balancer(owner, zone, "taken", pool)
    owner.call("POST", f"{zone}/dns_records", {"name": "delegated", "type": "NS", "content": "ns.example.test"})
    more_pools = [
        (pool_body(name=pool["name"]), "/name"),
        (pool_body(monitor=add_monitor(stranger)["id"]), "/monitor"),
    ]
    more_balancers = [({"fallback_pool": theirs["id"]}, "/fallback_pool")]
    good = balancer_body("www", pool, proxied=True)
    for path, cases in (
        (f"{owner.account}/load_balancers/monitors", BAD_MONITORS),
        (f"{owner.account}/load_balancers/pools", BAD_POOLS + more_pools),
        (f"{zone}/load_balancers", [(good | bad, pointer) for bad, pointer in BAD_BALANCERS + more_balancers]),
    ):
        for body, pointer in cases:
            assert owner.refusal("POST", path, body)["source"] == {"pointer": pointer}, body
    owner.refusal("GET", f"{owner.account}/load_balancers/pools/{theirs['id']}", status=404)


def test_draining_counts_from_when_an_origin_was_first_disabled(owner):
    pool = add_pool(owner, "127.0.0.1", {"address": "127.0.0.2", "enabled": False})
    serving, draining = pool["origins"]
    assert (serving["disabled_at"], bool(draining["disabled_at"])) == (None, True)
    edited = [draining | {"name": "renamed", "disabled_at": "2000-01-01T00:00:00Z"}, serving]
    after = owner.call("PATCH", pool["url"], {"origins": edited, "enabled": False})
    assert after["origins"][0]["disabled_at"] == draining["disabled_at"] < after["disabled_at"]
    after = owner.call("PATCH", pool["url"], {"origins": [draining | {"enabled": True}], "enabled": True})
    assert after["origins"][0]["disabled_at"] is after["disabled_at"] is None


def test_what_is_in_use_neither_goes_nor_is_left_behind(owner, stranger, zone):
    monitor = add_monitor(owner)
    pool, german = add_pool(owner, monitor=monitor["id"]), add_pool(owner)
    added_pool = Change.objects.latest("created_on")
    balancer = add_balancer(owner, zone, "www", pool, proxied=True, country_pools={"DE": [german["id"]]})
    assert f"The pool {pool['name']} uses" in owner.refusal("DELETE", monitor["url"])["message"]
    assert "The load balancer www.shop.test uses" in owner.refusal("DELETE", pool["url"])["message"]
    with pytest.raises(Invalid, match="uses the pool"):
        undo(added_pool, actor=SYSTEM)
    offer = owner.call("POST", f"{zone}/transfer", {"account": {"id": stranger.organization.id.hex}})
    acceptance = ("PUT", f"{stranger.account}/zone_transfers/{offer['id']}", {"status": "accepted"})
    assert "www.shop.test uses pools" in stranger.refusal(*acceptance)["message"]

    owner.call("DELETE", balancer["url"])
    deleted_balancer = Change.objects.latest("created_on")
    owner.call("DELETE", german["url"])
    with pytest.raises(Invalid, match="has no pool"):
        undo(deleted_balancer, actor=SYSTEM)

    add_balancer(owner, zone, "www", pool)
    owner.call("DELETE", owner.account)
    assert not any(model.objects.exists() for model in (Balancer, Pool, Monitor))


def test_an_organization_cannot_have_the_edges_check_without_bound(owner, monkeypatch):
    monitor, origins = add_monitor(owner, interval=2), [f"h{number}.test" for number in range(60)]
    for _ in range(2):
        add_pool(owner, *origins, monitor=monitor["id"])
    assert "120.0 health checks a second" in owner.refusal("PATCH", monitor["url"], {"interval": 1})["message"]
    monkeypatch.setattr(limits, "MAX_ORIGINS_OF_ORGANIZATION", 120)
    assert "120 origins" in owner.refusal("POST", f"{owner.account}/load_balancers/pools", pool_body())["message"]


def test_likely_mistakes_are_saved_with_a_warning(owner, zone):
    pool = add_pool(owner, "origin.example.test")
    owner.call("POST", f"{zone}/dns_records", {"name": "www", "type": "A", "content": "192.0.2.1"})
    said = warnings(owner.send("POST", f"{zone}/load_balancers", balancer_body("www", pool)))
    assert all(each in said for each in ("A records at www.shop.test are not served", "host names", "has a monitor"))
    record = {"name": "www", "type": "AAAA", "content": "::1"}
    assert "while a load balancer has that name" in warnings(owner.send("POST", f"{zone}/dns_records", record))
    said = warnings(owner.send("PATCH", pool["url"], {"origins": [{"address": "10.0.0.1", "weight": 0}]}))
    assert all(each in said for each in ("will not connect to 10.0.0.1", "cannot be healthy"))
    assert warnings(owner.send("POST", f"{zone}/load_balancers", balancer_body("shop", pool, proxied=True))) == ""


def test_whoever_may_not_read_pools_has_only_those_that_the_zone_uses(owner, zone):
    pool, others = add_pool(owner), add_pool(owner)
    add_balancer(owner, zone, "api", pool)
    add_balancer(owner, owner.add_zone("other.test"), "www", others)
    token = owner.token(policy(["Load Balancers Write"], {"com.cloudflare.api.account.zone.*": "*"}))
    balancer = add_balancer(token, zone, "www", pool, proxied=True)
    refusals = {
        token.refusal(method, url, balancer_body("new", pool, proxied=True) | naming, status=403)["message"]
        for method, url in [("POST", f"{zone}/load_balancers"), ("PUT", balancer["url"]), ("PATCH", balancer["url"])]
        for pool_id in (others["id"], "0" * 32)
        for naming in ({"default_pools": [pool_id]}, {"fallback_pool": pool_id}, {"country_pools": {"DE": [pool_id]}})
    }
    (message,) = refusals
    assert "Monitors and Pools Read" in message
    token.refusal("GET", pool["url"], status=403)
    assert pool["name"] not in str(token.get(f"{owner.account}/changes"))


def test_the_audit_log_tells_that_a_monitors_headers_changed_but_not_what_they_are(owner):
    monitor = add_monitor(owner, header={"Authorization": ["Bearer first-credential"]})
    owner.call("PATCH", monitor["url"], {"header": {"Authorization": ["Bearer second-credential"]}})
    edited = Change.objects.latest("created_on")
    log = str(owner.get(f"{owner.account}/audit_logs"))
    assert ("-credential" in log, "[masked, changed]" in log) == (False, True)
    assert "-credential" not in str(owner.get(f"{owner.account}/changes"))
    undo(edited, actor=SYSTEM)
    assert owner.get(monitor["url"])["header"] == monitor["header"]
