"""What the edge signs itself, and the proofs around it, as Unbound and delv judge them."""

import os
import signal
import socket
from pathlib import Path

import dns.dnssec
import dns.flags
import dns.message
import dns.query
import dns.rcode
import dns.rrset
import pytest
from dns.rdatatype import CNAME, NSEC3, RRSIG, TXT

from selvedge.contract import edge_pb2 as pb
from tests.edge.harness import Edge
from tests.edge.scopes import name_entry, platform, proxied, record_set, wire, zone
from tests.edge.signed_scopes import SIGNING_KEY, SignedZone
from tests.edge.tls_scopes import SEALING_KEY, send_keyring
from tests.support.conformance import IS_THOROUGH
from tests.support.validators import delv, unbound
from tests.support.waiting import PATIENCE_SECONDS, wait_for

APEX = "shop.test"
V4, V6 = ["203.0.113.9", "203.0.113.1"], ["2001:db8::1"]  # Not in canonical order.
RECORDS = f"""
    @ MX 10 MAIL.Example.
    host A 192.0.2.1
    alias CNAME WWW
    hop CNAME x.links
    *.links CNAME y.apps
    lost CNAME nothing
    leaf.branch TXT leaf
    big TXT {" ".join(["x" * 250] * 3)}
    secure NS ns.far.example.
    secure DS 1 13 2 {"ab" * 32}
    plain NS ns.far.example.
    _acme-challenge.host TXT own
    _acme-challenge.host TXT both
    _acme-challenge.alias CNAME host
    _acme-challenge.www CNAME host
"""
# The name, the type, the rcode, and the values of that type.
CASES = [
    ("@", "MX", "NOERROR", ["10 MAIL.Example."]),
    ("WwW", "A", "NOERROR", V4),
    ("www", "AAAA", "NOERROR", V6),
    ("www", "TXT", "NOERROR", []),
    ("four", "AAAA", "NOERROR", []),
    ("@", "A", "NOERROR", V4),
    ("alias", "A", "NOERROR", V4),
    ("hop", "AAAA", "NOERROR", V6),
    ("hop", "MX", "NOERROR", []),
    ("x.y.apps", "A", "NOERROR", V4),
    ("*.apps", "A", "NOERROR", V4),
    ("x.apps", "MX", "NOERROR", []),
    ("x.*.apps", "A", "NXDOMAIN", []),
    ("lost", "A", "NXDOMAIN", []),
    ("branch", "A", "NOERROR", []),
    ("unresolved", "MX", "NOERROR", []),
    ("plain", "DS", "NOERROR", []),
    ("secure", "DS", "NOERROR", [f"1 13 2 {'ab' * 32}"]),
    ("_acme-challenge.host", "TXT", "NOERROR", ['"own"', '"both"', '"token"']),
    ("_acme-challenge.alias", "TXT", "NOERROR", ['"both"', '"token"']),  # Unbound asks for A first.
    ("_acme-challenge.alias", "CNAME", "NOERROR", []),
    ("_acme-challenge.links", "TXT", "NOERROR", ['"both"', '"token"']),  # In place of a wildcard's CNAME.
    ("x._acme-challenge.links", "A", "NXDOMAIN", []),
    ("_acme-challenge.apps", "A", "NOERROR", V4),
    ("_acme-challenge.www", "TXT", "NOERROR", []),  # Without values, so the CNAME counts.
    ("_acme-challenge.x.apps", "TXT", "NOERROR", ['"both"', '"token"']),
    ("_acme-challenge.x.apps", "A", "NOERROR", V4),  # It ends no wildcard.
    ("_acme-challenge.new", "A", "NOERROR", []),
    ("new", "A", "NOERROR", []),
    ("x.new", "A", "NXDOMAIN", []),
    ("_acme-challenge.new", "TXT", "NOERROR", ['"both"', '"token"']),
    ("_acme-challenge", "MX", "NXDOMAIN", []),  # The chain lacks it, and has the last word.
]


def full(name):
    return APEX if name == "@" else f"{name}.{APEX}"


def challenge(name, values=("token", "both")):
    key = bytes([pb.DNS_CHALLENGE]) + wire(f"_acme-challenge.{full(name)}")
    return {key: pb.DnsChallenge(values=values).SerializeToString()}


def sign_shop():
    entries = proxied(full("www")) | proxied(full("*.apps")) | challenge("www", [])
    entries |= name_entry(APEX, record_set("MX", "10 MAIL.Example."), addresses=pb.Name.EDGES)
    entries |= name_entry(full("four"), addresses=pb.Name.EDGES_IPV4_ONLY)
    entries |= name_entry(full("unresolved"), addresses=pb.Name.UNRESOLVED)
    for name in ("@", "host", "alias", "links", "x.apps", "new"):
        entries |= challenge(name)
    chained = tuple(f"_acme-challenge.{name}" for name in ("alias", "links", "new"))
    return SignedZone(zone(APEX, RECORDS, entries), chained=chained)


@pytest.fixture
def shop(edge):
    signed = sign_shop()
    send_keyring(edge)
    edge.push(platform([*V4, *V6, V4[0]]), signed.scope)
    return signed


def values(reply, kind):
    return sorted(str(record) for records in reply.answer if records.rdtype.name == kind for record in records)


def signature(edge, name, kind="A", **options):
    (only,) = values(edge.ask(full(name), kind, want_dnssec=True, **options), "RRSIG")
    return only


def test_unbound_finds_every_kind_of_answer_secure(edge, shop, tmp_path):
    with unbound(tmp_path / "unbound", edge.dns, shop.anchor) as resolver:
        for name, kind, rcode, expected in CASES:
            reply = resolver.secure(full(name), kind)
            assert (dns.rcode.to_text(reply.rcode()), values(reply, kind)) == (rcode, sorted(expected)), (name, kind)
        for name in ("@", "host", "www", "z.apps", "branch", "_acme-challenge.new"):
            resolver.secure(full(name), "ANY")
        assert resolver.judge(full("unresolved")) == "failed"


def test_delv_validates_them_too(edge, shop, tmp_path):
    cases = CASES if IS_THOROUGH else CASES[::3]
    # Unbound asks for A first, and would stop at the NXDOMAIN that the last one has for it.
    for name, kind, *_ in [*cases, ("_acme-challenge", "TXT")]:
        said = delv(tmp_path, edge.dns, APEX, shop.ds, full(name), kind)
        assert "fully validated" in said, said
        assert "failed" not in said.replace("resolution failed: ncache", ""), said
    assert '"token"' in said


def test_both_notice_a_forged_answer_and_a_missing_proof(edge, shop, tmp_path):
    (key,) = name_entry(full("host"))
    forged = pb.Name.FromString(shop.scope.entries[key])
    forged.sets[0].rdata[0] = bytes(4)
    links = {key: None for key in shop.scope.entries if key[0] == pb.NSEC3_LINK}
    edge.push(shop.scope.delta({key: forged.SerializeToString()} | links))
    with unbound(tmp_path / "unbound", edge.dns, shop.anchor) as resolver:
        assert [resolver.judge(full(name)) for name in ("www", "host", "nothing")] == ["secure", "failed", "failed"]
    assert "fully validated" not in delv(tmp_path, edge.dns, APEX, shop.ds, full("host"))


@pytest.mark.parametrize("addresses", [V4, V6, []], ids=["IPv4", "IPv6", "none"])
def test_proofs_follow_the_edges_families_without_a_change_to_the_zone(edge, shop, tmp_path, addresses):
    signature(edge, "www")
    edge.push(platform(addresses[:1]))
    with unbound(tmp_path / "unbound", edge.dns, shop.anchor) as resolver:
        for name in ("www", "x.apps", "@"):
            found = [value for kind in ("A", "AAAA") for value in values(resolver.secure(full(name), kind), kind)]
            assert found == addresses[:1]
    (proof,) = (each[0] for each in edge.ask(full("www"), "MX", want_dnssec=True).authority if each.rdtype == NSEC3)
    assert set(str(proof).split()[5:]) - {"RRSIG"} == {"AAAA" if ":" in each else "A" for each in addresses}


def test_each_set_is_signed_once_for_all_cores_names_and_transports(edge, shop):
    """ECDSA never gives the same signature twice."""
    first = signature(edge, "x.apps")
    assert {signature(edge, f"n{number}.apps", tcp=number % 2) for number in range(30)} == {first}

    edge.push(platform([*V4, *V6, V4[0]], reserved_ports=[1]), shop.scope.delta(shop.key.entry(shop.scope.id)))
    for name in ("server-0", "keyholder-0", "keyholder-1"):
        os.kill(edge.children()[name], signal.SIGKILL)
    assert {signature(edge, "x.apps") for _ in range(10)} == {first}

    edge.push(shop.scope.delta(shop.next_key.entry(shop.scope.id)))
    reply = edge.ask(full("x.apps"), want_dnssec=True)
    dns.dnssec.validate(*reply.answer, {shop.apex: dns.rrset.from_rdata(shop.apex, 0, shop.next_key.dnskey)})


def test_first_queries_wait_for_the_keyholder_and_hold_up_no_others(tmp_path):
    shop = sign_shop()
    queries = [dns.message.make_query(full(name), "A", want_dnssec=True) for name in ("host", "www", "x.apps", "host")]
    with Edge(tmp_path, has_https=False) as edge, socket.socket(type=socket.SOCK_DGRAM) as udp:
        send_keyring(edge)
        edge.push(platform(V4), shop.scope)
        signature(edge, "four")
        keyholder = edge.children()["keyholder-0"]
        os.kill(keyholder, signal.SIGSTOP)
        wait_for(lambda: "stopped" in Path(f"/proc/{keyholder}/status").read_text())
        udp.settimeout(PATIENCE_SECONDS)
        udp.sendto(queries[1].to_wire(), edge.dns)
        with socket.create_connection(edge.dns) as abandoned:
            abandoned.sendall(queries[1].to_wire(prepend_length=True))
        with socket.create_connection(edge.dns, PATIENCE_SECONDS) as tcp:
            tcp.sendall(b"".join(query.to_wire(prepend_length=True) for query in queries))
            replies = [dns.query.receive_tcp(tcp)[0]]
            for name in ("four", "nothing", "x.apps"):
                assert edge.ask(full(name), "MX", want_dnssec=True).rcode() != dns.rcode.SERVFAIL
            assert edge.values(full("www")) == V4

            os.kill(keyholder, signal.SIGKILL)
            replies += [dns.query.receive_tcp(tcp)[0] for _ in queries[1:]]
        assert [(reply.id, len(reply.answer)) for reply in replies] == [(query.id, 2) for query in queries]
        assert dns.message.from_wire(udp.recv(1232)).answer == replies[1].answer


def test_set_that_cannot_be_signed_fails_and_is_never_given_unsigned(edge, shop):
    other = pb.SealingKey(id=b"another key's id", secret=SEALING_KEY.secret)
    send_keyring(edge, other, is_exclusive=True)
    for _ in range(2):
        for tcp in (False, True):
            assert edge.ask(full("www"), want_dnssec=True, tcp=tcp).rcode() == dns.rcode.SERVFAIL
        assert signature(edge, "host")
        edge.push(shop.scope.delta({SIGNING_KEY: None}))


def test_without_the_do_bit_only_what_was_asked_for_is_given(edge, shop):
    for name, kind, _, _ in CASES:
        reply = edge.ask(full(name), kind, use_edns=True)
        assert not {RRSIG, NSEC3} & {records.rdtype for records in reply.answer + reply.authority}
    for name, covered in {"alias": CNAME, "leaf.branch": TXT, "_acme-challenge.new": TXT, "www": 1}.items():
        assert [(each.rdtype, each.covers) for each in edge.ask(full(name), "RRSIG").answer] == [(RRSIG, covered)]


def test_reply_is_truncated_rather_than_lose_a_signature_or_a_proof(edge, shop):
    for name, kind in [("big", "TXT"), ("hop", "A"), ("x.branch", "A"), ("x.plain", "A")]:
        whole = edge.ask(full(name), kind, want_dnssec=True, tcp=True)
        for payload in (512, len(whole.wire) - 1, len(whole.wire)):
            reply = edge.ask(full(name), kind, want_dnssec=True, payload=payload)
            fits = len(whole.wire) <= max(payload, 512)
            assert (not reply.flags & dns.flags.TC) == fits
            assert reply.answer + reply.authority == (whole.answer + whole.authority if fits else [])


def test_parent_proves_whether_a_child_on_the_same_edge_is_signed(edge, tmp_path):
    child = SignedZone(zone(full("signed"), "www A 192.0.2.1"))
    cuts = f"signed NS ns.far.example.\nsigned DS {child.ds}\nplain NS ns.far.example.\n*.to CNAME www.signed"
    parent = SignedZone(zone(APEX, cuts))
    send_keyring(edge)
    edge.push(parent.scope, child.scope, zone(full("plain"), "www A 192.0.2.2"))
    with unbound(tmp_path / "unbound", edge.dns, parent.anchor) as resolver:
        verdicts = [resolver.judge(full(name)) for name in ("www.signed", "no.signed", "x.to", "www.plain")]
    assert verdicts == ["secure", "secure", "secure", "insecure"]
