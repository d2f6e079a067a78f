from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from selvedge.api.errors import Invalid, NotFound
from selvedge.changes.models import Change, OutboxItem, Scope
from selvedge.changes.recording import changing, previewing
from selvedge.dns.actions import create_record
from selvedge.dns.drafts import draft_record
from selvedge.zones.actions import create_zone, delete_zone, set_paused
from selvedge.zones.models import Zone


@pytest.fixture
def zone(owner):
    return create_zone(owner.organization, "shop.test", actor=owner.actor)


def add(zone, name, actor):
    create_record(zone, draft_record(zone.name, {"name": name, "type": "A", "content": "192.0.2.1"}), actor=actor)


def traces(zone):
    counts = (model.objects.filter(scope_id=zone.id).count() for model in (Change, OutboxItem))
    return Scope.objects.get(id=zone.id).version, *counts, zone.records.count()


def test_nested_actions_make_one_change_with_one_version(zone, owner):
    with changing(zone, actor=owner.actor):
        add(zone, "a", owner.actor)
        add(zone, "b", owner.actor)
    change = Change.objects.get(scope_id=zone.id, version=2)
    assert (change.summary, change.actor_email) == ("Added 2 DNS records", "owner@example.test")
    assert sorted(OutboxItem.objects.get(scope_id=zone.id, version=2).topics) == [
        "name:a.shop.test",
        "name:b.shop.test",
    ]
    assert traces(zone) == (2, 2, 2, 2)


def test_a_refusal_a_preview_and_an_edit_of_nothing_leave_no_trace(zone, owner, django_capture_on_commit_callbacks):
    def add_twice():
        with changing(zone, actor=owner.actor):
            add(zone, "a", owner.actor)
            add(zone, "a", owner.actor)

    with django_capture_on_commit_callbacks() as wake_ups:
        with pytest.raises(Invalid):
            add_twice()
        with previewing():
            add(zone, "b", owner.actor)
        set_paused(zone, False, actor=owner.actor)
    assert (traces(zone), wake_ups) == ((1, 1, 1, 0), [])


def test_a_write_to_a_zone_that_has_just_gone_is_not_found(zone, owner):
    delete_zone(Zone.objects.get(id=zone.id), actor=owner.actor)
    with pytest.raises(NotFound):
        add(zone, "late", owner.actor)


@pytest.mark.django_db(transaction=True)
def test_concurrent_writers_are_numbered_without_gaps(zone, owner):
    def write(number):
        try:
            add(Zone.objects.get(id=zone.id), f"h{number}", owner.actor)
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(write, range(30)))
    assert sorted(Change.objects.filter(scope_id=zone.id).values_list("version", flat=True)) == list(range(1, 32))


@pytest.mark.django_db(transaction=True)
def test_a_locked_zone_holds_up_no_other(zone, owner):
    other = create_zone(owner.organization, "blog.test", actor=owner.actor)

    def write():
        try:
            add(other, "a", owner.actor)
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as thread, changing(zone, actor=owner.actor):
        add(zone, "a", owner.actor)
        thread.submit(write).result(timeout=30)
    assert other.records.count() == 1
