"""The Celery worker that runs the push loop. It is a bootstep because a task cannot own a connection."""

import asyncio
import threading
from contextlib import suppress
from typing import Any

from celery import bootsteps

from selvedge_workers.celery import make_app

STOP_SECONDS = 5


class PushLoop(bootsteps.StartStopStep):
    def start(self, parent: Any) -> None:
        # Django is set up only now.
        from selvedge_workers.push.credentials import context_from_files
        from selvedge_workers.push.fleet import run_forever

        self._loop = asyncio.new_event_loop()
        self._task = self._loop.create_task(run_forever(context_from_files()))
        self._thread = threading.Thread(target=self._run, name="push", daemon=True)
        self._thread.start()

    def _run(self) -> None:
        with suppress(asyncio.CancelledError):
            self._loop.run_until_complete(self._task)

    def stop(self, parent: Any) -> None:
        if hasattr(self, "_thread"):
            self._loop.call_soon_threadsafe(self._task.cancel)
            self._thread.join(STOP_SECONDS)


app = make_app()
app.steps["worker"].add(PushLoop)
