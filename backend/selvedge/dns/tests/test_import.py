import codecs
import gzip
from pathlib import Path

import dns.rdata
import pytest

from selvedge.changes.models import Change
from selvedge.dns import limits
from selvedge.dns.models import DnsRecord
from selvedge.dns.tests.support import DIGEST

CASES = Path(__file__).parent / "zones"
SOA = "SOA ns.example.com. dns.example.com. 1 2 3 4 900"
SIGNATURE = "RRSIG A 13 2 300 20300101000000 20200101000000 1 example.test. QUJD"


def stem(path):
    return path.stem


@pytest.mark.parametrize("case", sorted(CASES.glob("accepted/*.zone")), ids=stem)
def test_files_as_hosts_write_them_are_read_and_exported(zone, case):
    zone.load(case.read_bytes())
    rows = [line.split(maxsplit=3) for line in case.with_suffix(".expected").read_text().splitlines()]
    expected = [
        (name, int(ttl), rtype, dns.rdata.from_text("IN", rtype, text).to_wire()) for name, ttl, rtype, text in rows
    ]
    assert sorted((f"{r.name}.", r.ttl, r.type, bytes(r.rdata)) for r in DnsRecord.objects.all()) == sorted(expected)
    state, export = zone.state(), zone.export()
    zone.clear()
    zone.load(export)
    assert zone.state() == state


@pytest.mark.parametrize("case", sorted(CASES.glob("refused/*.zone")), ids=stem)
def test_a_refused_file_names_its_line_and_adds_nothing(zone, case):
    place = case.with_suffix(".expected").read_text().partition(":")[0]
    assert zone.upload(case.read_bytes()).json()["errors"][0]["message"].startswith(f"{place}: ")
    assert zone.listed() == []


TWO_LINES = 'a A 192.0.2.1\nb TXT "Köln"\n'


@pytest.mark.parametrize(
    "data",
    [
        TWO_LINES.replace("\n", "\r").encode(),
        TWO_LINES.replace("\n", "\r\r\n").encode(),
        TWO_LINES.replace(" ", "\xa0").encode(),
        TWO_LINES.replace("\n", "\n\ufeff").replace(".1", ".1\u200b").encode(),
        TWO_LINES.replace('"Köln"', "“Köln”").encode("cp1252"),
        ("    " + TWO_LINES.replace("\n", "\n    ")).encode(),
        TWO_LINES.encode() + b"\x1a",
        TWO_LINES.encode("latin-1"),
        TWO_LINES.encode("utf-16-le"),
        TWO_LINES.encode("utf-16-be"),
        codecs.BOM_UTF16_BE + TWO_LINES.encode("utf-16-be"),
        TWO_LINES.encode("utf-32"),
    ],
)
def test_how_a_file_was_saved_does_not_matter(zone, data):
    zone.load(data)
    assert zone.lines() == ["a 300 A 192.0.2.1", 'b 300 TXT "Köln"']


# Each case gives the file, its records, and a word from the warning for each line that has one.
DIALECTS = {
    "cli53 aliases": (
        "@ 60 AWS ALIAS A lb.example.com. Z1 false\n@ 60 AWS ALIAS AAAA lb.example.com. Z1 false\n"
        '@ 60 TXT "kept"\nwww 60 AWS ALIAS A app $self false',
        ["@ 60 CNAME lb.example.com", '@ 60 TXT "kept"', "www 60 CNAME app.example.test"],
        {1: "alias", 4: "alias"},
    ),
    "other hosts' aliases": (
        "a ALIAS x.example.com.\nb IN ANAME x.example.com.\nc A ALIAS x.example.com.",
        [f"{name} 300 CNAME x.example.com" for name in "abc"],
        {1: "alias", 2: "alias", 3: "alias"},
    ),
    "Route 53 routing": ('a 60 A 192.0.2.1 ; AWS routing="WEIGHTED" weight=1', ["a 60 A 192.0.2.1"], {1: "routing"}),
    "lines without DNS data": (
        "@ 600 IN A Parked\n@ 0 WINS L2 C900 (\n 192.0.2.9 )\n A 192.0.2.1\nb A WebsiteBuilder Site\nc URL http://x/",
        ["@ 0 A 192.0.2.1"],
        {1: "Parked", 2: "WINS", 5: "WebsiteBuilder", 6: "URL"},
    ),
    "a transfer of a signed zone": (
        f"\n; <<>> DiG <<>> axfr\n@ 60 IN {SOA}\n@ 60 IN DNSKEY 257 3 13 QUJD\n@ 60 IN A 192.0.2.1\n"
        f"@ 60 IN {SIGNATURE}\n@ 60 IN NSEC a A\n@ 60 IN {SOA}\n"
        "key. 0 ANY TSIG hmac-sha256. 1 300 3 QUJD 1 NOERROR 0\n;; XFR size: 6",
        ["@ 60 A 192.0.2.1"],
        {4: "DNSKEY", 6: "RRSIG", 7: "NSEC", 9: "transfer"},
    ),
    "a secondary's dump": (
        f"$ORIGIN .\n$TTL 60\nexample.test IN {SOA}\n\t\tMX 1 mail.example.test.\n$ORIGIN example.test.\n"
        "$ORIGIN lab\nhost A 192.0.2.1",
        ["@ 60 MX mail.example.test", "host.lab 60 A 192.0.2.1"],
        {},
    ),
    "an old Cloudflare export": (
        f"$ORIGIN .\n@ 3600 IN {SOA}\nexample.test. 1 IN NS REPLACE&ME$WITH^YOUR@NAMESERVER.\n"
        "a.example.test. 300 IN A 192.0.2.1",
        ["a 300 A 192.0.2.1"],
        {},
    ),
    "names outside the zone": ("ns.example.com. A 192.0.2.9\na A 192.0.2.1", ["a 300 A 192.0.2.1"], {1: "not in"}),
    "forgotten dots": (
        "$ORIGIN example.test\na.example.test A 192.0.2.1\nb CNAME example.com",
        ["a.example.test 300 A 192.0.2.1", "b 300 CNAME example.com.example.test"],
        {1: "final dot", 2: "final dot", 3: "final dot"},
    ),
    "unquoted text": (
        'a TXT v=spf1 -all\nb TXT v=DMARC1; p=none\nc TXT "one""two"\n# a note',
        ['a 300 TXT "v=spf1" "-all"', 'b 300 TXT "v=DMARC1"', 'c 300 TXT "one" "two"'],
        {1: "separate strings", 2: "semicolon", 4: "comment"},
    ),
    "no name on the first line": (" IN A 192.0.2.1\n IN TXT x", ["@ 300 A 192.0.2.1", '@ 300 TXT "x"'], {}),
    "a lost indent": (
        "a A 192.0.2.1\nIN A 192.0.2.2\n60 IN A 192.0.2.3",
        ["60 300 A 192.0.2.3", "a 300 A 192.0.2.1", "in 300 A 192.0.2.2"],
        {2: "Indent", 3: "Indent"},
    ),
    "TTLs": (
        f"@ 60 {SOA}\na A 192.0.2.1\nb 5 A 192.0.2.1\nc A 192.0.2.1\nc 2w A 192.0.2.2\nd Auto A 192.0.2.1",
        ["a 60 A 192.0.2.1", "b 5 A 192.0.2.1", "c 5 A 192.0.2.1", "c 604800 A 192.0.2.2", "d 1 A 192.0.2.1"],
        {5: "TTL"},
    ),
    "$GENERATE": (
        '$GENERATE 26-26 ${0,4,n}${1,2,X}.$$ MX "1 mx${-25}"\n$generate 1-1 t TXT \\$$',
        [r"a.1.1b.\$ 300 MX mx1.example.test", 't 300 TXT "$1"'],
        {},
    ),
    "glue before its NS record": (
        f"lab NS ns.example.com.\nlab A 192.0.2.1\nlab NS lab\nlab DS 1 ECDSAP256SHA256 2 {DIGEST}\nx.lab TXT x",
        [
            "lab 300 A 192.0.2.1",
            f"lab 300 DS 1 13 2 {DIGEST}",
            "lab 300 NS lab.example.test",
            "lab 300 NS ns.example.com",
            'x.lab 300 TXT "x"',
        ],
        {5: "not served"},
    ),
    "a token that hides a wildcard": (
        "* A 192.0.2.1\n_dmarc TXT x\n_acme-challenge.shop TXT x",
        ["* 300 A 192.0.2.1", '_acme-challenge.shop 300 TXT "x"', '_dmarc 300 TXT "x"'],
        {3: "stops *.example.test"},
    ),
}


@pytest.mark.parametrize(("text", "records", "warnings"), DIALECTS.values(), ids=DIALECTS)
def test_dialects_are_read_with_warnings(zone, text, records, warnings):
    given = zone.load(text)["warnings"]
    assert zone.lines() == records
    assert {warning["line"] for warning in given} == set(warnings), given
    assert all(warnings[warning["line"]] in warning["message"] for warning in given), given


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('b TXT "open', "quote is opened"),
        ("b TXT x )", "never opened"),
        ("b TXT x \\", "backslash"),
        ("b A", "no content"),
        ("b A 192.0.2.1 192.0.2.2", "not a valid IPv4"),
        ("b MX mail", "priority and target"),
        ("b CNAME https://example.com/", "not a URL"),
        ("b 3x A 192.0.2.1", "'3x' is not a TTL or a record type"),
        ("b CH TXT x", "class IN"),
        ("  b A 192.0.2.1", "remove the space"),
        ("MX 10 mail", "Indent it"),
        ("b,A,192.0.2.1", "spaces or tabs"),
        ("b DNAME example.com.", "DNAME"),
        (f"b {SOA}", "starts the zone b.example.test"),
        ("a AWS ALIAS A lb.example.com. Z1 false", "would have to become a CNAME"),
        ("b AWS ALIAS MX a $self false", "alias for addresses"),
        ("b TXT x ; cf_tags=cf-proxied:true", "can be proxied"),
        ("b A 192.0.2.1 ; cf_tags=cf-proxied:maybe", "true or false"),
        ('b A 192.0.2.1 ; selvedge={"settings":1}', "cannot be read"),
        ("b A 192.0.2.1\0", "control character"),
        ("$TTL soon", "$TTL takes a time"),
        ("$DATE 1", "is not $ORIGIN"),
        ("$GENERATE 0-4000000000 h$ A 192.0.2.1", "at most 200,000"),
        ("$GENERATE 5-1 h$ A 192.0.2.1", "not a range"),
        ("$GENERATE 1-2 h${0,999999} A 192.0.2.1", "offset,width,base"),
        ("$GENERATE 250-260 h$ A 192.0.2.$", "192.0.2.256"),
    ],
)
def test_a_refusal_names_the_line_and_the_cause(zone, text, cause):
    message = zone.upload(f"a TXT first\n{text}\nz TXT last").json()["errors"][0]["message"]
    assert message.startswith("line 2: ")
    assert cause in message
    assert zone.listed() == []


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (f"$ORIGIN other.test.\n@ {SOA}\na A 192.0.2.1", "another zone"),
        (b"", "empty"),
        ("; <<>> DiG <<>> axfr\n; Transfer failed.\n", "only comments"),
        (gzip.compress(b"a A 192.0.2.1", mtime=0), "gzip"),
        ("a A 192.0.2.1".encode("utf-16")[:-1], "cut short"),
    ],
)
def test_a_wrong_file_is_told_for_what_it_is(zone, data, cause):
    assert cause in zone.upload(data).json()["errors"][0]["message"]


def test_an_oversized_file_is_refused(zone, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10)
    assert zone.upload("a A 192.0.2.1").status_code == 413


def test_records_already_present_are_skipped(zone):
    kept = zone.add("a", "A", "192.0.2.1", comment="mine")
    result = zone.load("a 60 A 192.0.2.1\nb A 192.0.2.2")
    assert (result["recs_added"], result["total_records_parsed"], result["warnings"][0]["line"]) == (1, 2, 1)
    assert zone.listed() == [kept, *result["records"]]


def test_a_clash_with_the_zone_refuses_the_file(zone):
    zone.add("a", "CNAME", "example.com")
    assert zone.upload("b A 192.0.2.1\na A 192.0.2.1").json()["errors"][0]["message"].startswith("line 2: ")
    assert len(zone.listed()) == 1


def test_a_preview_answers_as_the_import_would_and_saves_nothing(zone):
    changes = Change.objects.count()
    response = zone.upload("$GENERATE 1-600 h$ CNAME example.com", query="?dry_run=true")
    result = response.json()["result"]
    assert (result["recs_added"], len(result["records"]), len(result["warnings"])) == (600, 500, 51)
    assert result["warnings"][-1]["message"].endswith("The same goes for 549 more.")
    assert (zone.listed(), Change.objects.count(), response.get("Selvedge-Change")) == ([], changes, None)


def test_the_file_may_be_a_plain_field(zone):
    zone.api.client.post(f"/client/v4{zone.path}/import", {"file": TWO_LINES})
    assert zone.lines() == ["a 300 A 192.0.2.1", 'b 300 TXT "Köln"']


def test_proxying_an_import_spares_what_the_proxy_would_break(zone):
    text = (
        "@ A 192.0.2.1\nwww CNAME @\n@ MX 1 mail\nmail A 192.0.2.2\ns._domainkey CNAME k.example.com.\n"
        "lab NS ns.lab\nns.lab A 192.0.2.3\nvpn A 192.0.2.4 ; cf_tags=cf-proxied:false"
    )
    zone.load(text, proxied="true")
    assert [record["name"] for record in zone.listed(proxied="true")] == ["example.test", "www.example.test"]


def test_cloudflares_comments_and_tags_are_kept(zone):
    zone.load('a CNAME example.com. ; the shop cf_tags=old,site:"rack 2, left",cf-flatten-cname,cf-proxied:false')
    [record] = zone.listed()
    assert (record["comment"], record["tags"]) == ("the shop", ["old", "site:rack 2, left"])
    assert record["settings"] == {"flatten_cname": True}
