"""Generated zones get the same answers from the edge as from Knot."""

import random

import dns.flags
import dns.rcode
import dns.rdatatype
import pytest

from tests.edge.generated_zones import VALUES, generate, some_name
from tests.edge.harness import ask
from tests.edge.peers import knot
from tests.edge.scopes import zone
from tests.support.conformance import IS_THOROUGH

ZONES = 600 if IS_THOROUGH else 30
QUESTIONS_PER_ZONE = 80
KNOTS_LONGEST_CHAIN = 5


def essence(reply):
    """Knot volunteers addresses beside answers, which the edge does not, so additions count in referrals only."""
    is_referral = any(records.rdtype == dns.rdatatype.NS for records in reply.authority)
    sections = [reply.answer, reply.authority, reply.additional if is_referral else []]
    lines = [
        sorted(line for records in section for line in records.to_text().lower().split("\n")) for section in sections
    ]
    return reply.rcode(), dns.flags.to_text(reply.flags), reply.edns, *lines


@pytest.mark.timeout(900)
def test_answers_agree_with_knot(edge, tmp_path):
    chance = random.Random(4592)
    generated = {apex: generate(chance, apex) for apex in (f"z{n}.{'co.' * (n % 3)}test" for n in range(ZONES))}
    zones = {apex: records for apex, (records, _) in generated.items()}
    edge.push(*(zone(apex, records) for apex, records in zones.items()))

    shapes = set()
    with knot(tmp_path / "knot", zones) as peer:
        for apex, (records, owners) in generated.items():
            for _ in range(QUESTIONS_PER_ZONE):
                name = chance.choice([chance.choice(owners), some_name(chance, apex, 4), some_name(chance, apex, 2)])
                name = name if chance.random() < 0.97 else f"x{apex}"
                name = "".join(chance.choice([letter, letter.upper()]) for letter in name)
                kind = chance.choice([*VALUES, "A", "A", "CNAME", "NS", "SOA", "DS"])
                options = {"tcp": chance.random() < 0.1, "payload": 1232}
                theirs = ask(peer.port, name, kind, **options)
                if len(theirs.answer) >= KNOTS_LONGEST_CHAIN:
                    continue
                assert essence(edge.ask(name, kind, **options)) == essence(theirs), f"{name} {kind} in\n{records}"
                shapes.add((dns.rcode.to_text(theirs.rcode()), bool(theirs.answer), bool(theirs.authority)))
    assert len(shapes) == 6, "the questions should reach answers, denials and referrals, with and without a CNAME"
