"""A zone that the workers sign stays secure for Unbound and delv, through seeded edits that move its chain about."""

import random

import dns.name
import pytest

from tests.edge.harness import LOOPBACK, ask
from tests.support.conformance import IS_THOROUGH
from tests.support.validators import delv, suits_unbound, unbound
from tests.support.waiting import PATIENCE_SECONDS

ROUNDS = 40 if IS_THOROUGH else 2
EDITS, QUESTIONS = 8, 40
LABELS = ("a", "b", "*")


def some_name(chance, apex, deepest):
    return ".".join([*chance.choices(LABELS, k=chance.randint(0, deepest)), apex])


def some_record(chance, apex):
    target = some_name(chance, apex, 2).replace("*", "c")
    return {"name": some_name(chance, apex, 3)} | chance.choice(
        [
            {"type": "A", "content": f"192.0.2.{chance.randint(1, 9)}"},
            {"type": "A", "content": "127.0.0.1", "proxied": True},
            {"type": "A", "content": "127.0.0.1", "proxied": True, "settings": {"ipv4_only": True}},
            {"type": "TXT", "content": f"text {chance.randint(1, 9)}"},
            {"type": "CNAME", "content": target},
            {"type": "CNAME", "content": f"host.{apex}", "settings": {"flatten_cname": True}},
            {"type": "NS", "content": "ns.far.example"},
            {"type": "DS", "content": f"1 13 2 {'ab' * 32}"},
        ]
    )


def edit(stack, zone, chance, held):
    path = f"/zones/{zone['id']}/dns_records"
    if held and chance.random() < len(held) / 25:
        stack.api("DELETE", f"{path}/{held.pop(chance.randrange(len(held)))}")
        return
    wait = {"Prefer": f"wait={PATIENCE_SECONDS}"}
    response = stack.client.post(path, json=some_record(chance, zone["name"]), headers=wait)
    assert response.status_code in (200, 400), response.text  # Many clash with what is there.
    if response.is_success:
        held.append(response.json()["result"]["id"])


@pytest.mark.timeout(900)
def test_every_answer_is_secure_as_the_zone_changes(stack, tmp_path):
    zone, chance, held = stack.add_zone(), random.Random(4035), []
    apex, path = zone["name"], f"/zones/{zone['id']}/dnssec"
    stack.add_record(zone, "host", "192.0.2.1")
    stack.add_record(zone, "*.apps", "127.0.0.1", proxied=True)
    stack.api("PATCH", path, {"status": "active"})
    ds = stack.api("GET", path)["ds"].partition(" DS ")[2]
    child = stack.add_zone(f"child.{apex}")
    stack.add_record(child, "www", "192.0.2.2")

    judged = 0
    for number in range(ROUNDS):
        for _ in range(EDITS):
            edit(stack, zone, chance, held)
        edge = LOOPBACK, stack.edges[number % len(stack.edges)].dns_port
        with unbound(tmp_path / f"unbound-{number}", edge, {apex: ds}, minimizes=False) as resolver:
            for _ in range(QUESTIONS):
                name, kind = some_name(chance, apex, 4), chance.choice(["A", "A", "AAAA", "TXT", "DS", "MX"])
                reply = ask(edge[1], name, kind, want_dnssec=True, tcp=True)
                if suits_unbound(reply, dns.name.from_text(apex)):
                    assert resolver.secure(name, kind).rcode() == reply.rcode()
                    judged += 1
            assert resolver.judge(f"www.child.{apex}") == "insecure"
    assert judged > ROUNDS * QUESTIONS / 3
    for name, kind in [("x.apps", "A"), ("x.apps", "MX"), ("x.host", "A"), ("child", "DS")]:
        assert "fully validated" in delv(tmp_path, edge, apex, ds, f"{name}.{apex}", kind)

    stack.api("DELETE", f"/zones/{child['id']}")
    stack.api("DELETE", f"{path}?force=true")
    stack.api("DELETE", f"/zones/{zone['id']}")
