"""Generated zones, signed: Knot chooses the same signatures and proofs as the edge, and Unbound finds them secure."""

import copy
import random

import dns.flags
import dns.rcode
import pytest
from dns.rdatatype import CNAME, NSEC3

from tests.edge.harness import ask
from tests.edge.peers import knot
from tests.edge.scopes import zone
from tests.edge.signed_scopes import SignedZone
from tests.edge.test_dns_against_knot import KNOTS_LONGEST_CHAIN, VALUES, essence, generate, some_name
from tests.edge.tls_scopes import send_keyring
from tests.support.conformance import IS_THOROUGH
from tests.support.validators import suits_unbound, unbound

ZONES = 200 if IS_THOROUGH else 10
QUESTIONS_PER_ZONE = 30


def agree(ours, theirs):
    """Knot leaves out a wildcard's proof if the name that it stands for starts with `*` too."""
    names = [ours.question[0].name, *(each[0].target for each in ours.answer if each.rdtype == CNAME)]
    if any(name.is_wild() for name in names):
        ours = copy.copy(ours)
        ours.sections = [*ours.sections]
        ours.authority = [each for each in ours.authority if each in theirs.authority or not is_proof(each)]
    return essence(ours) == essence(theirs)


def is_proof(records):
    return NSEC3 in (records.rdtype, records.covers)


@pytest.mark.timeout(900)
def test_signed_answers_agree_with_knot_and_satisfy_unbound(edge, tmp_path):
    chance = random.Random(5155)
    generated = {apex: generate(chance, apex) for apex in (f"z{n}.{'co.' * (n % 3)}test" for n in range(ZONES))}
    signed = {apex: SignedZone(zone(apex, records)) for apex, (records, _) in generated.items()}
    send_keyring(edge)
    edge.push(*(each.scope for each in signed.values()))
    files = {apex: "\n".join([generated[apex][0], *map(str, each.added)]) for apex, each in signed.items()}
    anchors = {apex: each.ds for apex, each in signed.items()}

    shapes = set()
    with (
        knot(tmp_path / "knot", files) as peer,
        unbound(tmp_path / "unbound", edge.dns, anchors, minimizes=False) as resolver,
    ):
        for apex, (records, owners) in generated.items():
            for _ in range(QUESTIONS_PER_ZONE):
                name = chance.choice([chance.choice(owners), some_name(chance, apex, 4), some_name(chance, apex, 2)])
                name = "".join(chance.choice([letter, letter.upper()]) for letter in name)
                kind = chance.choice([*VALUES, "A", "A", "CNAME", "NS", "SOA", "DS", "DNSKEY"])
                theirs = ask(peer.port, name, kind, tcp=True, want_dnssec=True)
                if sum(each.rdtype == CNAME for each in theirs.answer) >= KNOTS_LONGEST_CHAIN:
                    continue
                ours = edge.ask(name, kind, tcp=True, want_dnssec=True)
                assert agree(ours, theirs), f"{ours}\n\n{theirs}\nin\n{records}"
                if suits_unbound(ours, signed[apex].apex):
                    assert resolver.secure(name, kind).rcode() == ours.rcode()
                links = sum(each.rdtype == NSEC3 for each in ours.authority)
                shapes.add((dns.rcode.to_text(ours.rcode()), bool(ours.flags & dns.flags.AA), bool(ours.answer), links))
    assert shapes >= {
        *(("NOERROR", True, True, links) for links in (0, 1)),  # An answer, and one by a wildcard.
        *(("NOERROR", True, False, links) for links in (1, 3)),  # No data, likewise.
        *(("NOERROR", False, False, links) for links in (0, 1)),  # A referral with DS, and one without.
        *(("NXDOMAIN", True, False, links) for links in (2, 3)),
    }
