"""The parsers that are written in Python. Each gets any bytes, and may raise only what it names as its refusal."""

import io
import json
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from uuid import UUID

import dns.rdata
from cryptography.hazmat.primitives.asymmetric import ed25519
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from google.protobuf.message import DecodeError

from selvedge.api.errors import Invalid
from selvedge.api.parsers import JsonParser
from selvedge.balancing.statuses import read_statuses
from selvedge.caching.reading import read_subjects
from selvedge.contract import analytics_pb2, balancing_pb2, events_pb2, packet_report_pb2
from selvedge.dns import names
from selvedge.dns.faults import RecordFault
from selvedge.dns.values.api import from_content
from selvedge.dns.values.types import storable_type
from selvedge.dns.zonefile.notes import LineFault, Warnings
from selvedge.dns.zonefile.reader import read_zone_file
from selvedge.firewall.events import texts
from selvedge.fleet.roster import read_probe_address
from selvedge.marketplace.actions.first_party import FOLDER as FIRST_PARTY_APPS
from selvedge.marketplace.effects.literals import BadTemplate, BadValue, fill_expression
from selvedge.marketplace.installs.pages import BadPattern, check_pattern
from selvedge.marketplace.options.markup import clean_rich_text
from selvedge.marketplace.packages.documents import decode, read_document
from selvedge.marketplace.packages.images import image_type
from selvedge.marketplace.packages.listing import read_listing
from selvedge.marketplace.packages.manifest import read_manifest
from selvedge.marketplace.packages.reading import read_package
from selvedge.marketplace.preview.rewriting import rewrite_page
from selvedge.rules.addresses import read_range
from selvedge.rules.language import ExpressionError, NamedList, compile_expression
from selvedge.rules.list_items import read_items
from selvedge.rules.spelling import normal_path
from selvedge.spectrum.ports import DirectOrigin, Ports
from selvedge.tls.pasted import read_paste
from selvedge.zones.names import clean_zone_name
from selvedge_deploy.backups import archive
from selvedge_deploy.configuration.files import ZoneFile
from selvedge_deploy.errors import StackError
from selvedge_deploy.install.layout import read_settings
from selvedge_deploy.pki import Authority
from selvedge_workers.collect import health, packets
from selvedge_workers.collect.reading import read_batch
from selvedge_workers.managed.compiler import compile_set
from selvedge_workers.managed.errors import SourceError
from selvedge_workers.managed.sources import Source

ZONE = "shop.test"
REPOSITORY = Path(__file__).parents[2]


@dataclass(frozen=True)
class Parser:
    read: Callable[[bytes], object]
    # Sound inputs, which it must not refuse.
    seeds: list[bytes]
    refusals: tuple[type[Exception], ...]

    def try_on(self, data):
        with suppress(*self.refusals):
            self.read(data)


PARSERS = {}


def parser(*seeds, refuses=()):
    def register(read):
        encoded = [seed.encode() if isinstance(seed, str) else seed for seed in seeds]
        PARSERS[read.__name__] = Parser(read, encoded, refuses)
        return read

    return register


def text_of(data):
    """Such as the API lets through."""
    return data.decode(errors="replace").replace("\0", "")


def in_a_file(data, read):
    with tempfile.NamedTemporaryFile(suffix=".conf") as file:
        file.write(data)
        file.flush()
        return read(Path(file.name))


def of_first_party_apps(name):
    return [path.read_bytes() for path in sorted(FIRST_PARTY_APPS.glob(f"*/{name}"))]


def zipped(files, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", compression) as writing:
        for name, content in files.items():
            writing.writestr(zipfile.ZipInfo(name), content, compression)
    return packed.getvalue()


@parser('{"a": [1, 2.5e3, null, {"b": "\\u00e9"}]}', refuses=(Invalid,))
def json_body(data):
    document = JsonParser().parse(io.BytesIO(data))
    json.dumps(document, allow_nan=False, ensure_ascii=False).encode()


# DNS

RECORDS = (
    "A 192.0.2.1",
    "AAAA 2001:db8::1",
    "CNAME host.shop.test.",
    'TXT "one \\"two\\"" "\\200"',
    'CAA 0 issue "ca.test"',
    'HTTPS 1 . alpn="h2,h3" ipv4hint=192.0.2.1',
    "LOC 52 22 23.000 N 4 53 32.000 E -2.00m 1m 10000m 10m",
    'NAPTR 100 10 "U" "E2U+sip" "!^.*$!sip:a@shop.test!" .',
    "SSHFP 4 2 " + "ab" * 32,
    "TLSA 3 1 1 " + "ab" * 32,
)


@parser(
    "$ORIGIN shop.test.\n$TTL 1h\n@ IN SOA ns host ( 1 2h 3m 4w\n 5 ) ; note\n@ 60 MX 10 mail\n  TYPE1 \\# 4 c0000201\n"
    "_a._tcp SRV 1 2 3 www\n$GENERATE 1-3 h${0,2,d} A 192.0.2.$\nw A 192.0.2.1 ; cf_tags=cf-proxied:true\n",
    *(f"name 300 IN {record}\n" for record in RECORDS),
    "name A 192.0.2.1\r\n".encode("utf-16"),
    refuses=(LineFault,),
)
def zone_file(data):
    read_zone_file(data, ZONE, Warnings())


@parser(*RECORDS, "MX mail.shop.test", "SRV 2 3 www.shop.test", refuses=(RecordFault,))
def record_content(data):
    rtype, _, content = text_of(data).partition(" ")
    value = from_content(storable_type(rtype), content, 10, ZONE)
    dns.rdata.from_wire("IN", value.type, value.rdata, 0, len(value.rdata))


@parser("www", "*.bücher.shop.test.", "a\\046b.\\255", refuses=(RecordFault,))
def record_name(data):
    name = names.resolve(text_of(data), ZONE)
    assert names.resolve(names.to_zone_file(name), ZONE) == name
    assert len(names.to_wire(name)) <= 255
    names.owner_from_api(text_of(data), ZONE)


@parser("Bücher.test.", "xn--bcher-kva.test", refuses=(Invalid,))
def zone_name(data):
    name = clean_zone_name(text_of(data))
    assert name.isascii()


# Rules


@parser(
    'http.host eq "a" and not (ip.src in {192.0.2.0/24 2001:db8::1..2001:db8::9} or ip.src in $office)',
    'any(lower(http.request.headers["a"][*])[*] contains "\\x41") xor http.request.uri.path matches r#"^/a"#',
    'len(concat(http.host, "a")) >= 0x10 && http.request.uri wildcard "/*" || substring(http.host, -1) != ""',
    refuses=(ExpressionError,),
)
def expression(data):
    compile_expression(text_of(data), find_list=lambda _: NamedList(UUID(int=1), "ip"))


@parser(
    '[{"ip": "192.0.2.0/24", "comment": "a"}]',
    '[{"asn": "AS64500"}]',
    '[{"hostname": {"url_hostname": "*.shop.test"}}]',
    '[{"redirect": {"source_url": "shop.test/a", "target_url": "https://shop.test/b?c", "status_code": 302}}]',
    refuses=(Invalid,),
)
def list_items(data):
    kind = next((kind for kind in ("redirect", "hostname", "asn") if kind.encode() in data), "ip")
    list(read_items(kind, JsonParser().parse(io.BytesIO(data))))


@parser("192.0.2.0/24", " 2001:db8::/32", refuses=(ValueError,))
def address_range(data):
    found = read_range(text_of(data))
    assert read_range(str(found)) == found


@parser("/a/b/%7e%2F//é", refuses=(ValueError,))
def url_path(data):
    normal = normal_path(f"/{text_of(data)}")
    assert normal_path(normal) == normal


@parser("files https://shop.test/a?b", "prefixes shop.test/a", "hosts www.shop.test", "tags news", refuses=(Invalid,))
def purge(data):
    field, _, item = text_of(data).partition(" ")
    read_subjects({field if field in ("prefixes", "hosts", "tags") else "files": [item]}, ZONE)


@parser(
    *(
        path.read_bytes()[:2000].rpartition(b"\n\n")[0]
        for path in sorted(REPOSITORY.glob("workers/*/managed/rules/*.conf"))
    ),
    'SecRule ARGS|!ARGS:a|REQUEST_HEADERS:/^x/ "@rx a+" "id:1,phase:2,block,t:lowercase,msg:\'a\',chain"\n'
    '  SecRule &ARGS "@gt 1" "setvar:tx.a=+1"\nSecMarker END\nSecRuleRemoveById 2-3\n',
    refuses=(SourceError,),
)
def seclang(data):
    in_a_file(data, lambda path: compile_set(UUID(int=1), Source([path])))


# Ports, statuses and keys


@parser("200,3xx,401-403", refuses=(ValueError,))
def statuses(data):
    assert all(first <= last for first, last in read_statuses(text_of(data)))


@parser("22", "1000-2000", refuses=(ValueError,))
def ports(data):
    found = Ports.read(text_of(data))
    assert Ports.read(str(found)) == found


@parser("tcp://192.0.2.1:22", "udp://[2001:db8::1]:53-54", refuses=(ValueError,))
def spectrum_origin(data):
    found = DirectOrigin.read(text_of(data))
    assert DirectOrigin.read(str(found)) == found


@parser("192.0.2.1:80", "[2001:db8::1]:80", refuses=(Invalid,))
def probe_address(data):
    read_probe_address(text_of(data))


def sample_paste():
    with tempfile.TemporaryDirectory() as folder:
        identity = Authority(Path(folder) / "pki").issue_edge("edge-1")
        return identity.certificate.read_bytes() + identity.key.read_bytes()


@parser(
    sample_paste(),
    ed25519.Ed25519PrivateKey.from_private_bytes(bytes(32)).private_bytes(
        Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()
    ),
    refuses=(Invalid,),
)
def pasted_pem(data):
    read_paste(text_of(data), "/certificate")


# Apps

SMALL_APP = {"install.json": '{"resources": {"body": [{"type": "script", "src": "a.js"}]}}', "a.js": "let a"}
LISTED = {"name": "An app", "version": "1.0.0"}


@parser(zipped(SMALL_APP), zipped(SMALL_APP, zipfile.ZIP_DEFLATED), refuses=(Invalid,))
def app_package(data):
    read_package(data, LISTED)


@parser(*of_first_party_apps("install.json"), refuses=(Invalid,))
def app_manifest(data):
    read_manifest(decode("install.json", data))


@parser(*of_first_party_apps("selvedge.json"), refuses=(Invalid,))
def app_listing(data):
    read_listing(read_document("selvedge.json", decode("selvedge.json", data)), {})


@parser(*of_first_party_apps("icon.svg"), refuses=(Invalid,))
def app_image(data):
    image_type("icon.svg", data)


@parser("ip.src in {{{options.a}}} or http.host eq {{options.b}}", refuses=(BadTemplate, BadValue))
def app_rule_template(data):
    fill_expression(text_of(data), lambda _: "192.0.2.1")


@parser("^https?://shop\\.test/(a|b)[0-9]{1,3}$", refuses=(BadPattern,))
def app_page_pattern(data):
    check_pattern(text_of(data))


@parser('<p>A <a href="https://shop.test/" onclick="a()">link</a><script>b()</script></p>', refuses=(ValueError,))
def rich_text(data):
    assert "<script" not in clean_rich_text(text_of(data)).lower().replace('="<script', "")


@parser('<!doctype html><html><head><meta charset="utf-8"><link href="//shop.test/a" integrity="b"></head>')
def preview_page(data):
    page, _ = rewrite_page(data, "text/html", host=ZONE, origin="http://preview.localhost", tags=b"<the-tags>")
    assert b"<the-tags>" in page


# What edges report

ID = bytes(range(16))


def sample_records():
    owner = {"zone_id": ID, "organization_id": ID}
    visit = events_pb2.Visit(microseconds=1 << 50, ray=b"12345678", client_address=bytes(4), host=b"a", target=b"/?b")
    verdict = events_pb2.Verdict(source=3, action=1, rule_id=ID, matches=[events_pb2.Match(field=b"a", text=b"b")])
    return events_pb2.Records(
        tallies=[events_pb2.Tally(**owner, minute=29_000_000, source=3, action=1, rule_id=ID, hits=1)],
        events=[events_pb2.Event(**owner, visit=visit, verdict=verdict)],
        samples=[events_pb2.Sample(**owner, visit=visit)],
        usages=[analytics_pb2.Usage(**owner, minute=29_000_000, requests=1)],
        tops=[analytics_pb2.Tops(zone_id=ID, minute=29_000_000)],
        lines=[analytics_pb2.RequestLine(zone_id=ID)],
    )


@parser(sample_records().SerializeToString())
def edge_records(data):
    read_batch("edge-1", [data])
    assert texts.to_bytes(texts.to_text(data)) == data


@parser(
    balancing_pb2.HealthReport(pools=[{"id": ID, "origins": [{"id": ID, "state": 1}]}]).SerializeToString(),
    refuses=(DecodeError,),
)
def edge_health(data):
    health.read_report(balancing_pb2.HealthReport.FromString(data), {})


@parser(
    packet_report_pb2.PacketReport(run=ID, interfaces=[{"name": "eth0"}], drops=[{"packets": 1}]).SerializeToString(),
    refuses=(DecodeError,),
)
def edge_packets(data):
    report = packet_report_pb2.PacketReport.FromString(data)
    packets.read_report(report, packets.read_report(report, None))


# The operator's files


@parser((REPOSITORY / "deploy/selvedge_deploy/tests/zone_file.yaml").read_bytes(), refuses=(StackError,))
def zone_yaml(data):
    in_a_file(data, ZoneFile)


@parser("# A note\nNAME='a value'\r\nOTHER=b\n", refuses=(StackError,))
def settings_file(data):
    in_a_file(data, read_settings)


def sample_backup():
    manifest = archive.Manifest(archive.FORMAT, "0.1.0", "2026-01-01", ZONE, "", True, 1, ["edge-1"], [], [])
    parts = {archive.MANIFEST: manifest, archive.KEYS: archive.Keys(["a key"], {})}
    return zipped({archive.DUMP: "rows"} | {name: json.dumps(asdict(part)) for name, part in parts.items()})


def open_backup(path):
    with archive.reading(path) as opened:
        return opened.manifest


@parser(sample_backup(), refuses=(StackError,))
def backup(data):
    in_a_file(data, open_backup)
