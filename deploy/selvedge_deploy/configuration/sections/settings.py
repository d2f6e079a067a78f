from functools import cached_property
from typing import Any, ClassVar

from selvedge_deploy.configuration.differences import Difference
from selvedge_deploy.configuration.nodes import Place
from selvedge_deploy.configuration.plans import Fault, Write
from selvedge_deploy.configuration.remote import Json
from selvedge_deploy.configuration.sections.base import Section
from selvedge_deploy.configuration.shapes import SWITCHES, Fields, ListOf, MapOf, unknown

_LEVEL, _ATTACK = "security_level", "under_attack"
_PASSING = "development_mode"


class Settings(Section):
    """Those that a file does not name stay as they are."""

    name = "settings"
    shape = MapOf(object)

    @cached_property
    def _rows(self) -> list[Json]:
        return self.zone.listing("/settings")

    @cached_property
    def values(self) -> Json:
        """Under Attack mode is an emergency, not configuration: applying last week's file must not end it."""
        values = {row["id"]: row["value"] for row in self._rows}
        if terms := values.get(_ATTACK):
            values[_LEVEL] = terms["returns_to"]
            values[_ATTACK] = {key: value for key, value in terms.items() if key not in ("returns_to", "ends_on")}
        return values

    def present(self) -> Json:
        return {row["id"]: self.values[row["id"]] for row in self._rows if row["editable"] and row["id"] != _PASSING}

    def to_copy(self) -> Json:
        return {name: value for name, value in self.values.items() if name != _PASSING}

    def plan(self, wanted: Json) -> list[Write]:
        typed = _like(self.values, wanted, (self.name,))
        if not (differing := {name: value for name, value in typed.items() if value != self.values[name]}):
            return []
        body = {"items": [{"id": name, "value": value} for name, value in differing.items()]}
        differences = [Difference(self.name, name, self.values[name], value) for name, value in differing.items()]
        places = {f"/items/{index}": (self.name, name) for index, name in enumerate(differing)}
        return [Write("PATCH", "/settings", body, (self.name,), differences, places)]


def _like(present: Any, wanted: Any, place: Place) -> Any:
    """The present value tells the type of a setting, and its keys. What `wanted` leaves out stays."""
    if wanted is None:
        raise Fault(place, f"{place[-1]} needs a value.")
    if isinstance(present, dict) and isinstance(wanted, dict):
        for key in wanted:
            if key not in present:
                raise Fault((*place, key), unknown("setting", key, present))
        return present | {key: _like(present[key], value, (*place, key)) for key, value in wanted.items()}
    switch = SWITCHES.get(str(wanted).lower())
    if isinstance(present, bool) and switch is not None:
        return switch
    if isinstance(present, str) and switch is not None:
        return "on" if switch else "off"
    if isinstance(present, str) and isinstance(wanted, int | float):
        return str(wanted)
    return int(wanted) if isinstance(present, int) and str(wanted).isdecimal() and len(str(wanted)) < 19 else wanted


class Singleton(Section):
    """Settings with a route of their own. Those that a file does not name stay as they are."""

    shape: ClassVar[Fields]
    path: ClassVar[str]
    method: ClassVar[str] = "PUT"

    @cached_property
    def _row(self) -> Json:
        return dict(self.zone.get(self.path))

    def present(self) -> Json:
        return {key: self._row[key] for key in self.shape.shapes if self._row.get(key) is not None}

    def plan(self, wanted: Json) -> list[Write]:
        present = self.present()
        differing = {key: value for key, value in wanted.items() if value != present.get(key)}
        differences = [Difference(self.name, key, present.get(key), value) for key, value in differing.items()]
        body = differing if self.method == "PATCH" else present | differing
        return [Write(self.method, self.path, body, (self.name,), differences)] if differing else []


class Serving(Singleton):
    name, path, method = "serving", "", "PATCH"
    shape = Fields({"paused": bool})


class UniversalSsl(Singleton):
    name, path, method = "universal_ssl", "/ssl/universal/settings", "PATCH"
    shape = Fields({"enabled": bool})


class OriginPulls(Singleton):
    name, path = "origin_pulls", "/origin_tls_client_auth/settings"
    shape = Fields({"enabled": bool})


class ClientCertificates(Singleton):
    name, path = "client_certificates", "/certificate_authorities/hostname_associations"
    shape = Fields({"hostnames": ListOf(str), "required": bool})


class UrlNormalization(Singleton):
    name, path = "url_normalization", "/url_normalization"
    shape = Fields({"type": str, "scope": str})


class Dnssec(Singleton):
    name, path, method = "dnssec", "/dnssec", "PATCH"
    shape = Fields({"status": str, "dnssec_multi_signer": bool})

    def present(self) -> Json:
        """What was asked for, however far it has got."""
        return super().present() | {"status": "disabled" if self._row["status"].endswith("disabled") else "active"}
