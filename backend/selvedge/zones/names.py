"""Domain names as text: lower case, without the final dot, internationalised labels as A-labels."""

import re

import idna
from django.conf import settings
from publicsuffixlist import PublicSuffixList

from selvedge.api.errors import Invalid

MAX_NAME_LENGTH = 253
_DOTS = re.compile("[.\u3002\uff0e\uff61]")
_ZONE_LABEL = re.compile(r"(?!-)[a-z0-9_-]{1,63}(?<!-)")
_PUBLIC_SUFFIXES = PublicSuffixList()


def to_ascii(name: str) -> str:
    """Converts label by label, since IDNA would refuse a whole name for its `_dmarc` or `*`. Raises ValueError."""
    return ".".join(_label_to_ascii(label) for label in _DOTS.split(name))


def _label_to_ascii(label: str) -> str:
    if label.isascii():
        return label.lower()
    try:
        return idna.encode(label, uts46=True).decode()
    except UnicodeError as error:
        raise ValueError(f"{label[:80]!r} is not a valid internationalised label ({error})") from error


def to_unicode(name: str) -> str:
    """For display, so it never raises: a label that does not decode stays as it is."""
    return ".".join(_label_to_unicode(label) for label in name.split("."))


def _label_to_unicode(label: str) -> str:
    try:
        return idna.decode(label) if label.startswith("xn--") else label
    except UnicodeError:
        return label


def is_within(name: str, zone_name: str) -> bool:
    return name == zone_name or name.endswith(f".{zone_name}")


def ancestors(name: str) -> list[str]:
    """Nearest first, without the root."""
    labels = name.split(".")
    return [".".join(labels[start:]) for start in range(1, len(labels))]


def sample_of(name: str) -> str:
    """The name itself or, for a wildcard, a host that it stands for."""
    return f"any-other-name{name[1:]}" if name.startswith("*.") else name


def platform_name_servers() -> list[str]:
    return [f"ns{number}.{settings.PLATFORM_ZONE}" for number in (1, 2)]


def cname_suffix() -> str:
    return f"cdn.{settings.PLATFORM_ZONE}"


def cname_target(host: str) -> str:
    """What `host` of a partial zone is a CNAME of. A host too long for its own gets one that is always the edges."""
    target = f"{sample_of(host)}.{cname_suffix()}"
    return target if len(target) <= MAX_NAME_LENGTH else f"edges.{cname_suffix()}"


def is_public_suffix(name: str) -> bool:
    return bool(_PUBLIC_SUFFIXES.is_public(name))


def clean_zone_name(text: str) -> str:
    def refusal(cause: str) -> Invalid:
        return Invalid(f"This is not a valid zone name: {cause}.", code=1002, pointer="/name")

    if "/" in text or ":" in text:
        raise refusal("give the domain alone, such as example.com, without a scheme, port or path")
    try:
        name = to_ascii(text.strip()).removesuffix(".")
    except ValueError as error:
        raise refusal(str(error)) from error
    if len(name) > MAX_NAME_LENGTH:
        raise refusal(f"it is longer than {MAX_NAME_LENGTH} characters")
    for label in name.split("."):
        if not _ZONE_LABEL.fullmatch(label):
            raise refusal(f"the label {label!r} must be 1 to 63 letters, digits and inner hyphens")
    if name.rpartition(".")[2].isdigit():
        raise refusal("it is an IP address")
    if is_public_suffix(name):
        raise refusal(f"{name} is a public suffix, under which anyone can register")
    return name
