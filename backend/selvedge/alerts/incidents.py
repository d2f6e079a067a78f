"""Turns what watchers find into incidents, and queues what each destination has not heard yet."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from selvedge.alerts import limits
from selvedge.alerts.audience import Audience, Listener, Subscription
from selvedge.alerts.catalog import ABOUT, AlertType
from selvedge.alerts.models import Delivery, Event, Incident, Mechanism
from selvedge.alerts.watching.findings import Finding, Key, Outcome, Watch, Watcher
from selvedge.api import sql

# How long all must be well before an incident is over, so that something which flaps is one incident.
CALM = {AlertType.POOL_HEALTH: timedelta(minutes=1), AlertType.DNS_FLOOD: timedelta(minutes=5)}
_TAKE_TURN = "SELECT pg_try_advisory_xact_lock(hashtextextended(%s, 0))"


@transaction.atomic
def review(alert_type: AlertType, watcher: Watcher, subscribed: Sequence[Subscription]) -> None:
    """An incident and its messages are stored together, so a worker's death neither loses nor repeats one."""
    if not sql.run(_TAKE_TURN, f"alerts {alert_type}")[0][0]:
        return
    audiences = _audiences(subscribed)
    rows = Incident.objects.filter(alert_type=alert_type, ended_on=None)
    ongoing = {Key(row.organization_id, row.subject): row for row in rows}
    reports = list(watcher(Watch(audiences.keys(), ongoing))) if audiences else []
    findings = {report.key: report for report in reports if isinstance(report, Finding)}
    undecided = {report for report in reports if isinstance(report, Key)}
    outcomes = {report.key: report.text for report in reports if isinstance(report, Outcome)}
    now, messages = timezone.now(), list[Delivery]()
    for key, incident in ongoing.items():
        audience = audiences.get(key.organization_id)
        if not (audience and audience.wants(incident.zone_id, incident.pool_id)):
            _store(incident, ended_on=now)  # nobody watches it any more, which is no reason to say that it is well
        elif key in undecided:
            _store(incident, calm_since=None)
        elif key not in findings:
            messages += _calm(incident, audience, now, outcomes.get(key))
    for key, finding in findings.items():
        if (audience := audiences.get(key.organization_id)) and audience.wants(finding.zone_id, finding.pool_id):
            incident = ongoing.get(key) or Incident(alert_type=alert_type, **key._asdict())
            messages += _announce(incident, finding, audience)
    Delivery.objects.bulk_create(messages, batch_size=500)


def forget_old_alerts() -> None:
    oldest = timezone.now() - limits.KEPT_FOR
    Delivery.objects.filter(created_on__lt=oldest).delete()
    Incident.objects.filter(ended_on__lt=oldest).delete()


def _audiences(subscribed: Iterable[Subscription]) -> Mapping[UUID, Audience]:
    grouped = defaultdict(list)
    for each in subscribed:
        grouped[each.organization_id].append(each)
    return {organization_id: Audience(organization_id, theirs) for organization_id, theirs in grouped.items()}


def _announce(incident: Incident, finding: Finding, audience: Audience) -> Iterator[Delivery]:
    if incident._state.adding or finding.stage != incident.stage:
        for name in ("zone_id", "pool_id", "title", "text", "path", "data", "stage"):
            setattr(incident, name, getattr(finding, name))
        incident.save()
    told = dict(incident.told)
    untold = [each for each in _readers(incident, audience) if told.get(each.destination, -1) < incident.stage]
    mailed_anyway = set(finding.mailed_anyway()) if untold else set()
    for listener in untold:
        told[listener.destination] = incident.stage
        if listener.destination not in mailed_anyway:
            message = _message(incident, listener, Event.START, finding.title, finding.text)
            is_mail = listener.mechanism == Mechanism.EMAIL
            if is_mail and audience.may_read(listener, incident.zone_id, *finding.detail_needs):
                message.detail = finding.detail
            yield message
    _store(incident, told=told, calm_since=None)


def _calm(incident: Incident, audience: Audience, now: datetime, outcome: str | None) -> Iterator[Delivery]:
    since = incident.calm_since or now
    if now - since < CALM.get(AlertType(incident.alert_type), timedelta()):
        _store(incident, calm_since=since)
        return
    _store(incident, ended_on=since)
    text = f"It began on {incident.started_on:%Y-%m-%d at %H:%M} UTC, and ended on {since:%Y-%m-%d at %H:%M} UTC."
    for listener in _readers(incident, audience):
        if listener.destination in incident.told:
            yield _message(incident, listener, Event.END, f"Over: {incident.title}", outcome or text)


def _readers(incident: Incident, audience: Audience) -> list[Listener]:
    permission = ABOUT[AlertType(incident.alert_type)].permission
    return [each for each in audience.of(incident) if audience.may_read(each, incident.zone_id, permission)]


def _message(incident: Incident, listener: Listener, event: Event, title: str, text: str) -> Delivery:
    shared = {name: getattr(incident, name) for name in ("organization_id", "zone_id", "alert_type", "path", "data")}
    return Delivery(incident=incident, event=event, title=title, text=text, **listener._asdict(), **shared)


def _store(incident: Incident, **columns: object) -> None:
    if changed := [name for name, value in columns.items() if getattr(incident, name) != value]:
        vars(incident).update(columns)
        incident.save(update_fields=changed)
