from collections.abc import Iterator
from functools import partial

from selvedge.alerts.watching.findings import Finding, Watch, about_zone
from selvedge.tls.actions.expiry import endings_in, warned_by_mail


def watch_certificates(watch: Watch) -> Iterator[Finding]:
    for zone, ending in endings_in(watch.zones):
        if ending.stage:
            yield about_zone(
                zone,
                f"A certificate of {zone.name} {ending.verb} on {ending.end:%Y-%m-%d}",
                f"{ending.news(zone)}\n\n{ending.advice}",
                "ssl-tls/edge-certificates" if ending.is_for_visitors else "ssl-tls/origin",
                subject=ending.subject_id.hex,
                stage=ending.stage,
                data={"expires_on": ending.end.isoformat()},
                mailed_anyway=partial(warned_by_mail, zone),
            )
