"""The push loop and a real edge: who is let in, how certificates renew themselves, and edges from before HTTPS."""

import asyncio
import http.client
import socket
import ssl
import threading
from contextlib import closing, contextmanager, suppress
from datetime import timedelta
from itertools import takewhile
from uuid import UUID, uuid4

import pytest
from cryptography import x509
from django.core.management import CommandError, call_command
from django.db.models import F
from django.db.models.functions import Now
from django.utils import timezone

from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import OutboxItem
from selvedge.changes.scopes import PLATFORM
from selvedge.contract import edge_pb2
from selvedge.fleet.actions import remove_edge, set_edge
from selvedge.fleet.background import announce
from selvedge.fleet.lag import lags
from selvedge.fleet.models import Edge, Entry, Holding, Publication
from selvedge.fleet.receipts import NEWER_FEATURES, PUBLISHED_CHANNEL, Version, everything_is_live, receipts
from selvedge.marketplace.tests import installing
from selvedge.rules.tests.rulesets import add_list, put_rules, rule
from selvedge.tls.actions import edges
from selvedge.tls.actions.ticket_seeds import replace_ticket_seeds, rotate_ticket_seeds
from selvedge.tls.authorities import authority_for
from selvedge.tls.files import Identity
from selvedge.tls.models import Purpose
from selvedge.traffic.phases.names import REWRITES
from selvedge.traffic.tests.rules import item, new_url, page_rule
from selvedge_workers.digest import digest_of
from selvedge_workers.publishing import publish
from selvedge_workers.push import leases, ledger, link
from selvedge_workers.push.connection import Connection
from selvedge_workers.push.credentials import context_from_files, new_credentials
from selvedge_workers.push.fleet import run_forever
from selvedge_workers.push.shelves import SHELF_COUNT, shelf_of
from tests.edge import harness
from tests.support.waiting import wait_for
from tests.support.web import serving

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def _hurry(monkeypatch):
    monkeypatch.setattr(leases, "RENEW_SECONDS", 0.1)
    monkeypatch.setattr(link, "PING_SECONDS", 0.1)


@pytest.fixture
def edge(tmp_path):
    """In service and not yet started. Its files are those of `selvedge certify`."""
    made = harness.Edge(tmp_path)
    set_edge("edge-1", f"127.0.0.1:{made.control[1]}", ["127.0.0.1"], actor=SYSTEM)
    Edge.objects.update(is_filled=True)  # or becoming so would be a change that nobody publishes
    rotate_ticket_seeds()
    publish_all()
    yield made
    made.stop()


@pytest.fixture
def files_for_workers(edge, settings):
    identity = edge.workers_identity
    settings.FLEET_CA, settings.FLEET_CERT, settings.FLEET_KEY = identity.ca, identity.certificate, identity.key


@pytest.fixture
def other(tmp_path):
    """The files of a second edge."""
    set_edge("edge-2", f"127.0.0.1:{harness.free_port()}", [], actor=SYSTEM)
    return certify("edge-2", tmp_path / "other")


@contextmanager
def pushing():
    loop = asyncio.new_event_loop()
    task = loop.create_task(run_forever(context_from_files()))

    def run():
        with suppress(asyncio.CancelledError):
            loop.run_until_complete(task)

    thread = threading.Thread(target=run)
    thread.start()
    try:
        yield
    finally:
        loop.call_soon_threadsafe(task.cancel)
        thread.join()
        loop.close()


def publish_all():
    for scope_id in set(OutboxItem.objects.values_list("scope_id", flat=True)):
        publish(scope_id, quick=False)


def certify(name, folder, *options):
    call_command("certify_edge", name, "--out", folder, *options)
    return Identity.within(folder, name)


def enrol_and_start(edge):
    certify("edge-1", edge.identity.key.parent)
    edge.process.start()


def shown_by(edge):
    context = new_credentials().context
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    with context.wrap_socket(socket.create_connection(edge.control)) as connection:
        return x509.load_der_x509_certificate(connection.getpeercert(binary_form=True))


def wait_for_problem(text):
    wait_for(lambda: text in Edge.objects.get(name="edge-1").link_problem, text)
    assert not Edge.objects.get(name="edge-1").is_connected


def test_an_edges_certificate_renews_itself_and_outlasts_a_restart(edge):
    enrol_and_start(edge)
    with pushing():
        wait_for(everything_is_live)
        first = shown_by(edge)
        assert first.not_valid_after_utc - timezone.now() <= timedelta(days=30)
        edges.reissue_fleet_certificates()
        wait_for(lambda: not edges.awaiting_renewal())
        second = shown_by(edge)
        assert (second != first, second.public_key()) == (True, first.public_key())
    edge.stop()
    edge.process.start()
    with pushing():
        wait_for(everything_is_live)
        assert shown_by(edge) == second


def test_the_workers_certificate_is_replaced_without_the_edge_counting_as_away(edge, monkeypatch, caplog):
    made = []
    monkeypatch.setattr("selvedge_workers.push.credentials.WORKER_LIFETIME", timedelta(seconds=1))
    monkeypatch.setattr("selvedge_workers.push.dialer.new_credentials", lambda: made.append(1) or new_credentials())
    enrol_and_start(edge)
    with pushing():
        wait_for(everything_is_live)
        caplog.clear()
        before = len(made)
        wait_for(lambda: len(made) >= before + 2)
        wait_for(everything_is_live)
    assert "Cannot reach" not in caplog.text


def test_an_edge_that_was_away_past_its_expiry_waits_for_the_operators_word(edge, monkeypatch):
    with monkeypatch.context() as long_ago:
        long_ago.setattr(edges, "EDGE_LIFETIME", timedelta(minutes=-1))
        enrol_and_start(edge)
    with pushing():
        wait_for_problem("selvedge manage readmit_edge edge-1")
        call_command("readmit_edge", "edge-1")
        wait_for(lambda: shown_by(edge).not_valid_after_utc > timezone.now() + timedelta(days=29))
        wait_for(everything_is_live)
    with pytest.raises(CommandError, match="has not expired"):
        call_command("readmit_edge", "edge-1")


def test_certifying_a_new_key_shuts_out_the_old_one(edge, tmp_path):
    enrol_and_start(edge)
    with pushing():
        wait_for(everything_is_live)
        certify("edge-1", tmp_path / "successor")
        wait_for_problem("another key")


def test_one_edge_cannot_pose_as_another(edge, other, tmp_path):
    certify("edge-1", tmp_path / "genuine")
    for name in ("ca", "certificate", "key"):
        getattr(edge.identity, name).write_bytes(getattr(other, name).read_bytes())
    edge.process.start()
    with pushing():
        wait_for_problem("mismatch")


def test_an_edge_cannot_pose_as_a_worker(edge, other):
    enrol_and_start(edge)
    as_worker, as_edge = new_credentials().context, ssl.create_default_context(cadata=authority_for(Purpose.EDGES).pem)
    as_edge.load_cert_chain(other.certificate, other.key)

    def is_answered(context):
        context.check_hostname = False
        with suppress(OSError), harness.Worker(edge.control, context) as worker:
            return worker.call(hello=edge_pb2.Hello()).HasField("inventory")
        return False

    wait_for(lambda: is_answered(as_worker))
    assert not is_answered(as_edge)


def test_an_edge_without_a_certificate_says_how_to_get_one(edge):
    with pushing():
        wait_for_problem("selvedge manage certify_edge edge-1")


@pytest.mark.usefixtures("files_for_workers")
def test_certificate_files_keep_working_and_give_way_without_a_visit_to_the_edge(edge, settings, tmp_path, caplog):
    edge.start()
    with pushing():
        wait_for(everything_is_live)
        certify("edge-1", tmp_path / "unused", "--public-key", edge.identity.certificate)
        wait_for(lambda: "Renewed the certificate of edge-1" in caplog.text)
    settings.FLEET_CA = settings.FLEET_CERT = settings.FLEET_KEY = ""
    replace_ticket_seeds()
    publish_all()
    with pushing():
        wait_for(everything_is_live)
    assert shown_by(edge).issuer == authority_for(Purpose.EDGES).certificate.subject
    with pytest.raises(ssl.SSLError):
        edge.inventory()


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "No such file"), (b"ssh-ed25519 AAAA", "holds no public key")], ids=["none", "ssh"]
)
def test_certify_edge_refuses_what_is_no_key_and_keeps_the_present_one(edge, tmp_path, content, cause):
    certify("edge-1", tmp_path / "out")
    before = Edge.objects.get().key_digest
    if content:
        (tmp_path / "given").write_bytes(content)
    with pytest.raises(CommandError, match=cause):
        certify("edge-1", tmp_path / "out", "--public-key", tmp_path / "given")
    assert Edge.objects.get().key_digest == before


@pytest.fixture
def heard(monkeypatch):
    """Each request to any edge, with its reply."""
    exchange, exchanges = Connection.exchange, []

    async def overheard(connection, request):
        reply = await exchange(connection, request)
        exchanges.append((edge_pb2.Request.FromString(request), reply))
        return reply

    monkeypatch.setattr(Connection, "exchange", overheard)
    return exchanges


def inventories(heard):
    return [reply.inventory for request, reply in heard if request.HasField("hello")]


@pytest.mark.usefixtures("files_for_workers")
def test_a_link_outlasts_other_edges_coming_and_going(edge, heard):
    edge.start()
    with pushing():
        make_live()
        other = set_edge("edge-2", f"127.0.0.1:{harness.free_port()}", [], actor=SYSTEM)
        wait_for(lambda: Edge.objects.get(id=other.id).link_problem)
        remove_edge(other, actor=SYSTEM)
        make_live()
    assert len(inventories(heard)) == 1


@pytest.mark.usefixtures("files_for_workers")
def test_a_new_edge_is_told_that_it_is_filled_after_its_last_zone(edge, site, heard):
    Edge.objects.update(is_filled=False)
    publish_all()
    edge.start()
    with pushing():
        wait_for(lambda: Edge.objects.get().is_filled)
    before = takewhile(lambda request: not request.ping.holds_everything, (request for request, _ in heard))
    assert site.id.bytes in {update.scope_id for request in before for update in request.updates.updates}


@pytest.mark.usefixtures("files_for_workers")
def test_on_reconnecting_an_edge_lists_only_where_it_differs_and_lost_receipts_come_back(edge, site, heard):
    edge.start()
    with pushing():
        make_live()
        wait_for(lambda: Edge.objects.get().caught_up_on)
        make_live()
    assert lags() == {}
    site.add("new", "TXT", "news")
    publish_all()
    assert [lag.scopes for lag in lags().values()] == [1]
    Holding.objects.exclude(scope_id=site.id).delete()
    with pushing():
        wait_for(everything_is_live)
    inventory = inventories(heard)[-1]
    assert (len(inventory.matching_shelves), inventory.zone_count) == (SHELF_COUNT - 1, 2)
    assert {shelf_of(UUID(bytes=scope.id)) for scope in inventory.scopes} == {shelf_of(site.id)}
    assert edge.values(f"new.{site.name}", "TXT") == ['"news"']


@pytest.mark.usefixtures("files_for_workers")
def test_a_scope_with_an_audience_is_on_no_other_edge(edge, site):
    def is_held_with(audience):
        news = {"audience": audience, "version": F("version") + 1, "published_on": Now()}
        Publication.objects.filter(scope_id=site.id).update(**news)
        announce(PUBLISHED_CHANNEL, site.id.bytes)
        wait_for(everything_is_live)
        return site.id.bytes in edge.inventory()

    publish_all()
    edge.start()
    with pushing():
        make_live()
        assert [is_held_with(each) for each in ([], [Edge.objects.get().id], [uuid4()], None)] == [False, True] * 2
    Publication.objects.filter(scope_id=site.id).update(audience=[], version=F("version") + 1)
    with pushing():
        wait_for(lambda: site.id.bytes not in edge.inventory())


@contextmanager
def pushing_as_to_an_older_edge(site, monkeypatch, newest_kind=0):
    """Gives the site's updates."""
    exchange, updates = Connection.exchange, []

    async def as_an_older_edge(connection, request):
        asked = edge_pb2.Request.FromString(request)
        assert newest_kind or asked.WhichOneof("body") in ("hello", "ping", "updates")
        updates.extend(update for update in asked.updates.updates if update.scope_id == site.id.bytes)
        reply = await exchange(connection, request)
        if reply.HasField("inventory"):
            reply.inventory.newest_entry_kind = newest_kind
        return reply

    with monkeypatch.context() as older:
        older.setattr(Connection, "exchange", as_an_older_edge)
        if not newest_kind:
            older.setattr(link, "Collector", None)  # which would wait, and then swallow the assertion above
        with pushing():
            yield updates


def status_of(edge, host):
    with closing(http.client.HTTPConnection(*edge.http)) as connection:
        connection.request("GET", "/", headers={"Host": host})
        return connection.getresponse().status


def receipt_of(scope_id):
    version = Version(scope_id, Publication.objects.get(scope_id=scope_id).version)
    return receipts([version])[version].edges[0]


def make_live():
    publish_all()
    wait_for(everything_is_live)


@pytest.mark.usefixtures("files_for_workers")
def test_an_edge_from_before_https_gets_all_else_and_the_rest_once_upgraded(edge, site, monkeypatch):
    def holds(scope_id, below):
        stored = Entry.objects.filter(scope_id=scope_id, value__isnull=False, key__lt=bytes([below]))
        return edge.inventory()[scope_id.bytes].digest == digest_of(dict(stored.values_list("key", "value")))

    def write_inventory(*differences):
        counted_as_older.append(Edge.objects.get().predates_https)
        ledger.write_inventory(*differences)

    site.member.call("PATCH", f"{site.path}/settings/always_use_https", {"value": "on"})
    edge.start()
    with pushing_as_to_an_older_edge(site, monkeypatch) as updates:
        make_live()
        site.member.call("PATCH", f"{site.path}/settings/ssl", {"value": "full"})
        make_live()
        site.add("new", "TXT", "news")
        make_live()
        assert edge.values(f"new.{site.name}", "TXT") == ['"news"']
        assert [bool(update.base_digest) for update in updates] == [True] * 3  # none had to be sent whole
        assert all(holds(scope_id, edge_pb2.PLATFORM_TLS) for scope_id in (site.id, PLATFORM.id))
        assert not holds(site.id, 0xFF)
        assert "upgraded" in receipt_of(site.id).reason
    counted_as_older = []
    monkeypatch.setattr(link, "write_inventory", write_inventory)
    with pushing():
        wait_for(lambda: holds(site.id, 0xFF) and holds(PLATFORM.id, 0xFF))
    assert not Edge.objects.get().predates_https
    assert counted_as_older[0]  # or its old receipts would vouch for certificates that it lacks


@pytest.mark.usefixtures("files_for_workers")
def test_an_edge_from_before_https_proxies_no_host_that_requires_a_client_certificate(edge, site, monkeypatch):
    def proxied_with(*hosts, required=True):
        body = {"hostnames": [f"{host}.{site.name}" for host in hosts], "required": required}
        site.member.call("PUT", f"{site.path}/certificate_authorities/hostname_associations", body)
        make_live()
        return [host for host in ("www", "api", "a.iot", "other") if status_of(edge, f"{host}.{site.name}") == 200]

    edge.start()
    with serving(lambda _: (200, {}, b"")) as port, pushing_as_to_an_older_edge(site, monkeypatch):
        for name in ("www", "api", "a.iot", "*"):
            site.add(name, "A", "127.0.0.1", proxied=True, settings={"origin_port": port})
        assert proxied_with("api", required=False) == ["www", "api", "a.iot", "other"]
        assert proxied_with("api") == ["www", "a.iot", "other"]
        assert proxied_with("*.iot", "other") == ["www", "api"]
        assert edge.values(f"a.iot.{site.name}") == ["127.0.0.1"]
        assert proxied_with() == ["www", "api", "a.iot", "other"]


@pytest.mark.usefixtures("files_for_workers")
def test_an_edge_without_a_firewall_proxies_no_zone_to_which_rules_apply(edge, site, site_of, stranger, monkeypatch):
    sites = [site, site_of(site.member, "blog.test"), site_of(stranger, "other.test")]

    def proxies(*expected):
        make_live()
        wait_for(lambda: tuple(status_of(edge, each.name) == 200 for each in sites) == expected)
        assert tuple(receipt_of(each.id).state == "serving" for each in sites) == expected

    edge.start()
    with serving(lambda _: (200, {}, b"")) as port:
        for each in sites:
            each.add("@", "A", "127.0.0.1", proxied=True, settings={"origin_port": port})
        with pushing_as_to_an_older_edge(site, monkeypatch):
            proxies(True, True, True)
            put_rules(site.member, site.path, rule())
            site.add("new", "TXT", "news")
            proxies(False, True, True)
            assert "no firewall" in receipt_of(site.id).reason
            assert edge.values(f"new.{site.name}", "TXT") == ['"news"']
            put_rules(site.member, site.member.account, rule())
            proxies(False, False, True)
            put_rules(site.member, site.member.account)
            proxies(False, True, True)
        put_rules(stranger, stranger.account, rule())  # while the edge is away
        with pushing_as_to_an_older_edge(site, monkeypatch):
            proxies(False, True, False)
        with pushing():
            proxies(True, True, True)


@pytest.mark.usefixtures("files_for_workers")
def test_an_edge_from_before_apps_does_not_count_as_serving_a_zone_that_has_some(edge, site, monkeypatch):
    def state_after(*write):
        site.member.call(*write)
        make_live()
        return receipt_of(site.id).state

    redirect = {"redirects": [{"expression": "true", "target_url": "/new"}]}
    apps = [installing.publish(site.member, manifest) for manifest in (installing.widget(), redirect)]
    paths = [installing.install(site.member, site.path, app, enabled=False) for app in apps]
    edge.start()
    with pushing_as_to_an_older_edge(site, monkeypatch, edge_pb2.CHALLENGE_KEYS) as updates:
        for path in paths:
            assert state_after("PATCH", path, {"enabled": True}) == "refused"
            assert "no apps, redirects or header rules" in receipt_of(site.id).reason
            assert state_after("PATCH", path, {"enabled": False}) == "serving"
    assert max(put.key[0] for update in updates for put in update.puts) < edge_pb2.TRAFFIC


def test_receipts_can_name_every_newer_kind_of_entry():
    newer = {kind for kind in edge_pb2.EntryKind.values() if kind > edge_pb2.FLOOD_LIMITS}
    assert newer - NEWER_FEATURES.keys() == {edge_pb2.PURGE_MARK, edge_pb2.PRIVACY, edge_pb2.ROSTER}


@pytest.mark.usefixtures("files_for_workers")
def test_an_edge_from_before_rewrites_gets_the_rest_but_no_origin_that_they_may_guard(edge, site, monkeypatch):
    owner, maintenance = site.member, f"{site.path}/settings/maintenance"

    def outcome(status):
        make_live()
        assert status_of(edge, site.name) == status
        return receipt_of(site.id).state

    edge.start()
    with serving(lambda _: (200, {}, b"")) as port:
        site.add("@", "A", "127.0.0.1", proxied=True, settings={"origin_port": port})
        with pushing_as_to_an_older_edge(site, monkeypatch, edge_pb2.FLOOD_LIMITS) as updates:
            put_rules(owner, site.path, new_url(path="/public"), phase=REWRITES)
            assert (outcome(404), "URL rewrites" in receipt_of(site.id).reason) == ("refused", True)
            assert edge.values(site.name) == ["127.0.0.1"]
            put_rules(owner, site.path, phase=REWRITES)
            assert outcome(200) == "serving"
            owner.call("PATCH", maintenance, {"value": {"enabled": True}})
            assert outcome(404) == "refused"
            owner.call("PATCH", maintenance, {"value": {"enabled": False}})
            owner.call("POST", f"{site.path}/pagerules", page_rule(f"{site.name}/*"))
            owner.call("POST", f"{add_list(owner, 'moves', 'redirect')}/items", [item(site.name)])
            assert (outcome(302), receipt_of(owner.organization.id).state) == ("serving", "refused")
            put_rules(owner, site.path, new_url(path="/public"), phase=REWRITES)
            make_live()
        assert max(put.key[0] for update in updates for put in update.puts) <= edge_pb2.FLOOD_LIMITS
        with pushing():
            wait_for(lambda: status_of(edge, site.name) == 302 and receipt_of(site.id).state == "serving")
