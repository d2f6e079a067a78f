"""What is read from PostgreSQL and Redis at each scrape. No label names a tenant, so the size follows the fleet's."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta

from django.db.models import Count, F, Min
from django.utils import timezone
from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from selvedge.api.tasks import CERTIFICATE_QUEUE, LOOKUP_QUEUE, MAIL_QUEUE, PUBLISH_QUEUE, SLOW_QUEUE
from selvedge.changes.models import OutboxItem
from selvedge.fleet.background import unclaimed_messages
from selvedge.fleet.lag import lags, refusals
from selvedge.fleet.models import Edge, Publication, PushWorker
from selvedge.mail.models import MailStatus, OutgoingMail
from selvedge.tls.models import ManagedCertificate, Setback
from selvedge.vitals.models import EdgeVitals
from selvedge.zones.models import Zone

RENEWAL_GRACE = timedelta(days=1)


def gauge(name: str, help_text: str, value: float) -> Metric:
    return GaugeMetricFamily(f"selvedge_{name}", help_text, value)


def _gauges(name: str, help_text: str, label: str, values: Iterable[tuple[str, float]]) -> Metric:
    family = GaugeMetricFamily(f"selvedge_{name}", help_text, labels=[label])
    for label_value, value in values:
        family.add_metric([label_value], value)
    return family


def _age(moment: datetime | None) -> float:
    return max(0, (timezone.now() - moment).total_seconds()) if moment else 0


def queues() -> Iterator[Metric]:
    names = PUBLISH_QUEUE, SLOW_QUEUE, LOOKUP_QUEUE, MAIL_QUEUE, CERTIFICATE_QUEUE
    lengths = ((name, unclaimed_messages(name)) for name in names)
    yield _gauges("queue_messages", "Messages that no worker has taken.", "queue", lengths)


def due_work() -> Iterator[Metric]:
    now = timezone.now()
    zones = Zone.objects.values_list("status").annotate(count=Count("*")).order_by("status")
    yield _gauges("zones", "Zones.", "status", zones)

    # A scope that does not compile waits for a person, and must not look like a stalled worker.
    waiting = OutboxItem.objects.exclude(scope__publication__failed_version__gte=F("version"))
    outbox = waiting.aggregate(count=Count("*"), since=Min("created_on"))
    yield gauge("unpublished_changes", "Changes that wait for a worker.", outbox["count"])
    yield gauge("publishing_lag_seconds", "How long the oldest of them has waited.", _age(outbox["since"]))
    failed = Publication.objects.filter(scope__in=OutboxItem.objects.values("scope"), failed_version__gt=F("version"))
    yield gauge("failed_scopes", "Scopes that do not compile.", failed.count())
    present = PushWorker.objects.filter(present_until__gt=now)
    yield gauge("push_workers", "Running push workers.", present.count())

    unrenewed = ManagedCertificate.objects.filter(pack__setbacks__isnull=False, renew_on__lt=now - RENEWAL_GRACE)
    overdue = unrenewed.values("pack").distinct().count()
    yield gauge("overdue_certificate_packs", "Packs whose renewal is failing and over a day late.", overdue)
    yield gauge("certificate_setbacks", "Hosts for which an order failed or cannot be made.", Setback.objects.count())

    mails = dict(OutgoingMail.objects.values_list("status").annotate(count=Count("*")))
    by_status = ((status, mails.get(status, 0)) for status in MailStatus.values)
    yield _gauges("mails", "Mails of the last 30 days.", "status", by_status)


def fleet() -> Iterator[Metric]:
    edges, behind = list(Edge.objects.order_by("name")), lags()
    refused = dict(refusals().values_list("edge_id").annotate(count=Count("*")))
    owed = {edge_id: lag.scopes for edge_id, lag in behind.items()}
    ages = {edge_id: _age(lag.since) for edge_id, lag in behind.items()}

    def of_each(name: str, help_text: str, value_of: Callable[[Edge], float]) -> Metric:
        return _gauges(f"fleet_{name}", help_text, "edge", ((edge.name, value_of(edge)) for edge in edges))

    yield of_each("connected", "Whether a push worker has a link to it.", lambda edge: edge.is_connected)
    yield of_each("drained", "Whether the operator has drained it.", lambda edge: edge.is_drained)
    yield of_each("outdated", "Whether it is too old for some entries.", lambda edge: edge.is_outdated)
    yield of_each("owed_scopes", "Scopes in which it is behind.", lambda edge: owed.get(edge.id, 0))
    yield of_each("lag_seconds", "How long the oldest of those has waited.", lambda edge: ages.get(edge.id, 0))
    yield of_each("refused_scopes", "Scopes whose newest version it refused.", lambda edge: refused.get(edge.id, 0))
    yield of_each("withheld_removals", "Removals that need the operator's word.", lambda edge: edge.withheld_removals)
    expiries = ((edge.name, edge.certified_until.timestamp()) for edge in edges if edge.certified_until)
    yield _gauges("fleet_certificate_expiry_time_seconds", "When its certificate expires.", "edge", expiries)

    vitals = EdgeVitals.objects.order_by("edge__name").values_list("edge__name", "load", "totals__crashes")
    loads = ((name, load) for name, load, _ in vitals)
    yield _gauges("fleet_load_ratio", "The share of its cores that it last used.", "edge", loads)
    crashes = CounterMetricFamily("selvedge_fleet_crashes_total", "Crashes that it has reported.", labels=["edge"])
    for name, _, count in vitals:
        crashes.add_metric([name], count)
    yield crashes
