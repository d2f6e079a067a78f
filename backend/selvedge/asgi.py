import os

from django.conf import settings
from django.core.asgi import get_asgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "selvedge.settings")
_django = get_asgi_application()

from selvedge.api.asgi import Receive, Scope, Send, limit_bodies  # noqa: E402
from selvedge.fleet.waiting import wait_for_edges  # noqa: E402

get_resolver().url_patterns  # noqa: B018 - imports the views now rather than during the first request
_http = limit_bodies(wait_for_edges(_django), settings.DATA_UPLOAD_MAX_MEMORY_SIZE)


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "http":
        await _http(scope, receive, send)
