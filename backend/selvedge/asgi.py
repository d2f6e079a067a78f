import gc
import os
import sys

import django
from django.conf import settings
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "selvedge.settings")
django.setup()

from selvedge.api.asgi import Receive, Scope, Send, limit_bodies  # noqa: E402
from selvedge.api.handler import PooledHandler  # noqa: E402
from selvedge.fleet.waiting import wait_for_edges  # noqa: E402
from selvedge.marketplace.preview.origin import serve_previews  # noqa: E402
from selvedge.own_hosts.cookies import confine_cookies  # noqa: E402

get_resolver().url_patterns  # noqa: B018 - imports the views now rather than during the first request
# A full collection stalls every request, so modules are kept out of it.
gc.freeze()
# A request gives up the interpreter at every query. Beside an import, it waits this long each time to get it back.
sys.setswitchinterval(0.0005)
_api = limit_bodies(wait_for_edges(PooledHandler()), settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
_http = serve_previews(confine_cookies(_api) if settings.DASHBOARD_PORT else _api, settings.PREVIEW_DOMAIN)


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "http":
        await _http(scope, receive, send)
