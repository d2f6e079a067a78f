"""Figures as CSV. Numbers stay numbers, and what visitors chose stays text."""

import csv
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from django.http import HttpResponse

from selvedge.analytics.figures import PERCENTILES
from selvedge.api.fields import TimeField
from selvedge.history.audit.spreadsheet import as_cell

Cell = str | float | None
_time = TimeField().to_representation


def _figure(group: str, name: str) -> Callable[[Mapping[str, Any]], Cell]:
    return lambda bucket: bucket[group][name]


_COLUMNS: dict[str, Callable[[Mapping[str, Any]], Cell]] = {
    "since": lambda bucket: _time(bucket["since"]),
    "until": lambda bucket: _time(bucket["until"]),
    "requests": _figure("requests", "all"),
    "cached_requests": _figure("requests", "cached"),
    "bytes": _figure("bandwidth", "all"),
    "cached_bytes": _figure("bandwidth", "cached"),
    "threats": _figure("threats", "all"),
    "dns_queries": _figure("dns", "queries"),
    **{f"origin_{name}": _figure("origin", name) for name in ("responses", "failures", *PERCENTILES)},
}


def timeseries_csv(dashboard: Mapping[str, Any]) -> HttpResponse:
    """With a column for each status that occurred."""
    statuses = list(dashboard["totals"]["requests"]["http_status"])
    rows = (
        [
            *(column(bucket) for column in _COLUMNS.values()),
            *(bucket["requests"]["http_status"].get(status, 0) for status in statuses),
        ]
        for bucket in dashboard["timeseries"]
    )
    return _response("traffic", [*_COLUMNS, *(f"status_{status}" for status in statuses)], rows)


def top_list_csv(name: str, top_list: Mapping[str, Any]) -> HttpResponse:
    rows = (
        [as_cell(entry["value"]), as_cell(entry["zone"]["name"]) if entry["zone"] else "", entry["requests"]]
        for entry in top_list["entries"]
    )
    count = "estimated_requests" if top_list["is_estimate"] else "requests"
    return _response(f"top-{name}", ["value", "zone", count], rows)


def _response(name: str, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> HttpResponse:
    text = io.StringIO()
    text.write("\ufeff")  # without the mark, Excel does not read UTF-8
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([header, *rows])
    headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    return HttpResponse(text.getvalue(), content_type="text/csv; charset=utf-8", headers=headers)
