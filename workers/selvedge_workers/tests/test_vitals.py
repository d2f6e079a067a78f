"""Edges' vitals and crash reports, on their way into the database and the operators' mail."""

import asyncio
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from selvedge.changes.actors import SYSTEM
from selvedge.changes.encryption import decrypt
from selvedge.contract.vitals_pb2 import CrashReport, Vitals
from selvedge.fleet.actions import remove_edge, set_edge
from selvedge.fleet.models import Edge
from selvedge.mail.models import OutgoingMail
from selvedge.operators.actions.operators import promote
from selvedge.vitals.models import Crash, CrashNotice, EdgeVitals, Sample
from selvedge.vitals.notices import PAUSE, REMINDER_AFTER, mail_crashes
from selvedge.vitals.periods import Counts, periods
from selvedge.vitals.retention import CRASHES_LAST, MAX_CRASHES_OF_AN_EDGE, forget_old_vitals
from selvedge_workers.collect import vitals as collecting
from selvedge_workers.collect.vitals import Examiner, store_vitals

RUN, NEXT_RUN = b"1" * 16, b"2" * 16
MOST = 2**64 - 1


@pytest.fixture
def edge(db):
    set_edge("edge-1", control_address="127.0.0.1:9", public_addresses=["127.0.0.1"], actor=SYSTEM)
    return Edge.objects.get()


def crash(number, count=1, **fields):
    defaults = {"role": "server", "signal": "SIGSEGV", "version": "1.2", "backtrace": "parse (selvedge-edge+0x1)\nmain"}
    return CrashReport(id=number.to_bytes(16), count=count, **defaults | fields)


def report(edge, *crashes, run=RUN, **fields):
    store_vitals(edge.id, Vitals(run=run, crash_reports=crashes, **fields))
    return timezone.now()


def test_a_period_counts_each_request_once_across_repeats_and_restarts(edge):
    start = timezone.now()
    first = report(edge, requests=1000, own_errors=50, uptime_ms=10_000)
    assert EdgeVitals.objects.get().requests_per_second == 100
    report(edge, requests=1010, own_errors=51)
    second = report(edge, requests=1010, own_errors=51)
    last = report(edge, run=NEXT_RUN, requests=5, threats=2, crashes=1)

    assert periods([edge.id], first, second)[edge.id].counts == Counts(requests=10, own_errors=1)
    assert periods([edge.id], second)[edge.id].counts == Counts(requests=5, threats=2, crashes=1)
    # What an edge had counted before its first report happened at no known time.
    assert periods([edge.id], start)[edge.id].counts.requests == 15
    assert periods([edge.id], last) == {}


def test_old_samples_are_thinned_without_losing_a_count(edge):
    start = timezone.now().replace(minute=0, second=0, microsecond=0) - timedelta(hours=4)
    moments = [start - timedelta(days=8), *(start + timedelta(minutes=minute) for minute in range(20)), timezone.now()]
    Sample.objects.bulk_create(Sample(edge=edge, taken_on=on, requests=number) for number, on in enumerate(moments))
    forget_old_vitals()
    assert list(Sample.objects.order_by("taken_on").values_list("requests", flat=True)) == [5, 10, 15, 20, 21]


def test_an_idle_edge_costs_only_a_heartbeat(monkeypatch):
    class Recording:
        async def run(self, *_):
            written.append(now)

    async def follow():
        nonlocal now
        for now in range(100, 130):
            if examiner.question() is not None:
                await examiner.take(Vitals(run=RUN, uptime_ms=now, load_permille=now, requests=int(now >= 120)))

    written, now, examiner = [], 0, Examiner(None, Recording())
    monkeypatch.setattr(collecting, "monotonic", lambda: now)
    asyncio.run(follow())
    assert written == [100, 102, 112, 120, 122]


def test_whatever_an_edge_sends_is_stored_within_bounds(edge):
    wild = {"role": "a\0\n" * 999, "backtrace": "\0" * 9999 + "\n" * 9999, "exit_status": 2**32 - 1}
    numbers = dict.fromkeys([*Counts._fields, "uptime_ms", "memory_bytes", "connections"], MOST)
    ancient = crash(2, seconds_since_last=int(CRASHES_LAST.total_seconds()) + 1)
    crashes = crash(1, MOST, seconds_since_first=MOST, **wild), crash(1, MOST, **wild), ancient, CrashReport(count=1)
    for run in (RUN, NEXT_RUN, b""):
        report(edge, *crashes, run=run, version="\0", cores=2**32 - 1, **numbers)
    assert Crash.objects.get().role.startswith(r"a\x00\x0a")

    for start in range(10, 210, 40):
        report(edge, *(crash(number) for number in range(start, start + 40)))
    assert Crash.objects.count() == MAX_CRASHES_OF_AN_EDGE
    remove_edge(edge, actor=SYSTEM)
    report(edge, crash(1))
    assert [model.objects.count() for model in (Crash, Sample, EdgeVitals)] == [0, 0, 0]


def test_a_crash_is_mailed_at_once_and_a_loop_only_now_and_then(edge, member, owner):
    operator = member("operator").user
    promote(operator, actor=SYSTEM)

    def mail_after(age):
        OutgoingMail.objects.all().delete()
        CrashNotice.objects.update(sent_on=F("sent_on") - age)
        Crash.objects.update(mailed_on=F("mailed_on") - age)
        mail_crashes()
        assert {mail.recipient for mail in OutgoingMail.objects.all()} <= {operator.email}
        return "".join(decrypt(bytes(mail.body)) for mail in OutgoingMail.objects.all())

    report(edge, crash(1))
    text = mail_after(timedelta())
    assert "edge-1: server ended with SIGSEGV" in text
    assert "\n    parse (selvedge-edge+0x1)\n    main" in text

    report(edge, crash(1, 5000), *(crash(number, signal="", exit_status=1) for number in range(2, 14)))
    assert not mail_after(timedelta())
    text = mail_after(PAUSE)
    assert (text.count("exit status 1"), "And 2 more." in text, "SIGSEGV" in text) == (10, True, False)
    assert not mail_after(PAUSE)
    assert "5,000 times" in mail_after(REMINDER_AFTER)
    assert not mail_after(REMINDER_AFTER)
    assert Crash.objects.count() == 13
