import pytest

from selvedge.api.errors import Invalid
from selvedge.caching import actions
from selvedge.caching.models import PurgeMark
from selvedge.caching.subjects import ZONE_SUBJECT, prefix_subject, tag_subject, url_subject
from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import Change
from selvedge.history.actions import undo
from tests.support.api import policy


def marks():
    return {bytes(mark.subject): mark for mark in PurgeMark.objects.all()}


def test_a_purge_is_a_change_in_the_audit_log_that_cannot_be_taken_back(owner):
    zone = owner.add_zone("bücher.test")
    purger = owner.token(policy(["Cache Purge"], {"com.cloudflare.api.account.*": "*"}))
    named = {
        "files": ["HTTPS://Bücher.test.:8443/a b/../é?b=1&a#top", {"url": "bücher.test", "headers": {"Origin": "x"}}],
        "prefixes": ["http://www.bücher.test/img"],
        "hosts": ["cdn.xn--bcher-kva.test/"],
        "tags": [" Shoes "],
    }
    response = purger.send("POST", f"{zone}/purge_cache", named | {"purge_everything": False})
    assert f"/zones/{response.json()['result']['id']}" == zone
    apex = "xn--bcher-kva.test"
    assert marks().keys() == {
        ZONE_SUBJECT,
        url_subject(apex, "/%C3%A9?a&b=1"),
        url_subject(apex, "/"),
        prefix_subject(f"www.{apex}", "/img"),
        prefix_subject(f"cdn.{apex}"),
        tag_subject("shoes"),
    }
    change = Change.objects.get(id=response["Selvedge-Change"])
    assert change.summary.startswith("Purged 2 URLs and the prefix http://www.bücher.test/img and the host")
    assert purger.get(f"{owner.account}/changes/{change.id.hex}")["summary"] == change.summary
    logged = owner.get(f"{owner.account}/audit_logs")[0]
    assert (logged["action"]["type"], logged["newValueJson"]["tags"]) == ("purge", ["Shoes"])
    with pytest.raises(Invalid, match="cannot be taken back"):
        undo(change, actor=SYSTEM)

    owner.call("DELETE", zone)
    assert not marks()


def test_what_could_purge_nothing_is_refused_whole_and_by_its_place(owner):
    path = f"{owner.add_zone('shop.test')}/purge_cache"
    for field, item, cause in (
        ("files", "https://other.test/a.css", "other.test is not a host in the zone shop.test"),
        ("files", "https://myshop.test/", "not a host in the zone"),
        ("files", "/a.css", "begin with the host"),
        ("files", "ftp://shop.test/a", "no web address"),
        ("files", "https://shop.test/img/*", "no wildcards"),
        ("files", "https://shop.test/a\nb", "one line"),
        ("files", {"headers": {}}, "blank"),
        ("prefixes", "shop.test/a?b", "before the query"),
        ("hosts", "shop.test/a", "no path"),
        ("hosts", "a..shop.test", "not a host"),
        ("tags", "red,blue", "comma"),
        ("tags", "x" * 1025, "1024"),
    ):
        error = owner.refusal("POST", path, {field: ["shop.test", item]})
        assert cause in error["message"]
        assert error["source"]["pointer"] == f"/{field}/1"
    for body in ({}, {"files": []}, {"purge_everything": False}, {"purge_everything": True, "tags": ["a"]}):
        assert "Give either" in owner.refusal("POST", path, body)["message"]
    assert "at most 500" in owner.refusal("POST", path, {"tags": ["a"] * 500, "hosts": ["shop.test"]})["message"]
    assert not marks()


def test_marks_are_bounded_by_a_floor_and_stamps_rise_whatever_the_clock_does(owner, monkeypatch):
    path = f"{owner.add_zone('shop.test')}/purge_cache"
    monkeypatch.setattr(actions, "MAX_MARKS", 5)
    stamps = {}
    for turn in range(8):
        monkeypatch.setattr(actions, "_microseconds", lambda turn=turn: 1000 - turn)
        tags = [f"a{turn}", f"b{turn}"]
        owner.call("POST", path, {"tags": tags})
        held = marks()
        floor = held[ZONE_SUBJECT].floor
        stamps |= dict.fromkeys(map(tag_subject, tags), 1000 + turn)
        assert len(held) <= 5
        assert {key: mark.stamp for key, mark in held.items() if key != ZONE_SUBJECT} == {
            key: stamp for key, stamp in stamps.items() if stamp > floor
        }
    assert floor == 1005

    owner.call("POST", path, {"purge_everything": True})
    assert [(mark.stamp, mark.floor) for mark in marks().values()] == [(1008, 1008)]
