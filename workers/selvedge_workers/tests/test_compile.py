import random

import pytest

from selvedge.changes.actors import SYSTEM
from selvedge.changes.recording import changing
from selvedge.changes.scopes import EVERYTHING, PLATFORM
from selvedge.contract.edge_pb2 import Name
from selvedge.fleet.actions import set_edge
from selvedge.fleet.models import Entry
from selvedge.zones.models import Zone
from selvedge_workers.compile.entries import ZONE_KEY
from selvedge_workers.digest import digest_of
from selvedge_workers.publishing import publish
from tests.support.conformance import IS_THOROUGH


def test_a_set_has_its_lowest_ttl_and_automatic_is_five_minutes(site):
    site.add("www", "A", "192.0.2.2", ttl=600)
    site.add("www", "A", "192.0.2.1", ttl=1)
    site.add("www", "TXT", "hello", ttl=900)
    assert site.served("www") == ["300 A 192.0.2.1", "300 A 192.0.2.2", '900 TXT "hello"']


def test_a_proxied_name_hides_its_addresses_unless_the_zone_is_paused(site):
    site.add("www", "A", "192.0.2.1", proxied=True, settings={"origin_port": 81})
    site.add("www", "AAAA", "2001:db8::1")
    assert (site.entry("www").addresses, site.served("www"), site.origins("www")) == (
        Name.EDGES,
        [],
        [("192.0.2.1", 81)],
    )
    site.member.call("PATCH", site.path, {"paused": True})
    assert (site.entry("www").addresses, site.served("www")) == (
        Name.RECORDS,
        ["300 A 192.0.2.1", "300 AAAA 2001:db8::1"],
    )


def test_a_proxied_alias_goes_to_its_targets_origin_not_to_the_edge(site):
    apex = site.add("@", "A", "192.0.2.1", proxied=True, settings={"origin_port": 81})
    site.add("www", "CNAME", "shop.test", proxied=True)
    site.add("own-port", "CNAME", "www.shop.test", proxied=True, settings={"origin_port": 82})
    site.add("away", "CNAME", "pages.example.net", proxied=True)
    assert [site.origins(label) for label in ("www", "own-port", "away")] == [
        [("192.0.2.1", 81)],
        [("192.0.2.1", 82)],
        [("pages.example.net", 80)],
    ]
    site.member.call("PATCH", apex, {"content": "192.0.2.2"})
    assert site.origins("own-port") == [("192.0.2.2", 82)]


def test_a_plain_alias_of_a_proxied_name_stays_an_alias_and_is_routed(site):
    site.add("blog", "CNAME", "www.shop.test")
    assert site.origins("blog") == []
    site.add("www", "A", "192.0.2.1", proxied=True)
    assert (site.served("blog"), site.origins("blog")) == (["300 CNAME www.shop.test."], [("192.0.2.1", 80)])


def test_an_apex_alias_follows_wildcards_and_keeps_the_other_records(site):
    site.add("@", "MX", "mail.example.net", priority=10)
    site.add("@", "CNAME", "a.pool.shop.test", ttl=120)
    site.add("*.pool", "A", "192.0.2.1", ttl=600)
    assert site.served("@") == ["120 A 192.0.2.1", "300 MX 10 mail.example.net."]
    site.add("below.a.pool", "TXT", "makes a.pool exist")
    assert site.served("@") == ["300 MX 10 mail.example.net."]


def test_flattening_never_shows_a_proxied_origin(site):
    site.add("www", "A", "192.0.2.1", proxied=True)
    site.add("@", "CNAME", "www.shop.test")
    assert (site.entry("@").addresses, site.served("@")) == (Name.EDGES, [])


def test_a_change_rewrites_only_what_it_touched(site):
    for number in range(5):
        site.add(f"h{number}", "CNAME", f"t{number}.shop.test", proxied=True)
    site.publish()
    site.add("t3", "A", "192.0.2.1")
    written = Entry.objects.filter(scope_id=site.id, version=site.publish().version)
    assert sorted(written.values_list("topic", flat=True)) == ["name:h3.shop.test", "name:t3.shop.test", "zone"]


def test_a_new_edge_rewrites_no_zone(site):
    site.add("www", "A", "192.0.2.1", proxied=True)
    before = site.publish().digest
    set_edge("edge-9", "127.0.0.1:1", ["198.51.100.9"], actor=SYSTEM)
    publish(PLATFORM.id, quick=True)
    assert site.publish().digest == before
    assert any(bytes([198, 51, 100, 9]) in entry.value for entry in Entry.objects.filter(scope_id=PLATFORM.id))


@pytest.mark.parametrize("seed", range(20 if IS_THOROUGH else 2))
def test_compiling_change_by_change_gives_what_compiling_afresh_does(site, resolver, seed):
    chance = random.Random(seed)
    labels = ["@", "a", "b", "*", "x.a", "*.a", "y.x.a", "x.b", "c"]
    records = f"{site.path}/dns_records"
    ids = []
    for _ in range(50):
        target = chance.choice([label for label in labels if "*" not in label] + ["nowhere", "z.a"])
        rtype, content = chance.choice(
            [("A", f"192.0.2.{chance.randrange(4)}"), ("TXT", "text"), ("NS", "ns.example.net")]
            + [("CNAME", "@" if target == "@" else f"{target}.shop.test")] * 4
        )
        record = {"name": chance.choice(labels), "type": rtype, "content": content}
        record["proxied"] = rtype in ("A", "CNAME") and chance.random() < 0.3
        record["settings"] = {"flatten_cname": rtype == "CNAME" and chance.random() < 0.5}
        if ids and chance.random() < 0.25:
            site.member.call("DELETE", f"{records}/{ids.pop(chance.randrange(len(ids)))}")
        elif (response := site.member.send("POST", records, record)).status_code == 200:
            ids.append(response.json()["result"]["id"])
        stepwise = site.entries()
        assert site.publish().digest == digest_of(stepwise)
        with changing(Zone.objects.get(id=site.id), actor=SYSTEM) as change:
            change.touch(EVERYTHING)
        assert site.entries() | {ZONE_KEY: b""} == stepwise | {ZONE_KEY: b""}
    assert ids
