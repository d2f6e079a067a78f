"""How much of the edges' vitals is kept."""

from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from selvedge.api import sql
from selvedge.vitals.models import Crash, Sample

EVERY_SAMPLE_LASTS = timedelta(hours=2)
THINNED_TO = timedelta(minutes=5)
SAMPLES_LAST = timedelta(days=7)
CRASHES_LAST = timedelta(days=90)
MAX_CRASHES_OF_AN_EDGE = 100

# Samples are running totals, so this loses detail but no count.
_THIN = """
    DELETE FROM vitals_sample sample USING (
        SELECT edge_id, taken_on, lead(taken_on) OVER (PARTITION BY edge_id ORDER BY taken_on) AS next_on
        FROM vitals_sample WHERE taken_on < %s
    ) AS old
    WHERE (sample.edge_id, sample.taken_on) = (old.edge_id, old.taken_on)
        AND date_bin(%s, old.taken_on, 'epoch') = date_bin(%s, old.next_on, 'epoch')
"""


def forget_old_vitals() -> None:
    now = timezone.now()
    Sample.objects.filter(taken_on__lt=now - SAMPLES_LAST).delete()
    sql.run(_THIN, now - EVERY_SAMPLE_LASTS, THINNED_TO, THINNED_TO)
    Crash.objects.filter(last_on__lt=now - CRASHES_LAST).delete()


def drop_surplus_crashes(edge_id: UUID) -> None:
    surplus = Crash.objects.filter(edge_id=edge_id).order_by("-last_on").values("id")[MAX_CRASHES_OF_AN_EDGE:]
    Crash.objects.filter(id__in=surplus).delete()
