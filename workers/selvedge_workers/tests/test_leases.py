import asyncio
import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from selvedge.changes.actors import SYSTEM
from selvedge.changes.scopes import PLATFORM
from selvedge.fleet.actions import set_edge
from selvedge.fleet.background import DatabaseThreads
from selvedge.fleet.models import Edge, Holding, Publication, PushWorker
from selvedge_workers.push import leases
from selvedge_workers.push.ledger import Ledger, Note
from selvedge_workers.push.targets import SetBack, Targets


@pytest.fixture
def enlist(transactional_db, monkeypatch):
    monkeypatch.setattr(leases, "LEASE", timedelta(hours=1))

    def enlist():
        holder = leases.Holder()
        holder.enlist()
        return holder

    return enlist


def kept(holder):
    return [lease.was_ours for lease in holder.renew({}).leases]


def let_lapse(holder):
    PushWorker.objects.filter(id=holder.id).update(present_until=timezone.now())
    Edge.objects.filter(lease_holder=holder.id).update(lease_ends_on=timezone.now())


async def write_out(ledger):
    writer = asyncio.create_task(ledger.run())
    await asyncio.wait([writer, asyncio.create_task(ledger.flush())], return_when=asyncio.FIRST_COMPLETED)


def test_a_former_holder_neither_keeps_an_edge_nor_speaks_for_it(enlist):
    edge = set_edge("edge-1", "127.0.0.1:1", [], actor=SYSTEM)
    first, second = enlist(), enlist()
    assert (kept(first), kept(first), kept(second)) == ([False], [True], [])
    let_lapse(first)
    assert (kept(second), kept(first)) == ([False], [])
    second.report_up(edge.id, 0)
    first.report_down(edge.id, "it did not answer in time")
    assert Edge.objects.get().link_is_up
    for holder, version in ((second, 2), (first, 1)):
        ledger = Ledger(holder.id, DatabaseThreads(1), None)
        ledger.note(Note(edge.id, PLATFORM.id, b"", version))
        asyncio.run(write_out(ledger))
    assert Holding.objects.get().version == 2


def test_workers_take_equal_shares_and_the_others_take_a_dead_ones(enlist):
    for number in range(6):
        set_edge(f"edge-{number}", "127.0.0.1:1", [], actor=SYSTEM)
    first, second, third = enlist(), enlist(), enlist()
    assert [len(kept(holder)) for holder in (first, second, third)] == [6, 0, 0]
    held, share = first.renew({})
    first.hand_over([lease.edge_id for lease in held[share:]])
    assert [kept(holder) for holder in (first, second, third)] == [[True] * 2, [False] * 2, [False] * 2]
    let_lapse(first)
    assert [sorted(kept(holder)) for holder in (second, third)] == [[False, True, True]] * 2
    third.leave()
    assert len(kept(second)) == 6


def test_a_publication_that_committed_too_late_for_the_polls_is_found(site):
    targets = Targets(DatabaseThreads(1), on_change=lambda scope_id, previous: None)
    asyncio.run(targets.poll())
    version = site.publish().version
    Publication.objects.update(published_on=timezone.now() - timedelta(hours=1))
    asyncio.run(targets.poll())
    assert targets[site.id].version == 0
    asyncio.run(targets.look_for_missed())
    assert targets[site.id].version == version


def test_a_database_that_was_set_back_by_one_renewal_shows(enlist):
    holder = enlist()
    holder.renew({})
    PushWorker.objects.update(turn=0)
    with pytest.raises(SetBack):
        holder.renew({})


def test_so_does_one_that_was_set_back_between_two_renewals(site):
    targets = Targets(DatabaseThreads(1), on_change=lambda scope_id, previous: None)
    earlier = site.publish()
    site.add("www", "A", "192.0.2.1")
    site.publish()
    asyncio.run(targets.poll())
    asyncio.run(targets.refuse_if_set_back())
    earlier.save()
    with pytest.raises(SetBack):
        asyncio.run(targets.refuse_if_set_back())


def test_a_link_that_ends_while_it_waits_for_the_ledger_loses_no_other_edges_receipt(enlist):
    edge, holder = set_edge("edge-1", "127.0.0.1:1", [], actor=SYSTEM), enlist()
    holder.renew({})
    database, may_go_on = DatabaseThreads(1), threading.Event()
    ledger = Ledger(holder.id, database, None)

    async def cancel_a_flush():
        busy = asyncio.create_task(database.run(may_go_on.wait))
        ledger.note(Note(edge.id, PLATFORM.id, b"", 1))
        link = asyncio.create_task(ledger.flush())
        await asyncio.sleep(0)
        link.cancel()
        await asyncio.wait([link])
        may_go_on.set()
        await busy
        await write_out(ledger)

    asyncio.run(cancel_a_flush())
    assert [holding.version for holding in Holding.objects.all()] == [1]
