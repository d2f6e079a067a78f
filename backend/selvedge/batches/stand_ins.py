"""Ids that a caller makes up, so that a write can refer to what an earlier write of the batch creates."""

import re
from dataclasses import replace
from typing import Any

from selvedge.api.fields import ID_PATTERN
from selvedge.batches.writes import Write


class StandIns:
    def __init__(self) -> None:
        self._real: dict[str, str] = {}

    def learn(self, sent: Any, result: Any) -> None:
        if not (isinstance(sent, dict) and isinstance(result, dict)):
            return
        made_up, real = sent.get("id"), result.get("id")
        if isinstance(made_up, str) and re.fullmatch(ID_PATTERN, made_up) and real not in (None, made_up):
            self._real[made_up] = real

    def resolve(self, write: Write) -> Write:
        if not self._real:
            return write
        return replace(write, path="/".join(self._within(write.path.split("/"))), body=self._within(write.body))

    def _within(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._within(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [self._within(inner) for inner in value]
        return self._real.get(value, value) if isinstance(value, str) else value
