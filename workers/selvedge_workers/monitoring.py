"""Counts and times every task, and names it in what is logged meanwhile."""

import time
from contextvars import ContextVar
from typing import Any

from celery import Task, signals

from selvedge.logs import current_task
from selvedge.monitoring.tallies import TASK_TIMES, TASKS

_began: ContextVar[float] = ContextVar("began")


@signals.task_prerun.connect
def _begin(task: "Task[Any, Any]", **_: object) -> None:
    current_task.set(task.name)
    _began.set(time.monotonic())


@signals.task_postrun.connect
def _end(task: "Task[Any, Any]", state: str | None, **_: object) -> None:
    TASKS.add(task.name, "success" if state == "SUCCESS" else "failure")
    TASK_TIMES.add(task.name, time.monotonic() - _began.get())
    current_task.set("")
