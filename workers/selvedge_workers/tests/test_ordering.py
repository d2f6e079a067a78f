"""What is settled before a certificate authority validates anything. tests/stack/test_acme.py has the rest."""

import asyncio
from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from selvedge.changes.models import Secret
from selvedge.contract import edge_pb2
from selvedge.outbound.resolver import NoAnswer
from selvedge.tls import caa
from selvedge.tls.actions.drill import begin_drill
from selvedge.tls.models import AcmeAccount, AcmeOrder, CertificatePack, ManagedCertificate, PlacedOrder, Setback
from selvedge_workers.certificates import leftovers, schedule
from selvedge_workers.certificates.ca import KEY_COMPROMISE, Ca
from selvedge_workers.tests.certifying import Certifier
from tests.support.pebble import NEW_ORDER, REVOKE, Pebble, problem
from tests.support.resolver import Resolver
from tests.support.stack import free_port_base

# Worded as by Let's Encrypt.
ACCOUNT_LIMIT = problem(429, "rateLimited", "too many new orders (300) from this account", {"Retry-After": "3600"})
DOMAIN_LIMIT = problem(429, "rateLimited", 'too many certificates (50) for "shop.test"', {"Retry-After": "100000"})
OVERLOADED = problem(503, "rateLimited", "Service busy; retry later.", {"Retry-After": "3600"})


@pytest.fixture(scope="module")
def running_pebble(tmp_path_factory):
    base = free_port_base()
    with (
        Resolver() as nowhere,
        Pebble(tmp_path_factory.mktemp("pebble"), nowhere, base, (base + 1, base + 2)) as pebble,
    ):
        yield pebble


@pytest.fixture
def pebble(running_pebble, settings, monkeypatch):
    for name, value in running_pebble.settings.items():
        if name.startswith("SELVEDGE_"):
            setattr(settings, name.removeprefix("SELVEDGE_"), value)
        else:
            monkeypatch.setenv(name, value)
    running_pebble.calls.clear()
    running_pebble.script = None
    return running_pebble


@pytest.fixture
def certifier(site, pebble, resolver):
    return Certifier(site)


def ordered(pebble):
    return [call.hosts for call in pebble.orders_in("")]


def challenge_kinds(site):
    return sorted(key[0] for key in site.entries() if key[0] in (edge_pb2.DNS_CHALLENGE, edge_pb2.HTTP_CHALLENGE))


def add_caa(site, name, tag, value, flags=0):
    record = {"name": name, "type": "CAA", "data": {"flags": flags, "tag": tag, "value": value}}
    site.member.call("POST", f"{site.path}/dns_records", record)


def test_a_wrong_external_account_is_the_operators_business(certifier, pebble, settings, caplog):
    settings.ACME_EAB_KEY = "d3Jvbmc"
    certifier.proxy("www")
    certifier.work()
    assert certifier.problems() == [
        "The certificate authority has refused the platform's account. The operator's log says why."
    ]
    assert "external account binding" in caplog.text.lower()
    assert ordered(pebble) == []


def test_another_external_account_gets_an_account_of_its_own(db, pebble, settings):
    first = Ca(settings.ACME_DIRECTORY).account
    AcmeAccount.objects.update(external_id="former")
    second = Ca(settings.ACME_DIRECTORY).account
    assert second.url not in ("", first.url)
    assert Ca(settings.ACME_DIRECTORY).account.url == second.url
    assert not Secret.objects.filter(id=first.key_id).exists()


def test_a_directory_that_no_trusted_root_vouches_for_is_not_spoken_to(certifier, pebble, settings):
    settings.ACME_CA_FILE = ""
    certifier.proxy("www")
    certifier.work()
    assert certifier.problems() == ["The certificate authority cannot be reached, or is out of order."]
    assert pebble.calls == []


def test_where_caa_bars_wildcards_the_names_are_ordered_one_by_one(site, certifier):
    add_caa(site, "@", "issuewild", ";")
    certifier.proxy("www", "shop")
    certifier.work()
    assert certifier.hosts() == [["shop.shop.test", "www.shop.test"], ["shop.test", "*.shop.test"]]
    assert '(0 issuewild ";") do not let our certificate authority issue for *.shop.test' in certifier.problems()[0]


def test_the_nearest_caa_records_decide_even_above_the_zone(site, certifier, pebble, resolver):
    resolver.set("test", "CAA", '0 issue "other.test"')
    add_caa(site, "open", "issue", "Pebble.test; note=1")
    add_caa(site, "odd", "future", "x", flags=128)
    certifier.proxy("a.open", "a.odd")
    certifier.work()
    assert ordered(pebble) == [["*.open.shop.test"]]
    assert sum("The CAA records at test " in words for words in certifier.problems()) == 2
    assert sum("unknown critical tag future" in words for words in certifier.problems()) == 1


def test_a_name_whose_challenge_is_delegated_away_is_validated_over_http(site, certifier, pebble):
    site.add("_acme-challenge", "NS", "ns.elsewhere.test")
    certifier.proxy("@")
    certifier.work()
    assert ordered(pebble) == [["shop.test"]]
    assert challenge_kinds(site) == [edge_pb2.HTTP_CHALLENGE]
    assert "The NS records at _acme-challenge.shop.test hand" in certifier.problems()[0]


def test_a_host_too_long_for_its_challenge_does_not_break_its_zone(site, certifier, pebble):
    host = ".".join(["a" * 60] * 3 + ["b" * 55, "shop.test"])
    order_pack(site, host)
    certifier.work()
    assert certifier.problems() == [f"{host} is too long to be validated by DNS."]
    assert not site.publish().failure


def order_pack(site, *hosts):
    site.member.call("POST", f"{site.path}/ssl/certificate_packs/order", {"type": "advanced", "hosts": hosts})


@pytest.mark.parametrize(
    "refusal",
    [
        problem(400, "rejectedIdentifier", 'Cannot issue for "x.a.shop.test": it is forbidden by policy'),
        problem(429, "rateLimited", "Paused for x.a.shop.test. Visit: https://ca.test/unpause?jwt=secret"),
    ],
    ids=["rejected", "paused"],
)
def test_a_host_that_is_blamed_only_in_words_holds_up_no_other(site, certifier, pebble, refusal):
    pebble.script = lambda call: refusal if "x.a.shop.test" in call.hosts else None
    order_pack(site, "a.shop.test", "x.a.shop.test")
    certifier.work()
    assert ordered(pebble)[-1] == ["a.shop.test"]
    assert "secret" not in certifier.problems()[0]


def test_a_host_that_the_ca_rejects_holds_up_no_other(certifier, pebble):
    def reject(call):
        if "*.bad.shop.test" in call.hosts:
            part = {"type": "urn:ietf:params:acme:error:rejectedIdentifier", "detail": "on a\0list"}
            part["identifier"] = {"type": "dns", "value": "*.bad.shop.test"}
            return problem(400, "compound", "see below", subproblems=[part])
        return None

    pebble.script = reject
    certifier.proxy("a.good", "a.bad")
    certifier.work()
    CertificatePack.objects.filter(hosts__contains=["shop.test"]).delete()
    CertificatePack.objects.update(due_on=timezone.now())
    certifier.work()
    assert ordered(pebble)[-1] == ["*.good.shop.test"]
    assert certifier.problems() == [
        "The certificate authority would not issue for *.bad.shop.test: it does not issue for such a name."
        " It says: on a list"
    ]


def test_a_limit_on_a_domain_is_waited_out_even_if_a_member_asks_to_retry(site_of, stranger, certifier, pebble):
    pebble.script = lambda call: DOMAIN_LIMIT if "shop.test" in call.hosts else None
    certifier.proxy("www")
    (pack,) = certifier.work()
    assert "rate limit is reached. It says: too many certificates" in certifier.problems()[0]
    assert datetime.fromisoformat(pack["next_attempt_on"]) > timezone.now() + timedelta(days=1)

    certifier.retry()
    other = Certifier(site_of(stranger, "other.test"))
    other.proxy("www")
    other.work()
    assert [hosts[1] for hosts in ordered(pebble)] == ["shop.test", "other.test"]

    pebble.script = None
    CertificatePack.objects.update(held_until=timezone.now())
    certifier.retry()
    certifier.work()
    assert len(ordered(pebble)) == 3


@pytest.mark.parametrize("limit", [ACCOUNT_LIMIT, OVERLOADED], ids=["account", "overloaded"])
def test_a_limit_on_the_account_holds_every_zone(site_of, stranger, certifier, pebble, limit):
    pebble.script = lambda call: limit if call.path == NEW_ORDER else None
    certifier.proxy("www")
    certifier.work()
    other = Certifier(site_of(stranger, "other.test"))
    other.proxy("www")
    other.work()
    assert len(ordered(pebble)) == 1
    assert other.problems() == ["The certificate authority has asked us to wait before we order more."]


@pytest.fixture
def certified(certifier, settings):
    """As if by Pebble, which has no edge to validate against here."""
    directory, settings.ACME_DIRECTORY = settings.ACME_DIRECTORY, ""
    certifier.proxy("www")
    certifier.deploy()
    settings.ACME_DIRECTORY = directory
    ManagedCertificate.objects.update(directory=directory)


def test_the_drill_revokes_a_certificate_only_once_the_edges_have_its_successor(certified, certifier, pebble, settings):
    pebble.script = lambda call: (200, {"Replay-Nonce": "AAAA"}, b"") if call.path == REVOKE else None

    def revoked():
        leftovers.revoke_due()
        return [call.payload["reason"] for call in pebble.calls if call.path == REVOKE]

    Ca(settings.ACME_DIRECTORY)
    settings.ACME_DIRECTORY = ""
    begin_drill()
    certifier.work()
    assert revoked() == []
    certifier.deploy()
    assert revoked() == revoked() == [KEY_COMPROMISE] * 2


def test_a_limit_on_new_orders_holds_up_no_renewal(site_of, stranger, certified, certifier, pebble):
    pebble.script = lambda call: ACCOUNT_LIMIT if "other.test" in call.hosts else None
    other = Certifier(site_of(stranger, "other.test"))
    other.proxy("www")
    other.work()
    certifier.renew()
    certifier.work()
    assert [hosts[1] for hosts in ordered(pebble)] == ["other.test", "shop.test"]


def test_zones_that_have_long_waited_for_the_account_do_not_all_wake_with_each_free_order(certifier, pebble):
    Ca(pebble.settings["SELVEDGE_ACME_DIRECTORY"])
    AcmeAccount.objects.update(held_until=timezone.now() + timedelta(seconds=36))
    certifier.proxy("www")
    certifier.work()
    Setback.objects.update(since=timezone.now() - timedelta(days=1))
    certifier.retry()
    (pack,) = certifier.work()
    assert datetime.fromisoformat(pack["next_attempt_on"]) > timezone.now() + timedelta(minutes=30)


@pytest.mark.parametrize("refusal", [DOMAIN_LIMIT, None], ids=["held", "ordering"])
def test_a_new_authority_does_not_wait_for_the_former(certifier, pebble, settings, refusal):
    pebble.script = lambda call: refusal if call.path == NEW_ORDER else None
    certifier.proxy("www")
    certifier.work()
    settings.ACME_DIRECTORY = ""
    schedule.catch_up()
    assert certifier.work()[0]["status"] == "pending_deployment"
    assert certifier.problems() == []


def test_a_contact_that_the_ca_refuses_stops_no_order(certifier, pebble, settings, caplog):
    Ca(settings.ACME_DIRECTORY)
    settings.ACME_EMAIL = "operator.example.test"
    certifier.proxy("www")
    certifier.work()
    assert len(ordered(pebble)) == 1
    assert "operator.example.test" in caplog.text


def test_a_member_can_retry_an_order_that_an_outage_has_interrupted(site, certifier, pebble):
    pebble.script = lambda call: (500, {}, b"") if call.path.startswith("/my-order/") else None
    certifier.proxy("www")
    certifier.work()
    assert challenge_kinds(site) == []

    pebble.script = None
    certifier.retry()
    certifier.work()
    assert challenge_kinds(site) == [edge_pb2.DNS_CHALLENGE]


def test_an_order_under_way_comes_before_a_backlog(site, site_of, stranger, certifier):
    certifier.proxy("www")
    certifier.work()
    CertificatePack.objects.update(due_on=timezone.now())
    waiting = site_of(stranger, "other.test")
    order_pack(waiting, "other.test")
    CertificatePack.objects.filter(zone_id=waiting.id).update(due_on=timezone.now() - timedelta(hours=1))
    assert schedule.due_zones(1) == [site.id, waiting.id]


def test_name_servers_that_never_answer_do_not_tie_up_a_worker(monkeypatch):
    asked = []

    async def never_answer(name, _):
        asked.append(name)
        await asyncio.sleep(0.2)
        raise NoAnswer

    monkeypatch.setattr(caa, "resolve", never_answer)
    monkeypatch.setattr(caa, "PATIENCE_SECONDS", 0.1)
    assert asyncio.run(caa.published_caa(f"h{number}.shop.test" for number in range(100))) == {}
    assert len(asked) <= caa.QUERIES_AT_ONCE


def test_an_organization_cannot_use_up_the_account(site_of, owner, stranger, certifier, pebble, settings):
    settings.ACME_ORDERS_PER_ORGANIZATION = 1
    others = [Certifier(site_of(owner, "second.test")), Certifier(site_of(stranger, "other.test"))]
    for each in (certifier, *others):
        each.proxy("www")
        each.work()
    assert [hosts[1] for hosts in ordered(pebble)] == ["shop.test", "other.test"]
    assert "has ordered its share" in others[0].problems()[0]
    assert PlacedOrder.objects.count() == 2


def test_an_order_that_the_edges_never_take_is_given_up_without_asking_the_ca(site, certifier, pebble):
    certifier.proxy("www")
    certifier.work()
    assert challenge_kinds(site) == [edge_pb2.DNS_CHALLENGE]
    asked = len(pebble.calls)

    AcmeOrder.objects.update(created_on=timezone.now() - timedelta(hours=2), due_on=timezone.now())
    CertificatePack.objects.update(due_on=timezone.now())
    certifier.work()
    assert certifier.problems()[0].startswith("The edges have not taken the answers")
    assert (challenge_kinds(site), len(pebble.calls)) == ([], asked)


def test_the_challenges_of_a_deleted_pack_are_withdrawn(site, certifier):
    certifier.proxy("www")
    certifier.work()
    assert challenge_kinds(site)
    site.member.call("PATCH", f"{site.path}/ssl/universal/settings", {"enabled": False})
    leftovers.clear_orphans()
    assert challenge_kinds(site) == []
