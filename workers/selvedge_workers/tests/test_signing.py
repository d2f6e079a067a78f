"""What a signed zone compiles to, and what a change to it costs."""

import random
from itertools import count

import dns.dnssec
import pytest
from django.db import transaction
from django.utils import timezone
from dns.rdatatype import DNSKEY, DS, NSEC3

from selvedge.api import sql
from selvedge.changes.actors import SYSTEM
from selvedge.changes.recording import changing
from selvedge.changes.scopes import EVERYTHING
from selvedge.contract import dnssec_pb2, edge_pb2
from selvedge.dns.actions import import_zone_file
from selvedge.fleet.models import Lookup
from selvedge.tls.models import AcmeOrder, Challenge
from selvedge.tls.topics import CHALLENGES
from selvedge.zones.models import Zone
from selvedge_workers.compile.dnssec.signatures import Signer
from selvedge_workers.compile.zones import compile_zone
from selvedge_workers.publishing import TooSlow, publish
from selvedge_workers.tests.signed import all_sets, apex_set, validate
from tests.support.conformance import IS_THOROUGH

SEEDS, STEPS, LARGE = (range(8), 120, 100_000) if IS_THOROUGH else ([1], 30, 1200)
# Few, so that names often meet. The last is one label that looks like two.
LABELS = ["a", "b", "c", "*", r"x\.a"]
RECORDS = [
    {"type": "A", "content": "192.0.2.1"},
    {"type": "A", "content": "192.0.2.2", "proxied": True},
    {"type": "TXT", "content": "text"},
    {"type": "MX", "content": "Mail.Example.Test", "priority": 1},
    {"type": "CNAME", "content": "a.shop.test", "settings": {"flatten_cname": True}},
    {"type": "NS", "content": "ns.example.test"},
    {"type": "NS", "content": "ns.example.test"},
    {"type": "DS", "content": f"1 13 2 {'ab' * 32}"},
]


def sign(site):
    site.member.call("PATCH", f"{site.path}/dnssec", {"status": "active"})
    site.publish()


def chain_of(site):
    """By each link's hash, the types of its forms."""
    links = [found for found, _ in all_sets(site) if found.rdtype == NSEC3]
    chain = {}
    for found in links:
        chain.setdefault(found.name[0].decode(), []).append(" ".join(found[0].to_text().split()[5:]))
    ordered = sorted(chain)
    ring = {(found.name[0].decode(), found[0].to_text().split()[4].upper()) for found in links}
    assert ring == set(zip(ordered, ordered[1:] + ordered[:1], strict=True))
    return chain


def hashed(label):
    return dns.dnssec.nsec3_hash("shop.test" if label == "@" else f"{label}.shop.test", None, 0, "SHA1")


def set_challenges(site, hosts):
    with changing(Zone.objects.get(id=site.id), actor=SYSTEM) as change:
        AcmeOrder.objects.all().delete()
        order = AcmeOrder.objects.create(zone_id=site.id, methods={}, is_rsa=False)
        Challenge.objects.bulk_create(Challenge(order=order, host=host, method="txt", answer="x") for host in hosts)
        change.touch(CHALLENGES)


def test_the_chain_describes_what_is_served(site, owner, settings):
    site.add("@", "CNAME", "leaf.branch.shop.test")
    site.add("@", "DNSKEY", f"256 3 13 {'A' * 86}==")
    site.add("leaf.branch", "A", "192.0.2.1")
    site.add("www", "A", "192.0.2.2", proxied=True)
    site.add("four", "A", "192.0.2.2", proxied=True, settings={"ipv4_only": True})
    site.add("*.apps", "TXT", "any")
    for child in ("plain", "secure"):
        site.add(child, "NS", f"ns.{child}.shop.test")
        site.add(f"ns.{child}", "A", "192.0.2.3")
    site.add("secure", "DS", f"1 13 2 {'ab' * 32}")
    site.add("_acme-challenge", "CNAME", "elsewhere.test")
    settings.PLATFORM_ZONE = "edge.shop.test"
    sign(site)
    owner.add_zone("here.deep.shop.test")
    set_challenges(site, ["shop.test", "new.shop.test", "apps.shop.test", "one.apps.shop.test", "plain.shop.test"])

    expected = {
        "@": ["A NS SOA RRSIG DNSKEY NSEC3PARAM CDS CDNSKEY"],
        "leaf.branch": ["A RRSIG"],
        "www": ["A AAAA RRSIG", "A RRSIG", "AAAA RRSIG", ""],
        "four": ["A RRSIG", ""],
        "*.apps": ["TXT RRSIG"],
        "plain": ["NS"],
        "secure": ["NS DS RRSIG"],
        "here.deep": ["NS"],
        "edge": ["NS"],
        "_acme-challenge": ["TXT RRSIG"],
        "_acme-challenge.new": ["TXT RRSIG"],
        "_acme-challenge.apps": ["TXT RRSIG"],
    } | {label: [""] for label in ("branch", "apps", "deep", "new")}
    assert chain_of(site) == {hashed(label): forms for label, forms in expected.items()}
    keys = apex_set(site, DNSKEY)
    assert len(keys) == 2
    validate(all_sets(site), keys)
    unsigned = {(found.name.to_text(), found.rdtype.name) for found, signatures in all_sets(site) if not signatures}
    delegations = {(f"{label}.shop.test.", "NS") for label in ("plain", "secure", "here.deep", "edge")}
    assert unsigned == delegations | {("ns.plain.shop.test.", "A"), ("ns.secure.shop.test.", "A")}
    assert [found.name[0] for found, _ in all_sets(site) if found.rdtype == DS] == [b"secure"]

    site.member.call("PATCH", f"{site.path}/dnssec", {"dnssec_multi_signer": True})
    assert len(apex_set(site, DNSKEY)) == 3
    site.member.call("DELETE", f"{site.path}/dnssec")
    assert not any(signatures for _, signatures in all_sets(site))
    assert {key[0] for key in site.entries()}.isdisjoint({edge_pb2.SIGNING_KEY, edge_pb2.NSEC3_LINK})
    assert site.entry("here.deep") is None


def random_changes(site, chance):
    """Yields after each."""
    records, zones = [], {}
    while True:
        labels = chance.choices(LABELS, k=chance.randint(1, 3))
        host = ".".join([*(label for label in labels if len(label) == 1 and label != "*"), site.name])
        match chance.choices(["add", "delete", "zone", "challenges"], [8, 5, 1, 2])[0]:
            case "add":
                name = chance.choice([".".join(labels)] * 9 + ["@"])
                response = site.member.send(
                    "POST", f"{site.path}/dns_records", {"name": name, **chance.choice(RECORDS)}
                )
                if response.status_code != 200:
                    continue
                records.append(response.json()["result"]["id"])
            case "delete" if records:
                site.member.call("DELETE", f"{site.path}/dns_records/{records.pop(chance.randrange(len(records)))}")
            case "zone" if zones and chance.random() < 0.5:
                site.member.call("DELETE", zones.pop(chance.choice(sorted(zones))))
            case "zone" if host != site.name and host not in zones:
                zones[host] = site.member.add_zone(host)
            case "challenges":
                set_challenges(site, [host][: chance.randint(0, 3)])
        yield


def signed_afresh(site):
    with transaction.atomic():
        sql.run("DELETE FROM fleet_entry WHERE scope_id = %s", site.id)
        compiled = compile_zone(site.id, 1, {EVERYTHING}, quick=False).entries
        transaction.set_rollback(True)
    return {key: entry.value for key, entry in compiled.items() if entry.value is not None}


def signatures_by_content(entries):
    """For each name, set and form of a link."""
    found = {}
    for key, value in entries.items():
        if key[0] == edge_pb2.NAME:
            name = edge_pb2.Name.FromString(value)
            found[key, name.addresses] = ()
            found |= {(key, each.type, each.ttl, *each.rdata): tuple(each.signatures) for each in name.sets}
        elif key[0] == edge_pb2.NSEC3_LINK:
            link = dnssec_pb2.Nsec3Link.FromString(value)
            for form in link.forms:
                found[key, link.next, form.needs_ipv4, form.needs_ipv6, form.type_bit_maps] = tuple(form.signatures)
    return found


@pytest.mark.parametrize("seed", SEEDS)
def test_any_run_of_changes_gives_what_signing_afresh_would(site, seed):
    sign(site)
    Lookup.objects.create(scope_id=site.id, name="a.shop.test", due_on=timezone.now())  # for when it is delegated
    chance = random.Random(seed)
    changes, keys, earlier = random_changes(site, chance), apex_set(site, DNSKEY), site.entries()
    for _ in range(STEPS):
        for _ in range(chance.choice([1, 1, 2, 4])):
            next(changes)
        publish(site.id, quick=True)
        entries = site.entries()
        before, after, fresh = map(signatures_by_content, (earlier, entries, signed_afresh(site)))
        assert {what: len(made) for what, made in after.items()} == {what: len(made) for what, made in fresh.items()}
        assert not [what for what, made in after.items() if made and before.get(what) and before[what] != made]
        validate(all_sets(site, dict(entries.items() - earlier.items())), keys)
        earlier = entries


@pytest.mark.timeout(900)
def test_a_change_costs_no_more_in_a_large_zone(site_of, owner, monkeypatch):
    signatures, signature = count(), Signer._signature
    monkeypatch.setattr(Signer, "_signature", lambda *given: (next(signatures), signature(*given))[1])

    def rows_read():
        tables = "relname IN ('fleet_entry', 'dns_dnsrecord')"
        return sql.run(f"SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables WHERE {tables}")[0][0]

    def cost(site):
        """Of compiling what is waiting: the signatures made, and the rows read."""
        topics = {
            topic for (topic,) in sql.run("SELECT unnest(topics) FROM changes_outboxitem WHERE scope_id = %s", site.id)
        }
        with transaction.atomic():
            signed, read = next(signatures), rows_read()
            compile_zone(site.id, 1, topics, quick=True)
            spent = next(signatures) - signed - 1, rows_read() - read
        publish(site.id, quick=True)
        return spent

    site = site_of(owner, "shop.test")
    zone_file = f"$GENERATE 1-{LARGE} h$.hosts A 192.0.2.1\n".encode()
    import_zone_file(Zone.objects.get(), zone_file, proxied=False, actor=owner.actor)
    sign(site)
    sql.run("ANALYZE fleet_entry, dns_dnsrecord")

    record = site.add("new.hosts", "A", "192.0.2.2")
    added = cost(site)
    owner.call("PATCH", record, {"content": "192.0.2.3"})
    edited = cost(site)
    owner.call("DELETE", record)
    deleted = cost(site)
    # The SOA and NS each time; then the record, its link and the link before that.
    assert [made for made, _ in (added, edited, deleted)] == [5, 3, 3]
    assert max(read for _, read in (added, edited, deleted)) < 30

    site.add("hosts", "NS", "ns.example.test")
    with pytest.raises(TooSlow):
        publish(site.id, quick=True)


def test_a_zone_with_too_many_names_to_chain_says_so(site, monkeypatch):
    monkeypatch.setattr("selvedge_workers.compile.dnssec.names.MAX_NAMES", 50)
    sign(site)
    site.add("a." * 60 + "b", "A", "192.0.2.1")
    assert "at most 50 names, counting those that only lead to others" in site.publish().failure
