"""The Celery app. Messages only wake a worker: what is due is in PostgreSQL, and every task is safe to repeat."""

import gc
import os

from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "selvedge.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

from selvedge.api.tasks import CERTIFICATE_QUEUE, LOOKUP_QUEUE, MAIL_QUEUE, PUBLISH_QUEUE, SLOW_QUEUE, broker_url

SWEEP_SECONDS = 2
TIDY_SECONDS = 3600
MANAGED_SETS_SECONDS = 30
ANALYTICS_SECONDS = 60
ALERTS_SECONDS = 10
UNHURRIED_ALERTS_SECONDS = 60
QUEUES = {
    SLOW_QUEUE: ["publish_slowly", "reseal", "prune_logbooks", "tend_analytics", "refresh_managed_sets", "tidy"],
    LOOKUP_QUEUE: ["check_zone", "advance_move", "tend_signing", "look_up_and_publish", "refresh_lookups"],
    MAIL_QUEUE: ["send_mail", "watch", "watch_unhurriedly", "send_alerts"],
    CERTIFICATE_QUEUE: ["certify", "clear_orphans", "revoke_certificates", "audit_certificates"],
}


def make_app(*task_modules: str) -> Celery:
    made = Celery("selvedge_workers", broker=broker_url(), include=task_modules)
    made.conf.update(
        task_ignore_result=True,
        task_default_queue=PUBLISH_QUEUE,
        task_routes={name: {"queue": queue} for queue, names in QUEUES.items() for name in names},
        broker_connection_max_retries=None,
        worker_enable_remote_control=False,
        # With a limit, the thread pool's acknowledgements stall its consumer for up to a second.
        worker_prefetch_multiplier=0,
        beat_schedule={
            "sweep": {"task": "sweep", "schedule": SWEEP_SECONDS, "options": {"expires": 5 * SWEEP_SECONDS}},
            "refresh_managed_sets": {
                "task": "refresh_managed_sets",
                "schedule": MANAGED_SETS_SECONDS,
                "options": {"expires": MANAGED_SETS_SECONDS},
            },
            "watch": {"task": "watch", "schedule": ALERTS_SECONDS, "options": {"expires": ALERTS_SECONDS}},
            "watch_unhurriedly": {
                "task": "watch_unhurriedly",
                "schedule": UNHURRIED_ALERTS_SECONDS,
                "options": {"expires": UNHURRIED_ALERTS_SECONDS},
            },
            "tend_analytics": {
                "task": "tend_analytics",
                "schedule": ANALYTICS_SECONDS,
                "options": {"expires": ANALYTICS_SECONDS},
            },
            "tidy": {"task": "tidy", "schedule": TIDY_SECONDS},
            "audit_certificates": {"task": "audit_certificates", "schedule": TIDY_SECONDS},
        },
    )
    return made


@signals.worker_ready.connect
def _freeze_imports(**_: object) -> None:
    """Or each full collection walks all that was imported, and stalls every change meanwhile."""
    gc.freeze()


@signals.setup_logging.connect
def _leave_logging_to_django(**_: object) -> None:
    """Celery sets up no handlers of its own once this signal has a receiver."""


app = make_app("selvedge_workers.tasks", "selvedge_workers.monitoring")
