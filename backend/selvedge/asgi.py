import gc
import os

import django
from django.conf import settings
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "selvedge.settings")
django.setup()

from selvedge.api.asgi import Receive, Scope, Send, limit_bodies  # noqa: E402
from selvedge.api.handler import PooledHandler  # noqa: E402
from selvedge.fleet.waiting import wait_for_edges  # noqa: E402

get_resolver().url_patterns  # noqa: B018 - imports the views now rather than during the first request
gc.freeze()  # or each full collection walks all that was imported, and stalls every request meanwhile
_http = limit_bodies(wait_for_edges(PooledHandler()), settings.DATA_UPLOAD_MAX_MEMORY_SIZE)


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "http":
        await _http(scope, receive, send)
