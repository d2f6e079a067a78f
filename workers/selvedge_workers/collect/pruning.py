"""Keeps each logbook within its bounds, and removes those whose zone has gone."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from selvedge.api import sql
from selvedge.firewall.events.figures import EPOCH, HOUR, floor
from selvedge.firewall.events.retention import EVENTS, MINUTES_LAST, PRUNE_INTERVAL, SAMPLES, TALLIES, Retention
from selvedge.firewall.models.events import Logbook, Record, Sample, SecurityEvent, Tally
from selvedge.zones.models import Zone
from selvedge_workers.collect.storing import ADD_TALLIES, add_tallies, as_dropped

# The slow queue has other work too.
TURN = timedelta(seconds=1)
# After this, a logbook whose worker died is taken up again.
CLAIM = timedelta(minutes=2)
THINNED_TOGETHER = timedelta(minutes=10)
KEPT: dict[type[Record], Retention] = {SecurityEvent: EVENTS, Tally: TALLIES, Sample: SAMPLES}

# The busiest ten minutes lose their oldest rows first, so that a flood does not wipe out the days before it.
_THIN = """
    DELETE FROM {table} WHERE id = ANY(ARRAY(
        SELECT id FROM {table} WHERE logbook_id = %s
        ORDER BY row_number() OVER (PARTITION BY date_bin(%s, occurred_at, %s) ORDER BY id DESC), id DESC OFFSET %s
    ))
"""
# Among events, the busiest clients' go first, so that a flood hides no visitor's wrongful block either.
_THIN_EVENTS = """
    WITH ranked AS (
        SELECT id, span, row_number() OVER (PARTITION BY span, client_ip ORDER BY id DESC) AS of_client
        FROM firewall_securityevent, date_bin(%s, occurred_at, %s) AS span WHERE logbook_id = %s
    ), thinned AS (
        DELETE FROM firewall_securityevent WHERE id = ANY(ARRAY(
            SELECT id FROM ranked
            ORDER BY row_number() OVER (PARTITION BY span ORDER BY of_client, id DESC), id DESC OFFSET %s
        ))
        RETURNING *
    )
    SELECT count(*), logbook_id, date_trunc('minute', occurred_at), source, action, rule_id
    FROM thinned GROUP BY 2, 3, 4, 5, 6
"""
_THINNED_COLUMNS = ("logbook_id", "occurred_at", "source", "action", "rule_id")
_ADD_UP_HOURS = """
    WITH minutes AS (
        DELETE FROM firewall_tally WHERE logbook_id = %s AND occurred_at < %s AND extract(minute FROM occurred_at) > 0
        RETURNING logbook_id, date_trunc('hour', occurred_at), source, action, rule_id, hits, verdicts, dropped
    )
""" + ADD_TALLIES.format("minutes")


def due_logbooks() -> QuerySet[Logbook]:
    return Logbook.objects.filter(Q(prune_on__lte=timezone.now()) | Q(zone=None))


def prune_due() -> None:
    deadline = timezone.now() + TURN
    while timezone.now() < deadline and (logbook := _claim()):
        prune(logbook)


@transaction.atomic
def _claim() -> Logbook | None:
    if logbook := due_logbooks().order_by("prune_on").select_for_update(skip_locked=True).first():
        Logbook.objects.filter(id=logbook.id).update(prune_on=timezone.now() + CLAIM, added_rows=0)
    return logbook


def prune(logbook: Logbook) -> None:
    now, itself = timezone.now(), Logbook.objects.filter(id=logbook.id)
    # A collection may have opened it just as its zone went.
    is_owned = Zone.objects.filter(id__in=[logbook.zone_id], organization_id=logbook.organization_id).exists()
    if is_owned:
        sql.run(_ADD_UP_HOURS, logbook.id, floor(now - MINUTES_LAST, HOUR))
    for model, retention in KEPT.items():
        rows = model._default_manager.filter(logbook=logbook)
        (rows.filter(occurred_at__lt=now - retention.age) if is_owned else rows).delete()
        if rows[retention.rows :].exists():
            # A tenth further, since thinning reads all the rows.
            _thin(model, logbook, retention.rows - retention.rows // 10)
    with transaction.atomic():
        list(itself.select_for_update())
        if any(model._default_manager.filter(logbook=logbook).exists() for model in KEPT):
            itself.filter(prune_on__gt=timezone.now()).update(prune_on=now + PRUNE_INTERVAL)
        else:
            itself.delete()


@transaction.atomic
def _thin(model: type[Record], logbook: Logbook, kept: int) -> None:
    if model is not SecurityEvent:
        sql.run(_THIN.format(table=model._meta.db_table), logbook.id, THINNED_TOGETHER, EPOCH, kept)
        return
    thinned = sql.run(_THIN_EVENTS, THINNED_TOGETHER, EPOCH, logbook.id, kept)
    list(Logbook.objects.filter(id=logbook.id).select_for_update())
    add_tallies([as_dropped(dict(zip(_THINNED_COLUMNS, key, strict=True)), count) for count, *key in thinned])
