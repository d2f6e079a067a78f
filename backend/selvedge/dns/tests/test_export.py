import json
import shutil
import subprocess

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from selvedge.dns.tests.test_import import CASES
from selvedge.dns.tests.test_types import STRUCTURED
from selvedge.dns.zonefile.notes import LineFault, Warnings
from selvedge.dns.zonefile.reader import read_zone_file

SYNTAX = ['"', "\\", ";", ",", ":", "(", " ", "\t", "\n", "$", "@", "é", "\xa0", "“", "\u2028", "a", "1"]
MARKS = ["cf_tags=", "selvedge={", "cf-proxied:true", ";selvedge: ", "\\#"]
texts = st.lists(st.sampled_from(SYNTAX + MARKS) | st.characters(codec="utf-8", min_codepoint=1), max_size=8).map(
    "".join
)
one_line = texts.map(lambda text: "".join(letter for letter in text if letter >= " " and letter != "\x7f"))
escaped = st.binary(min_size=1, max_size=6).map(lambda data: "".join(f"\\{byte:03d}" for byte in data))
names = st.sampled_from(["@", "www", "*", "*.a", "bücher", "4", "in", "_s._tcp"]) | escaped
addresses = st.builds(dict, type=st.just("A"), content=st.ip_addresses(v=4).map(str)) | st.builds(
    dict, type=st.just("AAAA"), content=st.ip_addresses(v=6).map(str)
)
proxy_settings = st.fixed_dictionaries({}, optional={"origin_port": st.integers(1, 65535), "ipv6_only": st.booleans()})
txt_contents = st.one_of(
    texts,
    texts.map(lambda text: text * 60),
    st.lists(escaped | texts.map(lambda text: text.replace("\\", "\\\\").replace('"', '\\"')), min_size=1).map(
        lambda strings: '"' + '"  "'.join(strings) + '"'
    ),
)
values = st.one_of(
    addresses,
    st.builds(lambda value, chosen: {**value, "proxied": True, "settings": chosen}, addresses, proxy_settings),
    st.builds(dict, type=st.sampled_from(["CNAME", "NS", "PTR", "MX"]), content=names),
    st.builds(dict, type=st.just("CNAME"), content=names, settings=st.just({"flatten_cname": True})),
    st.builds(dict, type=st.just("TXT"), content=txt_contents),
    st.builds(dict, type=st.just("CAA"), data=st.builds(dict, tag=st.just("issue"), value=texts)),
    st.sampled_from([{"type": rtype, "data": data} for rtype, data, _ in STRUCTURED]),
    st.builds(
        dict,
        type=st.sampled_from([1, 13, 17, 19, 22, 33, 35, 37, 42, 44, 48, 49, 61, 62, 64, 99, 108, 256, 257, 65280]).map(
            "TYPE{}".format
        ),
        content=st.lists(st.sampled_from(b'\0\0\0\1\1\2Aa ";\xff'), max_size=8).map(
            lambda data: f"\\# {len(data)} {bytes(data).hex()}"
        ),
    ),
)
records = st.builds(
    lambda value, **fields: {**value, **fields},
    values,
    name=names,
    priority=st.integers(0, 65535),
    ttl=st.sampled_from([1, 30, 604_800]),
    comment=one_line,
    tags=st.lists(st.just("plain") | one_line.map("note:{}".format), max_size=3),
)


@settings(max_examples=settings().max_examples // 2, suppress_health_check=list(HealthCheck))
@given(st.lists(records, min_size=3, max_size=6))
def test_an_export_imports_back_unchanged(zone, posts):
    zone.clear()
    for record in posts:
        assert zone.api.send("POST", zone.path, record).status_code in (200, 400)
    state, export = zone.state(), zone.export()
    zone.clear()
    zone.load(export)
    assert zone.state() == state


@given(st.sampled_from(sorted(CASES.glob("*/*.zone"))), st.lists(st.tuples(st.integers(0), texts), max_size=4))
def test_a_damaged_file_is_read_or_refused_by_a_line_that_it_has(case, insertions):
    data = case.read_bytes()
    for place, text in insertions:
        place %= len(data)
        data = data[:place] + text.encode() + data[place + 1 :]
    try:
        lines = [record.line for record in read_zone_file(data, "example.test", Warnings())]
    except LineFault as fault:
        lines = [fault.line]
    assert all(1 <= line <= data.count(b"\n") + data.count(b"\r") + 1 for line in lines)


def test_an_edited_export_is_taken_at_its_word(zone):
    zone.add("a", "TXT", '"old\\;"')
    export = zone.export().replace(b'"old;"', b'"new"')
    zone.clear()
    zone.load(export)
    assert zone.lines() == ['a 1 TXT "new"']


def test_knot_loads_an_export(zone, tmp_path):
    for rtype, data, _ in STRUCTURED:
        zone.add(rtype, rtype, data=data, priority=1, comment='ü ( " \\', tags=["a:b, c"])
    zone.load('DS NS ns.example.com.\n@ CNAME example.com.\n@ MX 0 .\na\\032b:c TXT "\\000ü"\nw WKS 192.0.2.1 6 25\n')
    (tmp_path / "example.test.zone").write_bytes(zone.export())
    folder = json.dumps(str(tmp_path))
    (tmp_path / "knot.conf").write_text(
        f"database:\n  storage: {folder}\nzone:\n  - domain: example.test\n    storage: {folder}\n"
    )
    knotc = shutil.which("knotc") or "/usr/sbin/knotc"
    check = subprocess.run([knotc, "-c", tmp_path / "knot.conf", "zone-check"], capture_output=True, text=True)
    assert (check.returncode, check.stdout + check.stderr) == (0, "")
