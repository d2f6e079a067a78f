from uuid import uuid4

import pytest

from selvedge_workers.digest import EMPTY
from selvedge_workers.push.backlog import Backlog, Held, Lane
from selvedge_workers.push.parcels import Want
from selvedge_workers.push.targets import Target, Targets

ZONE, ORGANIZATION = uuid4(), uuid4()


def target(version, requires=None):
    return Target(version, bytes([version]) * 32, 100, requires)


def held(version):
    return Held(version, target(version).digest)


@pytest.fixture
def targets():
    return Targets(database=None, on_change=lambda scope_id: None)


def publish(targets, backlog, version):
    targets.learn(ZONE, target(version))
    backlog.add(ZONE)


def test_changes_made_during_a_push_go_as_one_delta_after_it(targets):
    targets.learn(ZONE, target(1))
    backlog = Backlog(targets, {ZONE: held(1)}, {ZONE})
    publish(targets, backlog, 2)
    assert backlog.take(Lane.QUICK) == (Want(ZONE, 2, *held(1)),)
    publish(targets, backlog, 3)
    publish(targets, backlog, 4)
    assert not backlog.has_work(Lane.QUICK)
    backlog.applied(ZONE, target(2))
    assert backlog.take(Lane.QUICK) == (Want(ZONE, 4, *held(2)),)


def test_an_edge_with_another_base_or_a_later_version_gets_the_whole_scope_on_the_second_connection(targets):
    targets.learn(ZONE, target(3))
    behind = Backlog(targets, {ZONE: held(2)}, {ZONE})
    behind.take(Lane.BULK)
    behind.wrong_base(ZONE)
    for backlog in (behind, Backlog(targets, {ZONE: held(9)}, {ZONE})):
        assert (backlog.take(Lane.QUICK), backlog.take(Lane.BULK)) == ((), (Want(ZONE, 3),))


def test_a_refused_version_is_not_sent_again_but_its_successor_is(targets):
    backlog = Backlog(targets, {}, set())
    publish(targets, backlog, 1)
    backlog.take(Lane.QUICK)
    backlog.refused(ZONE, 1)
    assert not any(map(backlog.has_work, Lane))
    publish(targets, backlog, 2)
    assert backlog.take(Lane.QUICK) == (Want(ZONE, 2, 0, EMPTY),)


def test_a_zone_waits_for_its_organization(targets):
    targets.learn(ZONE, target(1, requires=ORGANIZATION))
    targets.learn(ORGANIZATION, target(1))
    backlog = Backlog(targets, {}, set())
    assert [want.scope_id for want in backlog.take(Lane.BULK)] == [ORGANIZATION]
    backlog.applied(ORGANIZATION, target(1))
    assert [want.scope_id for want in backlog.take(Lane.QUICK)] == [ZONE]


@pytest.mark.parametrize(("zones", "gone", "is_withheld"), [(99, 99, False), (1000, 100, False), (999, 100, True)])
def test_removing_many_zones_on_reconnecting_waits_for_the_operator(targets, zones, gone, is_withheld):
    holdings = {uuid4(): held(1) for _ in range(zones)}
    for scope_id in list(holdings)[gone:]:
        targets.learn(scope_id, target(1))
    backlog = Backlog(targets, holdings, set(holdings))
    assert (backlog.withheld_zones, backlog.has_work(Lane.BULK)) == ((gone, False) if is_withheld else (0, True))
    backlog.release_removals()
    assert len(backlog.take(Lane.BULK)) == gone


def test_scopes_of_a_failed_transfer_go_again_whole_and_one_by_one_behind_the_others(targets):
    scopes = [uuid4() for _ in range(3)]
    for scope_id in scopes[:2]:
        targets.learn(scope_id, target(1))
    backlog = Backlog(targets, {}, set())
    lost = backlog.take(Lane.BULK)
    targets.learn(scopes[2], target(1))
    backlog.add(scopes[2], Lane.BULK)
    for want in lost:
        backlog.unanswered(want.scope_id)
    assert [backlog.take(Lane.BULK) for _ in range(3)] == [
        (Want(scopes[2], 1, 0, EMPTY),),
        (Want(scopes[0], 1),),
        (Want(scopes[1], 1),),
    ]


@pytest.mark.parametrize("is_sent", [True, False], ids=["changed", "compiled alike"])
def test_a_zone_waits_for_the_version_of_its_organization_that_it_requires(targets, is_sent):
    targets.learn(ORGANIZATION, target(1))
    backlog = Backlog(targets, {ORGANIZATION: held(1)}, set())
    targets.learn(ZONE, target(1, ORGANIZATION)._replace(requires_version=2))
    backlog.add(ZONE)
    assert not backlog.has_work(Lane.QUICK)
    targets.learn(ORGANIZATION, target(2) if is_sent else target(1)._replace(version=2))
    backlog.add(ORGANIZATION)
    if is_sent:
        assert [want.scope_id for want in backlog.take(Lane.QUICK)] == [ORGANIZATION]
        backlog.applied(ORGANIZATION, target(2))
    assert [want.scope_id for want in backlog.take(Lane.QUICK)] == [ZONE]
