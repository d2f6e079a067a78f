from uuid import uuid4

import pytest

from selvedge.changes.scopes import CANDIDATE, PLATFORM
from selvedge.contract import edge_pb2
from selvedge_workers.digest import EMPTY
from selvedge_workers.push.backlog import EXAMINED_AT_ONCE, MAX_SCOPES_IN_PARCEL, Backlog, Lane
from selvedge_workers.push.older_edges import Release
from selvedge_workers.push.parcels import Want
from selvedge_workers.push.shelves import SHELF_COUNT
from selvedge_workers.push.stock import Held, Stock
from selvedge_workers.push.targets import Target, Targets

EDGE, ZONE, ORGANIZATION = uuid4(), uuid4(), uuid4()


def target(version, requires=None):
    return Target(version, bytes([version]) * 32, 100, requires)


def held(version):
    return Held(version, target(version).digest)


@pytest.fixture
def targets():
    return Targets(database=None, on_change=lambda scope_id, previous: None)


def connect(targets, holdings):
    """An edge that lists all that it holds."""
    scopes = [
        edge_pb2.HeldScope(id=key.bytes, is_zone=key != ORGANIZATION, **each._asdict())
        for key, each in holdings.items()
    ]
    return Backlog(EDGE, targets, Stock.of(EDGE, edge_pb2.Reply(inventory={"scopes": scopes}), targets, {}))


def announce(targets, backlog, scope_id, new):
    previous = targets[scope_id]
    targets.learn(scope_id, new)
    backlog.on_published({scope_id: previous})


def publish(targets, backlog, version):
    announce(targets, backlog, ZONE, target(version))


def deliver(backlog, lane):
    scope_ids = [want.scope_id for want in backlog.take(lane)]
    for scope_id in scope_ids:
        backlog.applied(scope_id, backlog.target(scope_id))
    return scope_ids


def test_changes_made_during_a_push_go_as_one_delta_after_it(targets):
    targets.learn(ZONE, target(1))
    backlog = connect(targets, {ZONE: held(1)})
    publish(targets, backlog, 2)
    assert backlog.take(Lane.QUICK) == (Want(ZONE, 2, *held(1)),)
    publish(targets, backlog, 3)
    publish(targets, backlog, 4)
    assert not backlog.has_work(Lane.QUICK)
    backlog.applied(ZONE, target(2))
    assert backlog.take(Lane.QUICK) == (Want(ZONE, 4, *held(2)),)


def test_an_edge_with_another_base_or_a_later_version_gets_the_whole_scope_on_the_second_connection(targets):
    targets.learn(ZONE, target(3))
    behind = connect(targets, {ZONE: held(2)})
    behind.take(Lane.BULK)
    behind.wrong_base(ZONE)
    for backlog in (behind, connect(targets, {ZONE: held(9)})):
        assert (backlog.take(Lane.QUICK), backlog.take(Lane.BULK)) == ((), (Want(ZONE, 3),))


def test_a_refused_version_is_not_sent_again_but_its_successor_is(targets):
    backlog = connect(targets, {})
    publish(targets, backlog, 1)
    backlog.take(Lane.QUICK)
    backlog.refused(ZONE, 1)
    assert not any(map(backlog.has_work, Lane))
    publish(targets, backlog, 2)
    assert backlog.take(Lane.QUICK) == (Want(ZONE, 2, 0, EMPTY),)


def test_a_zone_waits_for_its_organization(targets):
    targets.learn(ZONE, target(1, requires=ORGANIZATION))
    targets.learn(ORGANIZATION, target(1))
    backlog = connect(targets, {})
    assert [want.scope_id for want in backlog.take(Lane.BULK)] == [ORGANIZATION]
    backlog.applied(ORGANIZATION, target(1))
    assert [want.scope_id for want in backlog.take(Lane.QUICK)] == [ZONE]


@pytest.mark.parametrize(("zones", "gone", "is_withheld"), [(99, 99, False), (1000, 100, False), (999, 100, True)])
def test_removing_many_zones_on_reconnecting_waits_for_the_operator(targets, zones, gone, is_withheld):
    holdings = {uuid4(): held(1) for _ in range(zones)}
    for scope_id in list(holdings)[gone:]:
        targets.learn(scope_id, target(1))
    backlog = connect(targets, holdings)
    assert (backlog.withheld_zones, backlog.has_work(Lane.BULK)) == ((gone, False) if is_withheld else (0, True))
    backlog.release_removals()
    assert len(backlog.take(Lane.BULK)) == gone


def test_scopes_of_a_failed_transfer_go_again_whole_and_one_by_one_behind_the_others(targets):
    scopes = [uuid4() for _ in range(3)]
    for scope_id in scopes[:2]:
        targets.learn(scope_id, target(1))
    backlog = connect(targets, {})
    lost = backlog.take(Lane.BULK)
    announce(targets, backlog, scopes[2], target(1))
    backlog.add(scopes[2], Lane.BULK)
    for want in lost:
        backlog.unanswered(want.scope_id)
    assert [backlog.take(Lane.BULK) for _ in range(3)] == [
        (Want(scopes[2], 1, 0, EMPTY),),
        (Want(lost[0].scope_id, 1),),
        (Want(lost[1].scope_id, 1),),
    ]


@pytest.mark.parametrize("is_sent", [True, False], ids=["changed", "compiled alike"])
def test_a_zone_waits_for_the_version_of_its_organization_that_it_requires(targets, is_sent):
    targets.learn(ORGANIZATION, target(1))
    backlog = connect(targets, {ORGANIZATION: held(1)})
    announce(targets, backlog, ZONE, target(1, ORGANIZATION)._replace(requires_version=2))
    assert not backlog.has_work(Lane.QUICK)
    announce(targets, backlog, ORGANIZATION, target(2) if is_sent else target(1)._replace(version=2))
    if is_sent:
        assert [want.scope_id for want in backlog.take(Lane.QUICK)] == [ORGANIZATION]
        backlog.applied(ORGANIZATION, target(2))
    assert [want.scope_id for want in backlog.take(Lane.QUICK)] == [ZONE]


def test_what_is_published_while_an_edge_answers_a_hello_is_owed_though_its_shelf_matched(targets):
    targets.learn(ZONE, target(2))
    reply = edge_pb2.Reply(inventory={"matching_shelves": range(SHELF_COUNT)})
    assert Stock.of(EDGE, reply, targets, {}).differences == {}
    assert Stock.of(EDGE, reply, targets, {ZONE: target(1)}).differences == {ZONE: held(1)}


def test_a_new_edge_gets_each_of_many_zones_once_and_a_change_does_not_queue_behind_them(targets):
    zones = [uuid4() for _ in range(3 * EXAMINED_AT_ONCE)]
    organizations = [uuid4() for _ in range(len(zones) // 10)]
    targets.learn(PLATFORM.id, target(1))
    for number, scope_id in enumerate(zones):
        targets.learn(organizations[number // 10], target(1, PLATFORM.id))
        targets.learn(scope_id, target(1, organizations[number // 10]))
    backlog, sent = connect(targets, {}), []
    while not backlog.is_idle():
        assert not backlog.is_filled()
        sent += deliver(backlog, Lane.BULK)
        announce(targets, backlog, ZONE, target(targets[ZONE].version + 1))
        quick = deliver(backlog, Lane.QUICK) + deliver(backlog, Lane.QUICK)
        assert quick.index(ZONE) <= MAX_SCOPES_IN_PARCEL
        sent += [scope_id for scope_id in quick if scope_id != ZONE]
    assert sorted(sent) == sorted([PLATFORM.id, *organizations, *zones])
    publish(targets, backlog, 200)
    assert backlog.is_filled()


@pytest.mark.parametrize(("is_failure", "is_filled"), [(False, True), (True, False)], ids=["refused", "disk full"])
def test_one_tenants_refused_scope_keeps_no_edge_out_of_service(targets, is_failure, is_filled):
    for scope_id, requires in {PLATFORM.id: None, ORGANIZATION: PLATFORM.id, ZONE: ORGANIZATION}.items():
        targets.learn(scope_id, target(1, requires))
    backlog = connect(targets, {PLATFORM.id: held(1)})
    backlog.take(Lane.BULK)
    backlog.refused(ORGANIZATION, 1, is_failure=is_failure)
    assert backlog.is_filled() == is_filled


def test_after_a_restore_a_zones_successor_goes_only_once_the_zone_is_back(targets):
    successor = uuid4()
    targets.learn(ORGANIZATION, target(1))
    targets.learn(ZONE, target(1, ORGANIZATION))
    backlog = connect(targets, {successor: held(5)})
    turns = [deliver(backlog, lane) for lane in (Lane.BULK, Lane.BULK, Lane.QUICK, Lane.BULK)]
    assert turns == [[ORGANIZATION], [], [ZONE], [successor]]
    assert backlog.is_settled()


def candidate(version, audience, promoted=0):
    return target(version, PLATFORM.id)._replace(audience=audience, requires_version=promoted)


def test_a_canary_keeps_a_promoted_candidate_until_it_has_the_platform_that_replaces_it(targets):
    targets.learn(PLATFORM.id, target(1))
    targets.learn(CANDIDATE.id, candidate(1, [EDGE]))
    backlog = connect(targets, {PLATFORM.id: held(1), CANDIDATE.id: held(1)})
    announce(targets, backlog, CANDIDATE.id, candidate(2, [], promoted=2))
    assert not any(map(backlog.has_work, Lane))
    announce(targets, backlog, PLATFORM.id, target(2))
    assert [deliver(backlog, Lane.QUICK) for _ in range(3)] == [[PLATFORM.id], [CANDIDATE.id], []]


def test_a_reverted_candidate_goes_though_other_removals_wait_for_the_operator(targets):
    targets.learn(PLATFORM.id, target(1))
    targets.learn(CANDIDATE.id, candidate(2, []))
    backlog = connect(targets, {key: held(1) for key in (PLATFORM.id, CANDIDATE.id, *(uuid4() for _ in range(100)))})
    assert (deliver(backlog, Lane.BULK), backlog.withheld_zones) == ([CANDIDATE.id], 100)


def test_an_edge_without_a_firewall_is_owed_nothing_of_a_scope_that_is_empty_for_it(targets):
    targets.learn(PLATFORM.id, target(1)._replace(has_firewall=True))
    targets.learn(CANDIDATE.id, candidate(1, []))
    stock = Stock({}, set(), 0)
    backlog = Backlog(EDGE, targets, stock, Release(edge_pb2.HTTP_CHALLENGE))
    assert [want.scope_id for want in backlog.take(Lane.BULK)] == [PLATFORM.id]
    assert backlog.is_current(CANDIDATE.id)


def test_removals_follow_when_the_last_thing_owed_is_undone(targets):
    successor = uuid4()
    targets.learn(ZONE, target(2))
    backlog = connect(targets, {ZONE: held(1), successor: held(5)})
    announce(targets, backlog, ZONE, target(1)._replace(version=3))
    assert deliver(backlog, Lane.BULK) == [successor]
