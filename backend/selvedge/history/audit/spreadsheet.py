"""The log as CSV that a spreadsheet opens as text. It is streamed, so it needs no limit."""

import csv
import io
import re
from collections.abc import AsyncIterator, Callable, Iterable, Iterator

from asgiref.sync import sync_to_async
from django.db import connection
from django.http import StreamingHttpResponse

from selvedge.api.fields import TimeField
from selvedge.history.audit.log import Log
from selvedge.history.audit.readable import Entry, Reader
from selvedge.history.audit.serializers import as_text, user_email, zone_name

# Also after whatever a spreadsheet in another locale takes for the end of a cell, whatever the quotes say.
_FORMULA = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[ "]{0,8}[=+\-@\uff1d\uff0b\uff0d\uff20])|^(?=\s)')
# What would become a number, a date or a truth value, and so lose digits.
_CONVERTIBLE = re.compile(r"(?=.*\d)[\d.,:/%()$e+ -]+|true|false", re.IGNORECASE)
# An address is safe unless its dots could be thousands separators.
_PLAIN_ADDRESS = re.compile(r"(?!\d+(?:\.\d{3}){3}$)\d+(?:\.\d+){3}")
_time = TimeField().to_representation

COLUMNS: dict[str, Callable[[Entry], str | None]] = {
    "id": lambda entry: entry.line.id.hex,
    "time": lambda entry: _time(entry.line.change.created_on),
    "action": lambda entry: entry.line.edit.action,
    "result": lambda entry: "success" if entry.line.change.succeeded else "failure",
    "description": lambda entry: entry.description,
    "actor": lambda entry: entry.line.change.actor_email,
    "via": lambda entry: entry.line.change.actor_via,
    "token": lambda entry: entry.line.change.actor_token_name,
    "token_id": lambda entry: key.hex if (key := entry.line.change.actor_token_id) else None,
    "address": lambda entry: entry.line.change.actor_ip,
    "zone": lambda entry: zone_name(entry.line.change),
    "user": lambda entry: user_email(entry.line.change),
    "resource_type": lambda entry: entry.line.edit.kind,
    "resource_id": lambda entry: entry.line.edit.object_id.hex,
    "before": lambda entry: as_text(entry.before),
    "after": lambda entry: as_text(entry.after),
    "request": lambda entry: entry.line.change.request_line,
    "user_agent": lambda entry: entry.line.change.user_agent,
}


def as_cell(text: str) -> str:
    """A leading apostrophe makes a spreadsheet take the rest as it stands."""
    cell = _FORMULA.sub("'", text)
    return f"'{cell}" if _CONVERTIBLE.fullmatch(cell) and not _PLAIN_ADDRESS.fullmatch(cell) else cell


def _encoded(rows: Iterable[Iterable[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue().encode()


def chunks(log: Log, reader: Reader) -> Iterator[bytes]:
    yield "\ufeff".encode() + _encoded([COLUMNS])  # without the mark, Excel does not read UTF-8
    for lines in log.batches():
        entries = reader.entries(lines)
        if not connection.in_atomic_block:
            connection.close()  # back to the pool, which slow readers could otherwise empty
        yield _encoded([as_cell(column(entry) or "") for column in COLUMNS.values()] for entry in entries)


class CsvResponse(StreamingHttpResponse):
    def __init__(self, log: Log, reader: Reader) -> None:
        headers = {"Content-Disposition": 'attachment; filename="audit-log.csv"'}
        super().__init__(chunks(log, reader), content_type="text/csv; charset=utf-8", headers=headers)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        """Django's own would read a synchronous iterator into memory first."""
        remaining = iter(self)
        while chunk := await sync_to_async(lambda: next(remaining, b""))():
            yield chunk
