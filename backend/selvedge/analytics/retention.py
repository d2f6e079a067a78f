"""Removes what is too old, and the top lists of zones that have gone."""

from django.utils import timezone

from selvedge.analytics.models import Rollup, TopList, still_owned
from selvedge.analytics.periods import DAY, KEPT, TOP_LISTS_KEPT
from selvedge.firewall.events.figures import HOUR, MINUTE, floor

# A period is widened to whole steps, which are at most this long.
_WIDENED_BY = {MINUTE: HOUR, HOUR: DAY, DAY: DAY}


def forget_old_counts() -> None:
    now = timezone.now()
    for span, margin in _WIDENED_BY.items():
        Rollup.objects.filter(span=span, start__lt=floor(now - KEPT[span], margin)).delete()
        TopList.objects.filter(span=span, start__lt=floor(now - TOP_LISTS_KEPT[span], margin)).delete()
    # Totals name nobody, so they may stay for a zone that is restored.
    for owner in TopList.objects.filter(~still_owned(), span=DAY).values("organization_id", "zone_id").distinct():
        TopList.objects.filter(**owner).delete()
