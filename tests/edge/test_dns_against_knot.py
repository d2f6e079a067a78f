"""Generated zones get the same answers from the edge as from Knot. Few labels make for many collisions."""

import os
import random

import dns.flags
import dns.rcode
import dns.rdatatype
import pytest

from tests.edge.harness import ask
from tests.edge.peers import knot
from tests.edge.scopes import zone

ZONES = 600 if os.environ.get("SELVEDGE_CONFORMANCE") == "1" else 30
QUESTIONS_PER_ZONE = 80
LABELS = ("a", "b", "c", "ab", "*", r"a\.b", r"\000")
KNOTS_LONGEST_CHAIN = 5
VALUES = {
    "A": "192.0.2.{number}",
    "AAAA": "2001:db8::{number}",
    "TXT": '"text {number}" "more"',
    "MX": "{number} {name}",
    "SRV": "0 {number} 443 {name}",
    "PTR": "{name}",
    "CAA": '0 issue "ca{number}.test"',
    "HTTPS": "1 {name} port={number}",
    "TYPE65280": r"\# 1 0{number}",
}
DS = "1 13 2 " + "ab" * 32


def some_name(chance, apex, deepest=3):
    return ".".join([*chance.choices(LABELS, k=chance.randint(0, deepest)), apex, ""])


def generate(chance, apex):
    """The zone's records, and its owner names."""
    owners = sorted({some_name(chance, apex) for _ in range(chance.randint(1, 25))})

    def target():
        return chance.choice([chance.choice(owners), some_name(chance, apex), "far.example."])

    lines = []
    for owner in owners:
        role = chance.random() if owner != f"{apex}." else 1
        if role < 0.25:
            lines.append(f"{owner} CNAME {target()}")
        elif role < 0.4 and not owner.startswith("*"):  # RFC 4592 leaves NS at a wildcard undefined.
            glued = f"ns.{owner}"
            lines += [
                f"{owner} NS {server}" for server in chance.sample([glued, "ns.far.example."], chance.randint(1, 2))
            ]
            lines += [f"{glued} A 192.0.2.53", f"{glued} AAAA 2001:db8::53"][: chance.randint(1, 2)]
            lines += [f"{owner} DS {DS}"][: chance.randint(0, 1)]
        else:
            for kind in chance.sample(list(VALUES), chance.randint(1, 3)):
                for number in range(1, chance.randint(2, 4)):
                    lines.append(f"{owner} {kind} {VALUES[kind].format(number=number, name=target())}")
    return "\n".join(dict.fromkeys(lines)), owners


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
