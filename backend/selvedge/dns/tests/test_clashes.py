import pytest

from selvedge.dns import limits
from selvedge.dns.models import DnsRecord
from selvedge.dns.tests.support import DIGEST

CONTENT = {
    "A": "192.0.2.1",
    "AAAA": "2001:db8::1",
    "CNAME": "target.example.com",
    "DS": f"1 13 2 {DIGEST}",
    "MX": "10 mail.example.com",
    "NS": "ns.example.com",
    "TXT": "text",
}


def addresses(count, **fields):
    return [{"name": "a", "type": "A", "content": f"192.0.2.{number}", **fields} for number in range(count)]


@pytest.mark.parametrize(
    ("name", "first", "second", "code"),
    [
        ("a", "A", "A", 81058),
        ("a", "A", "CNAME", 81053),
        ("a", "TXT", "CNAME", 81053),
        ("a", "CNAME", "AAAA", 81054),
        ("a", "CNAME", "MX", 81054),
        ("a", "A", "NS", 81055),
        ("a", "NS", "A", 81056),
        ("a", "NS", "TXT", 81056),
        ("@", "A", "CNAME", 81053),
        ("@", "CNAME", "AAAA", 81054),
    ],
)
def test_records_that_clash(zone, name, first, second, code):
    zone.add(name, first, CONTENT[first])
    assert zone.refusal(name, second, CONTENT[second])["code"] == code


@pytest.mark.parametrize(("name", "types"), [("a", ["NS", "DS"]), ("a", ["DS", "NS"]), ("@", ["MX", "CNAME", "TXT"])])
def test_records_that_stand_together(zone, name, types):
    for rtype in types:
        zone.add(name, rtype, CONTENT[rtype])
    assert {record["type"] for record in zone.listed()} == set(types)


@pytest.mark.parametrize("name", ["a", "@"])
def test_a_name_has_one_cname(zone, name):
    zone.add(name, "CNAME", "one.example.com")
    assert zone.refusal(name, "CNAME", "two.example.com")["code"] == 81053


def test_an_edit_clashes_with_others_but_not_with_itself(zone):
    record = zone.add("a", "A", "192.0.2.1")
    zone.add("b", "TXT", "text")
    assert zone.patch(record, type="CNAME", content="c.example.com")["type"] == "CNAME"
    assert zone.api.refusal("PATCH", zone.at(record), {"name": "b"})["code"] == 81053


def test_txt_records_are_identical_if_their_text_is(zone):
    zone.add("a", "TXT", "one two")
    assert zone.refusal("a", "TXT", '"one" " two"')["code"] == 81058
    zone.add("a", "TXT", "One two")


def test_a_delegation_may_have_its_own_address_as_glue(zone):
    zone.add("lab", "NS", "ns.example.com")
    own = zone.add("lab", "NS", "lab.example.test")
    glue = zone.add("lab", "A", "192.0.2.53")
    assert "glue" in zone.api.refusal("DELETE", zone.at(own))["message"]
    zone.batch(deletes=[own, glue])


def test_a_record_set_must_fit_a_dns_message(zone):
    zone.add("a", "TXT", "x" * 60_000)
    assert "fit a DNS message" in zone.refusal("a", "TXT", "y" * 4_000)["message"]
    assert "fit a DNS message" in zone.refusal("b", "TXT", "y" * 70_000)["message"]


def test_a_proxied_name_has_at_most_64_addresses(zone):
    first = zone.batch(posts=addresses(64, proxied=True))["posts"][0]
    assert "at most 64" in zone.refusal("a", "AAAA", "2001:db8::1")["message"]
    assert zone.patch(first, content="192.0.2.200")["proxied"]


def test_a_name_with_more_addresses_cannot_become_proxied(zone):
    first = zone.batch(posts=addresses(65))["posts"][0]
    assert "at most 64" in zone.api.refusal("PATCH", zone.at(first), {"proxied": True})["message"]


def test_a_full_zone_takes_no_more_but_can_be_edited(zone, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORDS", 2)
    first, second = zone.batch(posts=addresses(2))["posts"]
    assert zone.refusal("b", "A", "192.0.2.1")["code"] == 81045
    assert zone.upload("\nb A 192.0.2.1").json()["errors"][0]["message"] == "line 2: A zone has at most 2 records."
    zone.patch(first, type="AAAA", content="2001:db8::1")
    zone.batch(deletes=[second], posts=addresses(1))


def test_a_zones_data_is_bounded(zone, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ZONE_BYTES", 100)
    record = zone.add("a", "TXT", "x" * 99)
    assert zone.api.refusal("PATCH", zone.at(record), {"content": "x" * 100})["code"] == 81045


def test_a_new_name_under_a_wildcard_is_warned_of_once(zone):
    assert zone.warnings("*", "A", "192.0.2.1") == []
    [warning] = zone.warnings("_acme-challenge.shop", "TXT", "token")
    assert "stops *.example.test from answering for shop.example.test" in warning
    assert zone.warnings("_acme-challenge.shop", "TXT", "another") == []
    assert zone.warnings("_dmarc.shop", "TXT", "v=DMARC1") == []
    assert zone.warnings("@", "TXT", "text") == []


def test_other_likely_mistakes_are_warned_of(zone):
    zone.add("www", "A", "192.0.2.1", proxied=True)
    zone.add("lab", "NS", "ns.lab.example.test")
    assert zone.warnings("ns.lab", "A", "192.0.2.53") == []
    assert "delegate lab.example.test" in zone.warnings("host.lab", "TXT", "text")[0]
    assert "carries no mail" in zone.warnings("@", "MX", "10 www.example.test")[0]
    assert "both proxied and unproxied" in zone.warnings("www", "A", "192.0.2.2")[0]


def test_below_follows_labels(zone):
    for name in ("b", "ab", "a.b", "x.y.b", r"a\.b", r"a\\.b"):
        zone.add(name, "TXT", "text")
    found = DnsRecord.objects.below("b.example.test").values_list("name", flat=True)
    assert {name.removesuffix(".example.test") for name in found} == {"a.b", "x.y.b", r"a\\.b"}
