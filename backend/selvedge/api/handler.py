"""Django under ASGI, on a pool of threads.

Django's own handler starts a thread for each request and crosses to it three times.
Bodies are still received and sent on the event loop, so a slow client holds no thread.
"""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import IO, Any
from weakref import WeakValueDictionary

from asgiref.sync import ThreadSensitiveContext, sync_to_async
from django.core import signals
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.db import close_old_connections
from django.http.response import HttpResponseBase

from selvedge.api.asgi import Receive, Scope, Send, header
from selvedge.api.fields import ID_PATTERN

THREADS = 32
WRITERS_PER_SCOPE = 2
# These have threads of their own, since without PostgreSQL all the others wait for a connection.
MONITORING_PATHS = frozenset({"/healthz", "/metrics"})
MONITORING_THREADS = 4
_SCOPE_IN_PATH = re.compile(rf"/(?:zones|accounts)/({ID_PATTERN})")


class PooledHandler(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self._threads = ThreadPoolExecutor(THREADS, thread_name_prefix="request")
        self._monitoring_threads = ThreadPoolExecutor(MONITORING_THREADS, thread_name_prefix="monitoring")
        self._gates: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            body = await self.read_body(receive)
        except RequestAborted:
            return
        threads = self._monitoring_threads if scope["path"] in MONITORING_PATHS else self._threads
        async with self._turn(scope):
            response = await asyncio.get_running_loop().run_in_executor(threads, self._respond, scope, body)
        if not response.streaming:
            await self.send_response(response, send)
            return
        async with ThreadSensitiveContext():
            try:
                await self.send_response(response, send)
            finally:
                await sync_to_async(response.close)()

    def _turn(self, scope: Scope) -> AbstractAsyncContextManager[Any]:
        """Writers to one zone queue here. Queueing for its lock, they would take every thread and connection."""
        # Reading a draft takes the lock too.
        only_reads = scope["method"] in ("GET", "HEAD") and not header(scope, b"selvedge-draft")
        if only_reads or not (found := _SCOPE_IN_PATH.search(scope["path"])):
            return nullcontext()
        return self._gates.setdefault(found[1], asyncio.Semaphore(WRITERS_PER_SCOPE))

    def _respond(self, scope: Scope, body: IO[bytes]) -> HttpResponseBase:
        with body:
            signals.request_started.send(sender=type(self), scope=scope)
            request, refusal = self.create_request(scope, body)
            response = self.get_response(request) if request else refusal
            assert response is not None
            if response.streaming:
                close_old_connections()
            else:
                response.close()  # gives the database connection back
            return response
