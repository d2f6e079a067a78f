"""Opening a preview, and keeping it in step with the form. Nothing here is a change: visitors see none of it."""

import hashlib
import json
import secrets
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.conf import settings

from selvedge.api.errors import Invalid
from selvedge.changes.actors import Actor
from selvedge.fleet.models import CONNECTED, Edge
from selvedge.marketplace.bundling import handler_script
from selvedge.marketplace.models import AppVersion
from selvedge.marketplace.options import holds, resolve_options
from selvedge.marketplace.preview import store
from selvedge.marketplace.preview.hosts import is_proxied, offered_hosts
from selvedge.marketplace.preview.limits import LIFETIME_SECONDS
from selvedge.zones.models import Zone


@dataclass(frozen=True)
class Wish:
    id: UUID | None = None
    install_id: UUID | None = None
    host: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    pages: list[str] = field(default_factory=list)


def open_preview(zone: Zone, version: AppVersion, wish: Wish, *, actor: Actor, dashboard: str) -> dict[str, Any]:
    if version.is_withdrawn:
        raise Invalid("The operator has withdrawn this version.", pointer="/version_id")
    if wish.install_id and not zone.installs.filter(id=wish.install_id, version__app=version.app_id).exists():
        raise Invalid("This site has no such install of this app.", pointer="/install_id")
    if wish.host and not is_proxied(zone, wish.host):
        raise Invalid(f"{wish.host} is not a proxied host of {zone.name}.", pointer="/host")

    manifest, hosts = version.parsed_manifest, offered_hosts(zone)
    host = wish.host or next((each for each in hosts if is_proxied(zone, each)), None)
    options = resolve_options(manifest, wish.options, lenient=True, drop_unknown=True)
    loaded = [(each.pointer, each.path(options)) for each in manifest.resources if holds(each.condition, options)]
    layout = _digest(version.id.hex, loaded, wish.pages)
    revision = _digest(layout, options)
    is_hidden = manifest.preview.hide or not manifest.resources

    preview_id = url = None
    if settings.PREVIEW_DOMAIN and not is_hidden:
        caller = str(actor.user_id or actor.token_id)
        preview_id = _continued(wish.id, caller, zone, host) or secrets.token_hex(16)
        url = settings.PREVIEW_DOMAIN.origin(preview_id)
        preview = store.Preview(
            id=preview_id,
            caller=caller,
            dashboard=dashboard,
            organization_id=zone.organization_id.hex,
            zone_id=zone.id.hex,
            host=host,
            edges=_edge_addresses(),
            version_id=version.id.hex,
            install_id=wish.install_id.hex if wish.install_id else None,
            options=options,
            pages=wish.pages,
            revision=revision,
        )
        store.keep(preview)
    return {
        "id": preview_id,
        "status": "hidden" if is_hidden else "open" if url else "not_configured",
        "url": url,
        "expires_in": LIFETIME_SECONDS,
        "host": host,
        "hosts": hosts,
        "options": options,
        "revision": revision,
        "layout": layout,
        "handlers": [
            {"options": handler.options, "script": handler_script(handler.execute)}
            for handler in manifest.preview.handlers
        ],
    }


def _continued(preview_id: UUID | None, caller: str, zone: Zone, host: str | None) -> str | None:
    """Another host gets another origin, or the browser's cache would mix the two."""
    old = store.find(preview_id.hex) if preview_id else None
    return old.id if old and (old.caller, old.zone_id, old.host) == (caller, zone.id.hex, host) else None


def _edge_addresses() -> list[str]:
    """One of each edge first, connected ones before the rest, and IPv4 before IPv6."""
    rows = Edge.objects.annotate(is_up=CONNECTED).order_by("-is_up", "-is_filled", "is_drained", "name")
    edges = [own or of_group or [] for own, of_group in rows.values_list("public_addresses", "group__public_addresses")]
    ranked = [each for addresses in edges for each in enumerate(sorted(addresses, key=lambda text: ":" in text))]
    return list(dict.fromkeys(address for _, address in sorted(ranked, key=lambda each: each[0])))


def _digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]
