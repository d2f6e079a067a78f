"""One round of looking for trouble. It looks only where somebody has asked to be told."""

import logging
from collections import defaultdict
from collections.abc import Mapping

from selvedge.alerts.audience import subscriptions
from selvedge.alerts.catalog import AlertType
from selvedge.alerts.incidents import review
from selvedge.alerts.models import Incident
from selvedge.alerts.watching.approvals import watch_approvals
from selvedge.alerts.watching.certificates import watch_certificates
from selvedge.alerts.watching.findings import Watcher
from selvedge.alerts.watching.floods import watch_floods
from selvedge.alerts.watching.pools import watch_pools
from selvedge.alerts.watching.refusals import watch_refusals
from selvedge.alerts.watching.traffic import watch_errors, watch_origins, watch_threats

logger = logging.getLogger(__name__)

URGENT: Mapping[AlertType, Watcher] = {
    AlertType.POOL_HEALTH: watch_pools,
    AlertType.ORIGIN_UNREACHABLE: watch_origins,
    AlertType.ERRORS: watch_errors,
    AlertType.THREATS: watch_threats,
    AlertType.DNS_FLOOD: watch_floods,
    AlertType.REFUSED: watch_refusals,
    AlertType.APPROVAL: watch_approvals,
}
UNHURRIED: Mapping[AlertType, Watcher] = {AlertType.CERTIFICATE: watch_certificates}


def make_round(watchers: Mapping[AlertType, Watcher]) -> None:
    subscribed = defaultdict(list)
    for alert_type, subscription in subscriptions():
        subscribed[alert_type].append(subscription)
    ongoing = set(Incident.objects.filter(ended_on=None).values_list("alert_type", flat=True).distinct())
    for alert_type, watcher in watchers.items():
        if alert_type in subscribed or alert_type in ongoing:
            try:
                review(alert_type, watcher, subscribed[alert_type])
            except Exception:  # a fault in one watcher must not silence the others
                logger.exception("Could not look for %s", alert_type)
