import dns.rdata
import pytest

from selvedge.dns.models import DnsRecord
from selvedge.dns.tests.support import DIGEST

PLACE = {
    "lat_degrees": 37,
    "lat_minutes": 46,
    "lat_seconds": 46.5,
    "lat_direction": "N",
    "long_degrees": 122,
    "long_minutes": 23,
    "long_seconds": 35,
    "long_direction": "W",
    "altitude": 0.29,
    "size": 100,
    "precision_horz": 0,
    "precision_vert": 0,
}
ASSOCIATION = {"usage": 3, "selector": 1, "matching_type": 1, "certificate": DIGEST}
NAPTR = {"order": 1, "preference": 2, "flags": "U", "service": "E2U+sip", "regex": r"!^(.*)$!\1!", "replacement": "."}
STRUCTURED = [
    ("CAA", {"flags": 0, "tag": "issue", "value": 'ca.test; a="b"'}, r'0 issue "ca.test; a=\"b\""'),
    ("CERT", {"type": 1, "key_tag": 2, "algorithm": 8, "certificate": "QUJD"}, "1 2 8 QUJD"),
    ("DNSKEY", {"flags": 257, "protocol": 3, "algorithm": 13, "public_key": "QUJD"}, "257 3 13 QUJD"),
    ("DS", {"key_tag": 31589, "algorithm": 13, "digest_type": 2, "digest": DIGEST}, f"31589 13 2 {DIGEST}"),
    ("HTTPS", {"priority": 1, "target": ".", "value": 'alpn="h2,h3" port="8443"'}, '1 . alpn="h2,h3" port="8443"'),
    ("LOC", PLACE, "37 46 46.500 N 122 23 35.000 W 0.29 100.00 0.00 0.00"),
    ("NAPTR", NAPTR, r'1 2 "U" "E2U+sip" "!^(.*)$!\\1!" .'),
    ("SMIMEA", ASSOCIATION, f"3 1 1 {DIGEST}"),
    ("SRV", {"priority": 7, "weight": 2, "port": 5060, "target": "sip.example.test"}, "2 5060 sip.example.test"),
    ("SSHFP", {"algorithm": 4, "type": 2, "fingerprint": DIGEST}, f"4 2 {DIGEST}"),
    ("SVCB", {"priority": 0, "target": "cdn.example.test.", "value": ""}, "0 cdn.example.test."),
    ("TLSA", ASSOCIATION, f"3 1 1 {DIGEST}"),
    ("URI", {"weight": 1, "target": "https://example.test/a b"}, '1 "https://example.test/a b"'),
]


def wire(record):
    return bytes(DnsRecord.objects.get(id=record["id"]).rdata)


@pytest.mark.parametrize(("rtype", "data", "content"), STRUCTURED)
def test_data_and_content_are_two_ways_to_write_one_record(zone, rtype, data, content):
    as_strings = {key: str(value) for key, value in data.items()}
    made = [
        zone.add("a", rtype, data=data, priority=7),
        zone.add("b", rtype, data=as_strings, priority="7"),
        zone.add("c", rtype, content, priority=7),
    ]
    assert [(record["data"], record["content"]) for record in made] == [(data, content)] * 3
    assert made[0].get("priority") == (7 if rtype in ("SRV", "URI") else None)


@pytest.mark.parametrize(("rtype", "data"), [case[:2] for case in STRUCTURED])
@pytest.mark.parametrize("junk", ["", "-1", "1e999", '" ; (', "a\\", "é" * 300, True, [], {"a": 1}, 2**70])
def test_junk_in_any_field_of_data_is_no_server_fault(zone, rtype, data, junk):
    for key in data:
        assert zone.post(key, rtype, data={**data, key: junk}, priority=1).status_code in (200, 400)


@pytest.mark.parametrize(
    ("rtype", "written", "content", "served"),
    [
        ("a", " 192.0.2.1 ", "192.0.2.1", "192.0.2.1"),
        ("AAAA", "2001:0DB8:0:0:0:0:0:1", "2001:db8::1", "2001:db8::1"),
        ("CNAME", "Bücher.Example.COM.", "xn--bcher-kva.example.com", "xn--bcher-kva.example.com."),
        ("CNAME", "@", "example.test", "example.test."),
        ("MX", "MAIL.example.test", "mail.example.test", "7 mail.example.test."),
        ("MX", "20 mail.example.test", "mail.example.test", "20 mail.example.test."),
        ("MX", ".", ".", "7 ."),
        ("PTR", "host.example.test", "host.example.test", "host.example.test."),
        ("SRV", "1\t2\t3\tSIP.example.test.", "2 3 sip.example.test", "1 2 3 sip.example.test."),
        ("HTTPS", "1 Bücher.test alpn=h2", '1 xn--bcher-kva.test. alpn="h2"', "1 xn--bcher-kva.test. alpn=h2"),
        ("OPENPGPKEY", "QUJD\nQUJD", "QUJDQUJD", "QUJDQUJD"),
        ("HINFO", "PC Linux", '"PC" "Linux"', "PC Linux"),
        ("TYPE65280", r"\# 4 C000 0279", r"\# 4 c0000279", r"\# 4 c0000279"),
        ("TYPE65280", r"\# 0", r"\# 0", r"\# 0"),
        ("TYPE1", r"\# 4 c0000201", "192.0.2.1", "192.0.2.1"),
        ("TYPE15", r"\# 5 0001 014100", "a", "1 a."),
        ("TYPE257", r"\# 4 00 0161 62", '0 a "b"', '0 a "b"'),
    ],
)
def test_content_is_normalized(zone, rtype, written, content, served):
    record = zone.add("a", rtype, written, priority=7)
    expected = dns.rdata.from_text("IN", rtype, served)
    assert (record["type"], record["content"]) == (dns.rdatatype.to_text(expected.rdtype), content)
    assert wire(record) == expected.to_wire()


@pytest.mark.parametrize(
    "rtype", ["SOA", "TYPE6", "TYPE39", "TYPE41", "TYPE46", "TYPE47", "ANY", "TYPE0", "AA", "TYPE65536"]
)
def test_types_that_are_not_zone_data_are_refused_under_any_name(zone, rtype):
    assert zone.refusal("a", rtype, r"\# 1 00")["source"]["pointer"] == "/type"


@pytest.mark.parametrize(
    ("name", "rtype", "content"),
    [
        ("@", "TYPE2", r"\# 3 016100"),
        ("@", "DS", f"1 13 2 {DIGEST}"),
        ("*", "NS", "ns.example.com"),
        ("a", "TYPE1", r"\# 3 010203"),
        ("a", "TYPE5", r"\# 2 c000"),
        ("a", "TYPE43", r"\# 4 00010dff"),
        ("a", "DS", "1 13 2 abcd"),
        ("a", "CAA", "0 issue ca.test; account=1"),
        ("a", "TXT", '"a" b "c"'),
        ("a", "TXT", r'"\256"'),
        ("a", "TXT", ""),
    ],
)
def test_malformed_or_misplaced_data_is_refused(zone, name, rtype, content):
    assert zone.refusal(name, rtype, content)["code"] == 1004


def test_one_part_of_a_record_can_be_changed_alone(zone):
    record = zone.add("_sip._tcp", "SRV", "1 2 3 sip.example.test")
    assert zone.patch(record, data={"port": 4})["content"] == "2 4 sip.example.test"
    record = zone.patch(record, priority=9)
    assert record["data"] == {"priority": 9, "weight": 2, "port": 4, "target": "sip.example.test"}
    record = zone.api.call("PUT", zone.at(record), {**record, "content": "5 6 other.example.test"})
    assert record["data"] == {"priority": 9, "weight": 5, "port": 6, "target": "other.example.test"}
    record = zone.api.call("PUT", zone.at(record), {**record, "data": {**record["data"], "priority": 8}})
    assert (record["priority"], record["content"]) == (8, "5 6 other.example.test")


@pytest.mark.parametrize(
    ("content", "strings"),
    [
        ("v=DMARC1; p=none", [b"v=DMARC1; p=none"]),
        ('"v=DMARC1\\; p=none"', [b"v=DMARC1; p=none"]),
        (' say "hi" C:\\x ', [b' say "hi" C:\\x ']),
        ('"a"  "b\\"\\000"', [b"a", b'b"\0']),
        ('""', [b""]),
        ('"', [b'"']),
        ("ü" * 200, [("ü" * 200).encode()[:255], ("ü" * 200).encode()[255:]]),
        (f'"{"x" * 256}" "y"', [b"x" * 255, b"x", b"y"]),
    ],
)
def test_txt_reads_back_as_it_was_written(zone, content, strings):
    record = zone.add("a", "TXT", content)
    assert record["content"] == content
    assert wire(record) == b"".join(bytes([len(string)]) + string for string in strings)
