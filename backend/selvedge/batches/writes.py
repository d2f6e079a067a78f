"""One write of a batch, run by the view that would answer it alone, with that view's checks and permission."""

import json
import re
from dataclasses import dataclass
from io import BytesIO
from typing import Any
from uuid import UUID

from django.core.handlers.wsgi import WSGIRequest
from django.http import QueryDict
from django.urls import Resolver404, ResolverMatch, resolve

from selvedge.accounts.views.base import AuthenticatedView
from selvedge.api.errors import Invalid
from selvedge.api.fields import ID_PATTERN

# What changes only the zone's own scope, and waits for nothing outside the database while the zone is locked.
_OFFERED = re.compile(
    "|".join(
        [
            rf"/(dns_records|firewall/access_rules/rules|pagerules|load_balancers|spectrum/apps|apps)(/{ID_PATTERN})?",
            rf"/rulesets(/{ID_PATTERN}(/rules(/{ID_PATTERN})?)?|/phases/\w+/entrypoint)?",
            r"/settings(/\w+)?|/custom_pages/\w+|/dns_records/batch|/url_normalization",
            r"/ssl/universal/settings|/origin_tls_client_auth/settings|/certificate_authorities/hostname_associations",
        ]
    )
)
DNSSEC = "/dnssec"
_ONLY_PATCHED = ("", DNSSEC)


@dataclass(frozen=True)
class Write:
    method: str
    # Beneath the zone's own.
    path: str
    body: Any = None

    def require_offered(self, zone_id: UUID) -> None:
        is_offered = self.method == "PATCH" if self.path in _ONLY_PATCHED else _OFFERED.fullmatch(self.path)
        try:
            view = self._match(zone_id).func.cls if is_offered else None  # type: ignore[attr-defined]
        except Resolver404:
            view = None
        if not hasattr(view, self.method.lower()):
            raise Invalid(f"A batch cannot hold {self.method} {self.path or 'of the zone'}.")
        if self.path.startswith("/custom_pages/") and isinstance(self.body, dict) and self.body.get("url"):
            raise Invalid("A batch fetches no page. Give its content.", pointer="/url")

    def run(self, zone_id: UUID, batch: AuthenticatedView) -> dict[str, Any]:
        """The envelope of its answer. The batch's caller is known already, and was counted once."""
        match = self._match(zone_id)
        view = match.func.cls(**match.func.initkwargs)  # type: ignore[attr-defined]
        handler = getattr(view, self.method.lower())
        view.setup(view.initialize_request(self._request()), **match.kwargs)
        view.caller, view.actor, view.route = batch.caller, batch.actor, handler.route
        view.query = view.route.query.read(QueryDict())
        return dict(handler(view.request, **match.kwargs).data or {})

    def _match(self, zone_id: UUID) -> ResolverMatch:
        return resolve(f"/client/v4/zones/{zone_id.hex}{self.path}")

    def _request(self) -> WSGIRequest:
        content = (
            b"" if self.body is None else json.dumps(self.body, ensure_ascii=False, separators=(",", ":")).encode()
        )
        described = {"REQUEST_METHOD": self.method, "CONTENT_TYPE": "application/json", "CONTENT_LENGTH": len(content)}
        return WSGIRequest({**described, "wsgi.input": BytesIO(content)})
