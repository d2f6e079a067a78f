from unittest.mock import ANY

import pytest

from selvedge.changes.models import Change, OutboxItem
from selvedge.dns.tests.support import Records
from selvedge.history.actions import undo


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("@", "example.test"),
        ("EXAMPLE.test.", "example.test"),
        ("WWW", "www.example.test"),
        ("www.example.test", "www.example.test"),
        ("notexample.test", "notexample.test.example.test"),
        ("_dmarc.Straße", "_dmarc.xn--strae-oqa.example.test"),
        ("日本語。example。test", "xn--wgv71a119e.example.test"),
        ("*.apps", "*.apps.example.test"),
        (r"\052", "*.example.test"),
        (r"My\032Printer\.2._ipp._tcp", r"my\032printer\.2._ipp._tcp.example.test"),
        (r"a\.example.test", r"a\.example.test.example.test"),
    ],
)
def test_names_are_stored_in_full(zone, written, stored):
    assert zone.add(written, "A", "192.0.2.1")["name"] == stored


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("x" * 64, "longer than 63"),
        ("a." * 121 + "b", "longer than 253"),
        ("a..b", "empty label"),
        (".a", "empty label"),
        ("a b", "holds ' '"),
        ("a,b", "holds ','"),
        ("me@example.test", "holds '@'"),
        ("https://www.example.test", "not a URL"),
        ("www.other.test.", "not in the zone"),
        (".", "not in the zone"),
        (r"a\999", "escape"),
        ("☃", "IDNA2008"),
    ],
)
def test_a_bad_name_is_refused_with_its_cause(zone, name, cause):
    error = zone.refusal(name, "A", "192.0.2.1")
    assert (error["code"], error["source"]["pointer"]) == (1004, "/name")
    assert cause in error["message"]


@pytest.mark.parametrize(
    ("rtype", "content", "fields", "code", "pointer"),
    [
        ("A", "192.0.2.256", {}, 9005, "/content"),
        ("A", "192.0.2.01", {}, 9005, "/content"),
        ("AAAA", "192.0.2.1", {}, 9006, "/content"),
        ("A", "192.0.2.1", {"ttl": 29}, 9021, "/ttl"),
        ("A", "192.0.2.1", {"ttl": 604_801}, 9021, "/ttl"),
        ("TXT", "text", {"proxied": True}, 9003, "/proxied"),
        ("MX", "mail.example.test", {}, 9100, "/priority"),
        ("CNAME", "192.0.2.1", {}, 9007, "/content"),
        ("CNAME", "a.example.test", {}, 9007, "/content"),
        ("SRV", None, {"data": {"priority": 1, "weight": 1, "port": 65536, "target": "."}}, 9101, "/data/port"),
        ("A", "192.0.2.1", {"comment": "two\nlines"}, 9300, "/comment"),
        ("A", "192.0.2.1", {"tags": ["cf-proxied:true"]}, 9300, "/tags"),
    ],
)
def test_validation_errors_have_cloudflares_codes_and_name_the_field(zone, rtype, content, fields, code, pointer):
    error = zone.refusal("a", rtype, content, **fields)
    assert (error["code"], error["error_chain"][0]["code"], error["source"]["pointer"]) == (1004, code, pointer)
    assert zone.listed() == []


def test_a_record_starts_with_its_id_and_has_cloudflares_defaults(zone):
    response = zone.post("a", "A", "192.0.2.1", priority=None, unknown="ignored", id="ignored")
    assert response.content.startswith(b'{"result":{"id":"')
    assert zone.state() == [
        {
            "name": "a.example.test",
            "zone_name": "example.test",
            "type": "A",
            "content": "192.0.2.1",
            "proxiable": True,
            "proxied": False,
            "ttl": 1,
            "settings": {},
            "meta": {},
            "comment": None,
            "tags": [],
        }
    ]


def test_a_proxied_record_has_the_automatic_ttl(zone):
    record = zone.add("a", "A", "192.0.2.1", ttl=600)
    assert zone.patch(record, proxied=True)["ttl"] == 1


def test_patch_keeps_what_it_omits_and_put_drops_it(zone):
    record = zone.add("a", "A", "192.0.2.1", ttl=600, comment="rack 2", tags=["team:web"])
    patched = zone.patch(record, content="192.0.2.2")
    assert patched == {**record, "content": "192.0.2.2", "modified_on": patched["modified_on"]}
    assert patched["modified_on"] > record["modified_on"]
    put = zone.api.call("PUT", zone.at(record), {"name": "b", "type": "TXT", "content": "text"})
    assert [put[key] for key in ("id", "name", "ttl", "comment", "tags")] == [
        record["id"],
        "b.example.test",
        1,
        None,
        [],
    ]
    assert put["comment_modified_on"] > record["comment_modified_on"]


def test_null_clears_a_comment(zone):
    assert zone.patch(zone.add("a", "A", "192.0.2.1", comment="old"), comment=None)["comment"] is None


def test_saving_what_was_read_changes_nothing(zone):
    zone.load('a 5 A 192.0.2.1\nb:c TXT "x" "y"\n@ MX 1 192.0.2.1.\n@ CAA 0 issue "\\255"\n_s._tcp SRV 1 2 3 .\n')
    changes = Change.objects.count()
    for record in zone.listed():
        for method in ("PUT", "PATCH"):
            response = zone.api.send(method, zone.at(record), record)
            assert response.json()["result"] == record
            assert "Selvedge-Change" not in response
    assert Change.objects.count() == changes


def test_a_stale_if_match_is_refused(zone):
    path = zone.at(zone.add("a", "A", "192.0.2.1"))
    condition = {"If-Match": zone.api.send("GET", path)["ETag"]}
    zone.api.call("PATCH", path, {"content": "192.0.2.2"}, headers=condition)
    zone.api.refusal("PATCH", path, {"content": "192.0.2.3"}, headers=condition, status=412)
    zone.api.refusal("DELETE", path, headers=condition, status=412)
    assert zone.lines() == ["a 1 A 192.0.2.2"]


def test_a_deleted_record_is_gone(zone):
    record = zone.add("a", "A", "192.0.2.1")
    assert zone.api.call("DELETE", zone.at(record), {}) == {"id": record["id"]}
    for method in ("GET", "PATCH", "DELETE"):
        assert zone.api.refusal(method, zone.at(record), status=404)["code"] == 81044


def test_records_are_reached_only_through_their_own_zone(zone, stranger):
    record = zone.add("a", "A", "192.0.2.1")
    theirs = Records(stranger, "other.test")
    for path in (zone.path, f"{zone.path}/export", zone.at(record), theirs.at(record)):
        stranger.refusal("GET", path, status=404)
    stranger.refusal("POST", f"{theirs.path}/batch", {"deletes": [record]}, status=404)
    assert zone.listed() == [record]


def test_a_rename_has_both_names_compiled(zone):
    zone.patch(zone.add("a", "A", "192.0.2.1"), name="b")
    assert set(OutboxItem.objects.latest("created_on").topics) == {"name:a.example.test", "name:b.example.test"}


def test_reversing_a_change_restores_its_records(zone):
    edited, gone = zone.add("a", "TXT", '"x"', tags=["t:1"]), zone.add("b", "A", "192.0.2.1", comment="c")
    before = [record | {"modified_on": ANY} for record in zone.listed()]
    new = {"name": "c", "type": "A", "content": "192.0.2.2"}
    zone.batch(deletes=[gone], patches=[{"id": edited["id"], "content": "y", "tags": []}], posts=[new])
    undo(Change.objects.latest("created_on"), actor=zone.api.actor)
    assert zone.listed() == before


@pytest.mark.parametrize(
    ("rtype", "proxied", "chosen", "cause"),
    [
        ("A", True, {"flatten_cname": True}, "does not apply to A"),
        ("A", False, {"origin_port": 8080}, "that are proxied"),
        ("CNAME", True, {"flatten_cname": True}, "that are not proxied"),
        ("A", True, {"origin_port": 0}, "port from 1 to 65535"),
        ("A", True, {"origin_port": True}, "port from 1 to 65535"),
        ("A", True, {"ipv4_only": "yes"}, "true or false"),
        ("A", True, {"ipv4_only": True, "ipv6_only": True}, "together"),
        ("A", True, {"turbo": True}, "not supported"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(zone, rtype, proxied, chosen, cause):
    content = "192.0.2.1" if rtype == "A" else "b.example.test"
    assert cause in zone.refusal("a", rtype, content, proxied=proxied, settings=chosen)["message"]


def test_default_settings_are_accepted_on_any_type(zone):
    defaults = {"ipv4_only": False, "ipv6_only": None, "flatten_cname": False, "origin_port": 80}
    assert zone.add("a", "TXT", "x", proxied=False, settings=defaults, private_routing=False)["settings"] == {}


def test_settings_are_patched_one_by_one_and_outlast_the_proxy_switch(zone):
    record = zone.add("a", "A", "192.0.2.1", proxied=True, settings={"origin_port": 8080})
    zone.patch(record, settings={"origin_tls_port": 8443})
    zone.patch(record, proxied=False)
    assert zone.patch(record, proxied=True)["settings"] == {"origin_port": 8080, "origin_tls_port": 8443}
    assert zone.patch(record, settings={"origin_port": 80})["settings"] == {"origin_tls_port": 8443}
    assert zone.patch(record, type="TXT")["settings"] == {}
