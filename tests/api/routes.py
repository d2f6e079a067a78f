"""Every route that the API has, so that tests generated from them cover a new one without anyone remembering it."""

import re
from typing import NamedTuple

from django.urls import get_resolver

REQUIRED_PARAMETERS = {"since": "2020-01-01T00:00:00Z", "before": "2999-01-01T00:00:00Z"}


class Operation(NamedTuple):
    method: str
    pattern: str
    view: type

    @property
    def route(self):
        return getattr(self.view, self.method.lower()).route

    def path(self, **ids):
        """An id that is not given is one that nothing has."""
        return re.sub(r"<id:(\w+)>", lambda found: ids.get(found[1], "f" * 32), self.pattern)

    def query(self, **wanted):
        """What the route requires, and those of `wanted` that it takes."""
        fields = self.route.query().fields
        required = {name: REQUIRED_PARAMETERS[name] for name, field in fields.items() if field.required}
        return required | {name: value for name, value in wanted.items() if name in fields}

    def __str__(self):
        return f"{self.method} {self.pattern}"


def operations():
    found = []
    for included in get_resolver().url_patterns:
        for pattern in getattr(included, "url_patterns", []):
            view = pattern.callback.cls
            methods = [method for method in view.http_method_names if hasattr(view, method) and method != "head"]
            found += [Operation(method.upper(), f"/{pattern.pattern}", view) for method in methods]
    return found
