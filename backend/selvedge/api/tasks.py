"""Waking the workers. Due work is in PostgreSQL and the sweep finds it, so a lost message costs only a moment."""

import logging
from functools import cache, partial
from typing import Any

from celery import Celery
from django.conf import settings
from django.db import transaction
from kombu.exceptions import KombuError
from redis import RedisError

logger = logging.getLogger(__name__)

PUBLISH_QUEUE = "publish"
SLOW_QUEUE = "slow"
# For tasks that mostly wait for the DNS.
LOOKUP_QUEUE = "lookups"
MAIL_QUEUE = "mail"
# For making keys, and for waiting for a certificate authority.
CERTIFICATE_QUEUE = "certificates"


def broker_url() -> str:
    return settings.REDIS_URL.replace("unix://", "redis+socket://", 1)


@cache
def _sender() -> Celery:
    sender = Celery(broker=broker_url(), set_as_current=False, fixups=[])
    sender.conf.broker_transport_options = {"max_retries": 0, "socket_timeout": 0.5, "socket_connect_timeout": 0.5}
    return sender


def _send(task: str, arguments: tuple[Any, ...], queue: str) -> None:
    try:
        _sender().send_task(task, arguments, queue=queue, retry=False, ignore_result=True)
    except (KombuError, RedisError, OSError) as error:
        logger.warning("Could not wake the workers for %s: %s", task, error)


def wake_on_commit(task: str, *arguments: Any, queue: str) -> None:
    transaction.on_commit(partial(_send, task, arguments, queue), robust=True)
