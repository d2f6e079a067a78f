"""A record's settings, comment and tags."""

import re
from collections.abc import Iterable, Mapping

from selvedge.dns import limits
from selvedge.dns.faults import Code, Invalid, shown
from selvedge.dns.values.types import PROXIABLE

Settings = Mapping[str, bool | int]

DEFAULT_SETTINGS: Settings = {
    "ipv4_only": False,
    "ipv6_only": False,
    "flatten_cname": False,
    "origin_port": 80,
    "origin_tls_port": 443,
}
_TAG_NAME = re.compile(rf"[\w./-]{{1,{limits.MAX_TAG_NAME_LENGTH}}}")
CONTROLS = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


def applies_to_type(setting: str, rtype: str) -> bool:
    return rtype == "CNAME" if setting == "flatten_cname" else rtype in PROXIABLE


def checked_settings(given: Mapping[str, object], rtype: str) -> Settings:
    """Returns those that are not the default."""
    settings = {}
    for key, value in given.items():
        default = DEFAULT_SETTINGS.get(key, False)
        if value is None or (value == default and type(value) is type(default)):
            continue
        if key not in DEFAULT_SETTINGS:
            raise bad_setting(key, "is not supported")
        if not applies_to_type(key, rtype):
            raise bad_setting(key, f"does not apply to {rtype} records")
        if isinstance(default, bool):
            if value is not True:
                raise bad_setting(key, "must be true or false")
        elif isinstance(value, bool) or not isinstance(value, int) or not 1 <= value <= 65535:
            raise bad_setting(key, "must be a port from 1 to 65535")
        settings[key] = value
    if "ipv4_only" in settings and "ipv6_only" in settings:
        raise bad_setting("ipv6_only", "cannot be set together with ipv4_only")
    return settings


def bad_setting(key: str, problem: str) -> Invalid:
    return Invalid(Code.ATTRIBUTE, f"The setting {shown(key)} {problem}.", f"settings/{key[:80]}")


def checked_comment(comment: str) -> str:
    if len(comment) > limits.MAX_COMMENT_LENGTH:
        raise Invalid(Code.ATTRIBUTE, f"A comment has at most {limits.MAX_COMMENT_LENGTH} characters.", "comment")
    if CONTROLS.search(comment):
        raise Invalid(Code.ATTRIBUTE, "A comment is one line, without control characters.", "comment")
    return comment


def checked_tags(given: Iterable[str]) -> tuple[str, ...]:
    """Keeps their order and drops repeats."""
    tags = tuple(dict.fromkeys(given))
    if len(tags) > limits.MAX_TAGS:
        raise Invalid(Code.ATTRIBUTE, f"A record has at most {limits.MAX_TAGS} tags.", "tags")
    for tag in tags:
        if problem := _tag_problem(tag):
            raise Invalid(Code.ATTRIBUTE, f"The tag {shown(tag)} is not valid: {problem}.", "tags")
    return tags


def _tag_problem(tag: str) -> str | None:
    name, _, value = tag.partition(":")
    if not _TAG_NAME.fullmatch(name):
        return f"write name:value, with a name of 1 to {limits.MAX_TAG_NAME_LENGTH} letters, digits, and - _ . or /"
    if name.lower().startswith("cf-"):
        return "names that start with cf- are reserved"
    if len(value) > limits.MAX_TAG_VALUE_LENGTH or CONTROLS.search(value):
        return f"a value is one line of at most {limits.MAX_TAG_VALUE_LENGTH} characters"
    return None
