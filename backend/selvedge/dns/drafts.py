"""A record as it is about to be saved, checked for everything that does not depend on the rest of the zone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypedDict, TypeVar

from selvedge.dns import attributes, limits, names
from selvedge.dns.attributes import Settings
from selvedge.dns.faults import Code, Invalid, bad_content, shown
from selvedge.dns.values import api
from selvedge.dns.values.core import Value
from selvedge.dns.values.fields import FIELDS
from selvedge.dns.values.types import PROXIABLE, WITH_PRIORITY, storable_type

T = TypeVar("T")


@dataclass(slots=True)
class RecordDraft:
    name: str
    value: Value
    ttl: int = limits.AUTOMATIC_TTL
    proxied: bool = False
    settings: Settings = field(default_factory=dict)
    comment: str = ""
    tags: tuple[str, ...] = ()


class RecordFields(TypedDict, total=False):
    """What a client sends. None counts as not sent, except that it clears a comment, tags or settings."""

    name: str | None
    type: str | None
    content: str | None
    data: Mapping[str, object] | None
    priority: int | None
    ttl: int | None
    proxied: bool | None
    settings: Mapping[str, object] | None
    comment: str | None
    tags: Sequence[str] | None


def draft_record(zone: str, fields: RecordFields, replacing: RecordDraft | None = None) -> RecordDraft:
    """A whole record for the zone of that name. Whatever equals the record it is `replacing` stays as it is.

    An import keeps some things that the API would refuse, and a client must be able to send those back.
    """
    written, written_type = fields.get("name"), fields.get("type")
    if not written:
        raise Invalid(Code.NAME, "A record needs a name. Use @ for the zone itself.", "name")
    if not written_type:
        raise Invalid(Code.TYPE, "A record needs a type.", "type")
    rtype = storable_type(written_type)
    draft = RecordDraft(
        name=written if replacing and written == replacing.name else names.owner_from_api(written, zone),
        value=_value(zone, rtype, fields, replacing.value if replacing and replacing.value.type == rtype else None),
        proxied=bool(fields.get("proxied")),
        settings=attributes.checked_settings(fields.get("settings") or {}, rtype),
        comment=attributes.checked_comment(fields.get("comment") or ""),
        tags=attributes.checked_tags(fields.get("tags") or ()),
    )
    if not draft.proxied:
        draft.ttl = _ttl(fields.get("ttl"), replacing)
    refuse_misplaced(zone, draft)
    _refuse_idle_settings(draft, replacing.settings if replacing else {})
    return draft


def patch_record(zone: str, fields: RecordFields, current: RecordDraft) -> RecordDraft:
    """The current record with the given fields changed."""
    rtype = storable_type(fields.get("type") or current.value.type)
    kept_settings = {key: value for key, value in current.settings.items() if attributes.applies_to_type(key, rtype)}
    settings = fields.get("settings", {})
    whole: RecordFields = {
        "name": _given(fields.get("name"), current.name),
        "type": rtype,
        "content": _given(fields.get("content"), None if fields.get("data") else current.value.content),
        "data": fields.get("data"),
        "priority": _given(fields.get("priority"), current.value.priority),
        "ttl": _given(fields.get("ttl"), current.ttl),
        "proxied": _given(fields.get("proxied"), current.proxied and rtype in PROXIABLE),
        "settings": None if settings is None else {**kept_settings, **settings},
        "comment": fields.get("comment", current.comment),
        "tags": fields.get("tags", current.tags),
    }
    if (data := fields.get("data")) and rtype == current.value.type:
        whole["data"] = {**(api.to_data(current.value) or {}), **{k: v for k, v in data.items() if v is not None}}
    return draft_record(zone, whole, replacing=current)


def refuse_misplaced(zone: str, draft: RecordDraft) -> None:
    name, value = draft.name, draft.value
    if name == zone and value.type == "NS":
        raise Invalid(Code.NAME, "Selvedge keeps the zone's own NS records. Others delegate a name below it.", "name")
    if name == zone and value.type == "DS":
        raise Invalid(Code.NAME, "The zone's own DS record belongs in its parent zone, at the registrar.", "name")
    if value.type in ("NS", "DS") and name.startswith("*."):
        raise Invalid(Code.NAME, f"A wildcard cannot be delegated, so it has no {value.type} records.", "name")
    if value.type == "CNAME" and value.target == name:
        raise bad_content("A CNAME cannot point to itself.")
    if draft.proxied and value.type not in PROXIABLE:
        raise Invalid(Code.PROXIED, f"Only A, AAAA and CNAME records can be proxied, not {value.type}.", "proxied")
    if draft.proxied and value.type == "CNAME" and not names.is_host_name(value.target):
        raise Invalid(Code.PROXIED, f"A proxied CNAME must point to a host, not {shown(value.target)}.", "content")


def _given(value: T | None, otherwise: T | None) -> T | None:
    return otherwise if value is None else value


def _value(zone: str, rtype: str, fields: RecordFields, current: Value | None) -> Value:
    """`content`, `data` and `priority` overlap. A client that read all three and changed one means that one."""
    content, priority = fields.get("content"), fields.get("priority")
    data = fields.get("data") if rtype in FIELDS else None
    if data and (current is None or data != api.to_data(current)):
        stale_priority = current is not None and data.get("priority") == current.priority
        if rtype in WITH_PRIORITY and priority is not None and (data.get("priority") is None or stale_priority):
            data = {**data, "priority": priority}
        return api.from_data(rtype, data, zone)
    if current and (content == current.content or (data and not content)):
        return current if priority is None or rtype not in WITH_PRIORITY else api.with_priority(current, priority)
    if content is None:
        raise bad_content(f"{rtype} records need {'data or content' if rtype in FIELDS else 'content'}.")
    return api.from_content(rtype, content, priority, zone)


def _ttl(ttl: int | None, replacing: RecordDraft | None) -> int:
    if ttl is None or ttl == limits.AUTOMATIC_TTL:
        return limits.AUTOMATIC_TTL
    if limits.MIN_TTL <= ttl <= limits.MAX_TTL or (replacing and ttl == replacing.ttl):
        return ttl
    message = f"The TTL must be from {limits.MIN_TTL} to {limits.MAX_TTL} seconds, or 1 for automatic."
    raise Invalid(Code.TTL, message, "ttl")


def _refuse_idle_settings(draft: RecordDraft, held: Settings) -> None:
    """A new setting must take effect. One already held outlasts the proxy switch, so switching back restores it."""
    for key, value in draft.settings.items():
        if held.get(key) != value and draft.proxied == (key == "flatten_cname"):
            state = "that are not proxied" if draft.proxied else "that are proxied"
            raise attributes.bad_setting(key, f"applies only to records {state}")
