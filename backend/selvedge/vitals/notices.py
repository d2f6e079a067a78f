"""Tells the operators of crashes: of the first at once, and of a loop or a whole fleet's in a few digests."""

from datetime import UTC, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from selvedge.accounts.models import User
from selvedge.mail.actions import queue_mail
from selvedge.vitals.models import Crash, CrashNotice

PAUSE = timedelta(minutes=15)
REMINDER_AFTER = timedelta(days=1)
MAX_DESCRIBED = 10


def mail_crashes() -> None:
    now = timezone.now()
    untold = Crash.objects.filter(
        Q(mailed_on=None) | Q(mailed_on__lte=now - REMINDER_AFTER), count__gt=F("mailed_count")
    )
    if not untold.exists():
        return
    with transaction.atomic():
        notice, _ = CrashNotice.objects.select_for_update().get_or_create(id=True)
        if notice.sent_on and now < notice.sent_on + PAUSE:
            return
        locked = untold.select_for_update(of=["self"], skip_locked=True)
        if not (crashes := list(locked.select_related("edge").order_by("-last_on"))):
            return
        subject, body = _subject(crashes), _body(crashes)
        for address in User.objects.filter(is_operator=True).values_list("email", flat=True):
            queue_mail(address, subject, body)
        Crash.objects.filter(id__in=[crash.id for crash in crashes]).update(mailed_count=F("count"), mailed_on=now)
        notice.sent_on = now
        notice.save()


def _subject(crashes: list[Crash]) -> str:
    edges = {crash.edge_id for crash in crashes}
    return f"A process crashed on {crashes[0].edge.name}" if len(edges) == 1 else f"Crashes on {len(edges)} edges"


def _body(crashes: list[Crash]) -> str:
    paragraphs = [_describe(crash) for crash in crashes[:MAX_DESCRIBED]]
    if len(crashes) > MAX_DESCRIBED:
        paragraphs.append(f"And {len(crashes) - MAX_DESCRIBED:,} more.")
    paragraphs.append(
        f"All reports are at {settings.PUBLIC_URL}/operator/edges.\n"
        "If one of these happens again, you are reminded at most once a day.\n"
    )
    return "\n\n".join(paragraphs)


def _describe(crash: Crash) -> str:
    times = "once" if crash.count == 1 else f"{crash.count:,} times, last"
    lines = [
        f"{crash.edge.name}: {crash.role} ended with {crash.cause}",
        f"This happened {times} at {crash.last_on.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC.",
        f"Version {crash.version}, build {crash.build or 'unknown'}",
    ]
    if crash.signal == "SIGKILL":
        lines.append("It was killed: by a person, for lack of memory, or for not answering. The edge's log may say.")
    return "\n".join([*lines, *(f"    {frame}" for frame in crash.backtrace)])
