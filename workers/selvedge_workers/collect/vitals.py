"""Keeps one edge's vitals, samples and crashes. Whatever the edge sends can be stored, and nothing is added twice."""

from datetime import datetime, timedelta
from time import monotonic
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from selvedge.contract.vitals_pb2 import CrashReport, Examine, Vitals
from selvedge.firewall.events.texts import to_text
from selvedge.fleet.background import DatabaseThreads
from selvedge.fleet.models import Edge
from selvedge.vitals.models import Crash, EdgeVitals, Sample
from selvedge.vitals.periods import HEARTBEAT, Counts
from selvedge.vitals.retention import CRASHES_LAST, drop_surplus_crashes

# Just under the collector's second turn.
INTERVAL_SECONDS = 1.9
MAX_COUNT = 2**62
MAX_REPORTS = 32
MAX_FRAMES = 32
MAX_FRAME = 200
MAX_NAME = 64
MAX_CORES = 512
MAX_AGE = timedelta(days=36500)


class Examiner:
    """While an edge's counts stand still, it writes only a heartbeat."""

    def __init__(self, edge_id: UUID, database: DatabaseThreads) -> None:
        self._edge_id, self._database = edge_id, database
        self._stored: Vitals | None = None
        self._was_busy = False
        self._due = self._heartbeat_due = 0.0

    def question(self) -> Examine | None:
        if monotonic() < self._due:
            return None
        return Examine(crash_mark=self._stored.crash_mark if self._stored else 0)

    async def take(self, vitals: Vitals) -> None:
        now = monotonic()
        self._due = now + INTERVAL_SECONDS
        is_busy = not self._stored or _news_in(vitals) != _news_in(self._stored)
        # Once more after traffic has ended, so that the rates fall to 0.
        if is_busy or self._was_busy or now >= self._heartbeat_due:
            await self._database.run(store_vitals, self._edge_id, vitals)
            self._stored, self._heartbeat_due = vitals, now + HEARTBEAT.total_seconds() - INTERVAL_SECONDS
        self._was_busy = is_busy


def _news_in(vitals: Vitals) -> object:
    return vitals.run, vitals.crash_mark, _counts(vitals)


def _counts(vitals: Vitals) -> dict[str, int]:
    return {name: min(getattr(vitals, name), MAX_COUNT) for name in Counts._fields}


@transaction.atomic
def store_vitals(edge_id: UUID, vitals: Vitals) -> None:
    stored = EdgeVitals.objects.select_for_update().filter(edge_id=edge_id).first()
    if not (stored or Edge.objects.filter(id=edge_id).exists()):
        return
    now, counts, run = timezone.now(), _counts(vitals), vitals.run[:16]
    started_on = _ago(vitals.uptime_ms / 1000, now)
    before, since = {}, started_on
    if stored and bytes(stored.run) == run:
        before, since, started_on = stored.counts, stored.taken_on, stored.started_on
    gains = {name: max(0, count - before.get(name, 0)) for name, count in counts.items()}
    totals = {
        name: min(MAX_COUNT, gain + (stored.totals.get(name, 0) if stored else 0)) for name, gain in gains.items()
    }
    seconds = max(1, (now - since).total_seconds())
    EdgeVitals(
        edge_id=edge_id,
        taken_on=now,
        version=_name(vitals.version),
        build=_name(vitals.build),
        started_on=started_on,
        cores=min(vitals.cores, MAX_CORES),
        load=min(vitals.load_permille / 1000, 1),
        requests_per_second=gains["requests"] / seconds,
        own_errors_per_second=gains["own_errors"] / seconds,
        dns_replies_per_second=gains["dns_replies"] / seconds,
        connections=min(vitals.connections, MAX_COUNT),
        memory_bytes=min(vitals.memory_bytes, MAX_COUNT),
        run=run,
        counts=counts,
        totals=totals,
    ).save(force_insert=not stored)
    Sample.objects.create(edge_id=edge_id, taken_on=now, **totals)
    if vitals.crash_reports:
        _store_crashes(edge_id, vitals.crash_reports[:MAX_REPORTS], now)


def _store_crashes(edge_id: UUID, reports: list[CrashReport], now: datetime) -> None:
    known = dict(Crash.objects.filter(edge_id=edge_id).values_list("report_id", "count"))
    crashes = {report.id: _crash(edge_id, report, now) for report in reports if len(report.id) == 16}
    news = [
        crash
        for crash in crashes.values()
        if crash.count > known.get(crash.report_id, 0) and crash.last_on > now - CRASHES_LAST
    ]
    Crash.objects.bulk_create(
        news, update_conflicts=True, unique_fields=["edge", "report_id"], update_fields=["count", "last_on"]
    )
    drop_surplus_crashes(edge_id)


def _crash(edge_id: UUID, report: CrashReport, now: datetime) -> Crash:
    frames = report.backtrace[: MAX_FRAMES * MAX_FRAME].splitlines()[:MAX_FRAMES]
    return Crash(
        edge_id=edge_id,
        report_id=UUID(bytes=report.id),
        count=min(report.count, MAX_COUNT),
        first_on=_ago(report.seconds_since_first, now),
        last_on=_ago(report.seconds_since_last, now),
        version=_name(report.version),
        build=_name(report.build),
        role=_name(report.role),
        signal=_name(report.signal),
        exit_status=min(report.exit_status, 255),
        backtrace=[to_text(frame[:MAX_FRAME].encode()) for frame in frames],
    )


def _ago(seconds: float, now: datetime) -> datetime:
    return now - timedelta(seconds=min(seconds, MAX_AGE.total_seconds()))


def _name(given: str) -> str:
    return to_text(given[:MAX_NAME].encode())
