import asyncio

import pytest
from django.utils import timezone

from selvedge.changes.actors import SYSTEM
from selvedge.fleet.actions import set_edge
from selvedge.fleet.background import DatabaseThreads
from selvedge.fleet.models import Edge
from selvedge_workers.push.leases import Holder
from selvedge_workers.push.targets import SetBack, Targets


def kept(holder):
    return [lease.was_ours for lease in holder.renew()]


def test_a_former_holder_neither_keeps_an_edge_nor_speaks_for_it(transactional_db):
    edge = set_edge("edge-1", "127.0.0.1:1", [], actor=SYSTEM)
    first, second = Holder(), Holder()
    assert (kept(first), kept(first)) == ([False], [True])
    Edge.objects.update(lease_ends_on=timezone.now())
    assert kept(second) == [False]
    second.report_up(edge.id, 0)
    first.report_down(edge.id, "it did not answer in time")
    assert Edge.objects.get().link_is_up


def test_a_database_that_was_set_back_by_one_renewal_shows(transactional_db):
    set_edge("edge-1", "127.0.0.1:1", [], actor=SYSTEM)
    holder = Holder()
    holder.renew()
    holder.renew()
    Edge.objects.update(lease_turn=1)
    assert kept(holder) == [False]


def test_so_does_one_that_was_set_back_between_two_renewals(site):
    targets = Targets(DatabaseThreads(1), on_change=lambda scope_id: None)
    earlier = site.publish()
    site.add("www", "A", "192.0.2.1")
    site.publish()
    asyncio.run(targets.poll())
    asyncio.run(targets.refuse_if_set_back())
    earlier.save()
    with pytest.raises(SetBack):
        asyncio.run(targets.refuse_if_set_back())
