"""The comment after a record, which carries all that a zone file has no place for.

    ; free text selvedge={"settings":{"origin_port":8080}} cf_tags=team:web,note:"a, b",cf-proxied:true

`cf_tags` is Cloudflare's convention. `selvedge` holds what that cannot say.
"""

import json
import re
from dataclasses import dataclass, field

from selvedge.dns.drafts import RecordDraft
from selvedge.dns.faults import Code, Invalid, shown
from selvedge.dns.values import text

_MARK = re.compile(r"(?<![^\s;])(?:cf_tags=|selvedge=(?=\{))")
_TAG = re.compile(rf'\s*+(?P<name>[^:,"]*+)(?::(?:(?P<quoted>{text.QUOTED})|(?P<bare>[^,]*+)))?\s*+(?:,|$)')
_PROXIED = "cf-proxied"
_FLATTENED = "cf-flatten-cname"


@dataclass(slots=True)
class Remark:
    comment: str = ""
    tags: list[str] = field(default_factory=list)
    proxied: bool | None = None
    settings: dict[str, object] = field(default_factory=dict)
    # How a client wrote a TXT record: as literal text, or as these very characters.
    is_literal: bool = False
    content: str = ""
    # Tags that switch on something of Cloudflare's that we lack.
    unknown: list[str] = field(default_factory=list)


def read(written: str) -> Remark:
    mark = _MARK.search(written)
    remark = Remark(comment=written[: mark.start() if mark else None].lstrip("; \t").rstrip())
    if mark and mark[0] == "selvedge=":
        mark = _MARK.search(written, _read_extras(written, mark.end(), remark))
    if mark:
        _read_tags(written[mark.end() :].rstrip(), remark)
    return remark


def write(draft: RecordDraft, *, proxiable: bool) -> str:
    extras: dict[str, object] = {}
    comment = draft.comment
    if _MARK.search(comment) or read(comment).comment != comment or not comment.isprintable():
        extras["comment"], comment = comment, ""
    if settings := {key: value for key, value in sorted(draft.settings.items()) if key != "flatten_cname"}:
        extras["settings"] = settings
    value = draft.value
    if value.type == "TXT" and value.content != text.quoted_form(value.rdata, readable=True):
        is_literal = value.rdata == text.to_wire([value.content.encode()])
        extras |= {"literal": True} if is_literal else {"content": value.content}
    tags = [_write_tag(tag) for tag in draft.tags]
    if draft.settings.get("flatten_cname"):
        tags.append(_FLATTENED)
    if proxiable:
        tags.append(f"{_PROXIED}:{str(draft.proxied).lower()}")
    parts = (
        comment,
        f"selvedge={json.dumps(extras, separators=(',', ':'))}" if extras else "",
        f"cf_tags={','.join(tags)}" if tags else "",
    )
    return " ".join(filter(None, parts))


def _read_extras(written: str, start: int, remark: Remark) -> int:
    """Returns where they end."""
    try:
        extras, end = json.JSONDecoder().raw_decode(written, start)
    except (ValueError, RecursionError):
        raise _damaged("selvedge=", written[start:]) from None
    kinds = {"comment": str, "settings": dict, "literal": bool, "content": str}
    if not all(isinstance(value, kinds.get(key, ())) for key, value in extras.items()):
        raise _damaged("selvedge=", written[start:])
    remark.comment = extras.get("comment", remark.comment)
    remark.settings = extras.get("settings", {})
    remark.is_literal = extras.get("literal", False)
    remark.content = extras.get("content", "")
    return end


def _read_tags(written: str, remark: Remark) -> None:
    position = 0
    while position < len(written):
        found = _TAG.match(written, position)
        if not found:
            raise _damaged("cf_tags=", written)
        position = found.end()
        name, value = found["name"].strip(), found["bare"] and found["bare"].strip()
        if found["quoted"]:
            value = re.sub(r"\\(.)", r"\1", found["quoted"][1:-1])
        if name.lower() == _PROXIED:
            remark.proxied = _switch(name, value)
        elif name.lower() == _FLATTENED:
            remark.settings["flatten_cname"] = _switch(name, value)
        elif name.lower().startswith("cf-"):
            remark.unknown.append(name)
        elif name:
            remark.tags.append(name if value is None else f"{name}:{value}")


def _switch(name: str, value: str | None) -> bool:
    word = (value or "true").lower()
    if word not in ("true", "false"):
        raise Invalid(Code.ATTRIBUTE, f"The tag {name} must be true or false, not {shown(value)}.")
    return word == "true"


def _write_tag(tag: str) -> str:
    name, _, value = tag.partition(":")
    if not re.search(r'[\s,"\\]', value):
        return tag
    escaped = re.sub(r'["\\]', r"\\\g<0>", value)
    return f'{name}:"{escaped}"'


def _damaged(mark: str, written: str) -> Invalid:
    return Invalid(Code.ATTRIBUTE, f"What follows {mark} in the comment cannot be read: {shown(written)}.")
