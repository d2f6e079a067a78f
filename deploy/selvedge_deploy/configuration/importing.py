"""Copying a zone from an API like Cloudflare's. What the target refuses is left behind, with the reason."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from selvedge_deploy.client import Client, Refusal
from selvedge_deploy.configuration import plans
from selvedge_deploy.configuration.borrowed import Borrowed
from selvedge_deploy.configuration.nodes import Place
from selvedge_deploy.configuration.remote import SMALL_PAGE, RemoteZone, ascii_name, zones_named
from selvedge_deploy.configuration.sections import SECTIONS, listed, records, rules, settings
from selvedge_deploy.configuration.sections.base import Section
from selvedge_deploy.errors import StackError

_SECRET = "No API gives out their private keys. Upload them here."
_LACKING = "Selvedge has none."
# Lists beneath a zone that are only counted: what they hold, and why it stays.
_STAYING = {
    "/custom_certificates": ("uploaded certificates", _SECRET),
    "/origin_tls_client_auth": ("certificates for origin pulls", _SECRET),
    "/origin_tls_client_auth/hostnames/certificates": ("certificates for single hosts' origin pulls", _SECRET),
    "/client_certificates": ("client certificates", "The authority here is another. Issue new ones."),
    "/apps": ("installed apps", "Their DNS records were copied. Install the apps here."),
    "/firewall/lockdowns": ("zone lockdowns", "Write them as custom rules."),
    "/firewall/ua_rules": ("user agent rules", "Write them as custom rules."),
    "/workers/routes": ("Workers routes", _LACKING),
    "/snippets": ("snippets", _LACKING),
    "/waiting_rooms": ("waiting rooms", _LACKING),
    "/custom_hostnames": ("custom hostnames", _LACKING),
    "/email/routing/rules": ("e-mail routing rules", _LACKING),
    "/healthchecks": ("health checks", "Only pools have monitors here."),
}
# Switched on here, these would break the site until somebody acts elsewhere.
_NEED_A_PERSON: dict[type[Section], tuple[str, str]] = {
    settings.Dnssec: ("status", "Keys stay where they are. Remove the DS record before you move the delegation."),
    settings.OriginPulls: ("enabled", "Upload a certificate that the origins trust, then switch it on."),
    settings.ClientCertificates: ("hostnames", "Issue client certificates here, then name the hosts that ask for one."),
}
_IDLE: tuple[Any, ...] = (None, False, "", "off", "disabled", [])
_WRITES_AT_ONCE = 20


@dataclass
class Report:
    zone: str
    copied: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)

    def lines(self) -> Iterator[str]:
        yield self.zone
        if self.copied:
            yield f"  Copied {', '.join(self.copied)}."
        yield from (f"  {note}" for note in self.notes)
        if self.unchecked:
            yield f"  The source's token could not tell whether it has {', '.join(self.unchecked)}."
        if self.left:
            yield "  Not brought:"
            yield from (f"    {' '.join(line.splitlines())}" for line in self.left)


def source_zones(source: Client, names: Sequence[str]) -> list[RemoteZone]:
    zones = [RemoteZone(source, zone) for zone in source.listing("/zones", per_page=SMALL_PAGE)]
    chosen = set(map(ascii_name, names))
    if missing := sorted(chosen - {zone.name for zone in zones}):
        raise StackError(f"The source's token reaches no zone {', '.join(missing)}.")
    if not zones:
        raise StackError("The source's token reaches no zones.")
    return [zone for zone in zones if zone.name in chosen or not chosen]


class Import:
    def __init__(self, source: RemoteZone, target: Client, account: str) -> None:
        self._source, self._client, self._account = source, target, account
        self._report = Report(source.name)

    def run(self, *, replace: bool) -> Report:
        existing = zones_named(self._client, self._source.name, self._account)
        if existing and not replace:
            self._report.left.append("All of it: The zone is here already. To copy over it, add --replace.")
            return self._report
        wanted = self._read()
        try:
            self._described = existing[0].described if existing else self._add_zone()
        except Refusal as refusal:
            if not refusal.is_out_of_reach:
                raise
            self._report.left = [f"All of it: {refusal}"]
            return self._report
        borrowed = Borrowed(self._source, self._target())
        borrowed.bring({kind.name: value for kind, value in wanted.items()})
        self._report.notes += borrowed.notes
        self._report.left += borrowed.left
        self._report.unchecked += borrowed.unchecked
        for kind, value in wanted.items():
            self._bring(kind, value)
        self._list_what_stays()
        if self._described["status"] != "active":
            self._report.notes.append(f"Its name servers here: {', '.join(self._described['name_servers'])}.")
        return self._report

    def _add_zone(self) -> Any:
        body = {"name": self._source.name, "account": {"id": self._account}}
        kind = "partial" if self._source.described.get("type") == "partial" else "full"
        return self._client.call("POST", "/zones", json={**body, "type": kind})

    def _target(self) -> RemoteZone:
        """It has read nothing yet."""
        return RemoteZone(self._client, self._described)

    def _read(self) -> dict[type[Section], Any]:
        wanted: dict[type[Section], Any] = {}
        for kind in (kind for kind in SECTIONS if kind is not listed.Apps):
            section = kind(self._source)
            try:
                wanted[kind] = section.to_copy()
            except Refusal as refusal:
                if not refusal.is_out_of_reach:
                    raise
                if refusal.status != 404:
                    section.unread.append(f"The source refused to show them: {refusal}")
            if kind in _NEED_A_PERSON and kind in wanted:
                key, advice = _NEED_A_PERSON[kind]
                if wanted.pop(kind).get(key) not in _IDLE:
                    section.unread.append(advice)
            self._report.left += [f"{kind.name}: {reason}" for reason in section.unread]
        return wanted

    def _bring(self, kind: type[Section], wanted: Any) -> None:
        if kind is settings.Settings:
            self._bring_settings(wanted)
        elif (kept := self._write_what_is_taken(kind, wanted)) and not issubclass(kind, settings.Singleton):
            count = sum(map(len, kept.values())) if kind is rules.Rules else len(kept)
            self._report.copied += [f"{kind.name.replace('_', ' ')}: {count:,}"] if count else []

    def _bring_settings(self, wanted: dict[str, Any]) -> None:
        """One at a time, since a refusal of two that contradict each other names neither."""
        here, count = settings.Settings(self._target()).values, 0
        for name, value in wanted.items():
            if name in here:
                count += value == here[name] or bool(self._write_what_is_taken(settings.Settings, {name: value}))
        self._report.copied.append(f"settings: {count}")
        if lacking := [name for name, value in wanted.items() if name not in here and value not in _IDLE]:
            self._report.left.append(f"settings: Selvedge does not have {', '.join(lacking)}.")

    def _write_what_is_taken(self, kind: type[Section], wanted: Any) -> Any:
        """Drops whatever is refused and tries again. Returns what was written."""
        kept, section = deepcopy(wanted), kind(self._target())
        while True:
            has_written = False
            try:
                for writes in _groups(kind, plans.in_order(section.plan(kept))):
                    plans.send(section.zone, writes, wait=False)
                    has_written = True
                return kept
            except plans.Fault as fault:
                dropped = _drop(section, kept, fault.place[1:])
                reason = str(fault).removeprefix(f"{dropped}: ")
                self._report.left.append(f"{kind.name}: {dropped or 'The rest'}: {reason}")
                if dropped is None:
                    return None
            except Refusal as refusal:
                if not refusal.is_out_of_reach:
                    raise
                self._report.left.append(f"{kind.name}: {refusal}")
                return None
            if has_written:
                section = kind(self._target())

    def _list_what_stays(self) -> None:
        for path, (things, reason) in _STAYING.items():
            try:
                if self._source.get(path):
                    self._report.left.append(f"Its {things}: {reason}")
            except Refusal as refusal:
                if not refusal.is_out_of_reach:
                    raise
                if refusal.status == 403:
                    self._report.unchecked.append(things)


def _groups(kind: type[Section], writes: Sequence[plans.Write]) -> Iterator[Sequence[plans.Write]]:
    """Small enough for one request."""
    size = 1 if kind in (records.Records, rules.Rules, rules.CustomRulesets) else _WRITES_AT_ONCE
    return (writes[start : start + size] for start in range(0, len(writes), size))


def _drop(section: Section, kept: Any, place: Place) -> str | None:
    """Removes the smallest item at `place` that the rest can do without, and returns its label, if there is one."""
    if not place or (isinstance(kept, dict) and place[0] not in kept):
        return None
    key, *rest = place
    if isinstance(section, listed.Collection):
        return section.label(kept.pop(int(key)))
    if isinstance(section, records.Records):
        return records.label(kept.pop(int(key)))
    if isinstance(section, rules.Rules) and rest:
        return f"{key}: {rules.label(kept[key].pop(int(rest[0])))}"
    if isinstance(section, rules.CustomRulesets) and len(rest) > 1:
        return f"{key}: {rules.label(kept[key]['rules'].pop(int(rest[1])))}"
    del kept[key]
    return str(key)
