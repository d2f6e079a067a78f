"""Values to and from the API's `content`, `data` and `priority`."""

import re
from collections.abc import Mapping
from functools import partial

from selvedge.dns import names
from selvedge.dns.faults import Code, Invalid, bad_content, shown
from selvedge.dns.values import text
from selvedge.dns.values.core import GENERIC_MARK, WITH_TARGET, Value, from_words
from selvedge.dns.values.fields import FIELDS, Scalar

# How many words `content` has when the priority comes apart from it.
_WORDS_AFTER_PRIORITY = {"MX": 1, "SRV": 3, "URI": 2}
_WORD = re.compile(rf'(?:{text.QUOTED}|[^\s"\\;()]++|\\.)++', re.DOTALL)


def from_content(rtype: str, content: str, priority: int | None, zone: str) -> Value:
    if rtype == "TXT":
        if not content:
            raise bad_content('The TXT record has no content. Write an empty one as "".')
        return Value(rtype, text.content_to_wire(content), content)
    words = _words(content)
    if len(words) == _WORDS_AFTER_PRIORITY.get(rtype) and words[0] != GENERIC_MARK:
        if priority is None:
            raise Invalid(Code.PRIORITY, f"{rtype} records need a priority.", "priority")
        words.insert(0, str(priority))
    return _from_words(rtype, words, zone)


def from_data(rtype: str, data: Mapping[str, object], zone: str) -> Value:
    words = []
    for field in FIELDS[rtype]:
        given = data.get(field.key)
        written = field.default if given is None else given
        if isinstance(written, bool) or not isinstance(written, Scalar):
            problem = f"{rtype} records need {field.key}, as a string or a number."
            raise Invalid(Code.DATA, problem, f"data/{field.key}")
        words += _words(field.accept(str(written)))
    return _from_words(rtype, words, zone)


def to_data(value: Value) -> dict[str, Scalar] | None:
    if value.type not in FIELDS:
        return None
    rdata = value.parsed()
    data = {field.key: field.read(rdata) for field in FIELDS[value.type]}
    if value.type == "URI":
        del data["priority"]
    return data


def with_priority(value: Value, priority: int) -> Value:
    return value._replace(rdata=priority.to_bytes(2) + value.rdata[2:])


def _words(content: str) -> list[str]:
    """Unlike a zone file, content has no comments or parentheses that could silently drop a part of it."""
    if stray := _WORD.sub("", content).strip():
        raise bad_content(f"{shown(content)} holds a stray {shown(stray[0])}.")
    return _WORD.findall(content)


def _from_words(rtype: str, words: list[str], zone: str) -> Value:
    value = from_words(rtype, words, partial(names.target_from_api, zone=zone))
    if rtype in WITH_TARGET and names.looks_like_address(value.target):
        raise bad_content(f"{rtype} records point to a name, not to an address such as {value.target}.")
    return value
