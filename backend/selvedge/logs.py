"""The control plane's log, as plain text or as JSON. Either way it has no secret, and no input can forge a record."""

import json
import logging
import re
from collections.abc import Collection
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

FORMATS = ("plain", "json")
HIDDEN = "[hidden]"
SHORTEST_SECRET = 8

current_task: ContextVar[str] = ContextVar("current_task", default="")

# The first group stays. Libraries' errors quote URLs and headers, and PostgreSQL's a whole row.
_SECRETS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(://[^\s/:@]*:)[^\s/]+(?=@)",
        r"(\bbearer )[\w.~+/=-]{16,}",
        r"([?&](?:code|key|password|secret|state|token|(?:access|id|refresh)_token|client_secret)=)[^\s&'\"]+",
        r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[\w\s+/=\\]*",
        r"(Failing row contains ).*",
    )
]
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class _Discreet(logging.Formatter):
    def __init__(self, secrets: Collection[str]) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._secrets = [secret for secret in secrets if len(secret) >= SHORTEST_SECRET]

    def _hide(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        for pattern in _SECRETS:
            text = pattern.sub(rf"\1{HIDDEN}", text)
        return text


class Plain(_Discreet):
    """Only a record's first line starts at the margin."""

    def format(self, record: logging.LogRecord) -> str:
        text = _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], self._hide(super().format(record)))
        return text.replace("\n", "\n    ")


class Json(_Discreet):
    """A record gains members from `extra={"fields": …}`."""

    def format(self, record: logging.LogRecord) -> str:
        moment = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        members = {
            "time": moment.replace("+00:00", "Z"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": self._hide(record.getMessage()),
            **getattr(record, "fields", {}),
        }
        if task := current_task.get():
            members["task"] = task
        if record.exc_info:
            members["exception"] = self._hide(self.formatException(record.exc_info))
        return json.dumps(members, separators=(",", ":"))


def configuration(log_format: str, secrets: Collection[str]) -> dict[str, Any]:
    """For Django's LOGGING."""
    loggers: dict[str, dict[str, Any]] = {
        "django.request": {"level": "ERROR"},
        "selvedge": {"level": "INFO"},
        "selvedge.requests": {"level": "INFO" if log_format == "json" else "WARNING"},
        "selvedge_workers": {"level": "INFO"},
        # uvicorn has given these handlers of its own by now. Its access log would quote queries.
        "uvicorn": {"handlers": [], "propagate": True},
        # Unnamed, these two would be reset, and lose what --log-level and --no-access-log said.
        "uvicorn.error": {},
        "uvicorn.access": {"propagate": log_format == "plain" and logging.getLogger("uvicorn.access").hasHandlers()},
    }
    if log_format == "json":
        logging.captureWarnings(True)
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"chosen": {"()": Json if log_format == "json" else Plain, "secrets": list(secrets)}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "chosen"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": loggers,
    }
