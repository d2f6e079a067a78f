"""Domain names as we store them: full, in lower case and A-labels, without the final dot. The root is ""."""

import re
from collections.abc import Iterator

import dns.exception
import dns.name

from selvedge.dns.faults import Code, Invalid, shown
from selvedge.zones.names import to_ascii

_PLAIN = re.compile(r"(?:[a-z0-9_*-]{1,63}\.)*[a-z0-9_*-]{1,63}")
_LABEL = re.compile(r"(?:[^.\\]|\\.)*", re.DOTALL)
_ESCAPE = re.compile(r"\\.", re.DOTALL)
_NEVER_BARE = re.compile(r'[\s\x00-\x1f\x7f"();@]')
_UNUSUAL = re.compile(r"[^a-zA-Z0-9_*/.\-\x80-\U0010ffff]")
_DOTTED_QUAD = re.compile(r"(?:[0-9]{1,3}\.){3}[0-9]{1,3}\.?")
_WIDE_DOTS = dict.fromkeys((0x3002, 0xFF0E, 0xFF61), ".")
_MAX_LENGTH = 253


def resolve(text: str, origin: str) -> str:
    """Reads a name as a zone file does: without a final dot, it lies under `origin`."""
    if text == "@":
        return origin
    if text == ".":
        return ""
    written = text
    if not text.isascii():
        text = text.translate(_WIDE_DOTS)
    if is_absolute(text):
        text, origin = text[:-1], ""
    elif text.endswith(".@"):  # GoDaddy's way to write a name under the origin
        text = text[:-2]
    if text.isascii():
        full = f"{text}.{origin}".lower() if origin else text.lower()
        if len(full) <= _MAX_LENGTH and _PLAIN.fullmatch(full):
            return full
    return _spell_out(text, origin, written)


def owner_from_api(text: str, zone: str) -> str:
    """Reads `@`, a relative name, or a full name with or without the final dot."""
    refuse_unusual(text)
    name = zone if text == "@" else resolve(text, "")
    if is_within(name, zone):
        return name
    if is_absolute(text):
        raise _bad_name(text, f"it is not in the zone {zone}")
    return resolve(text, zone)


def target_from_api(text: str, zone: str) -> str:
    """Reads `@` or a full name, with or without the final dot."""
    refuse_unusual(text)
    return zone if text == "@" else resolve(text, "")


def unusual_character(text: str) -> str | None:
    """DNS allows any byte in a name, but most punctuation is a slip, such as a pasted URL."""
    found = _UNUSUAL.search(_ESCAPE.sub("", text).removesuffix("@"))
    return found[0] if found else None


def refuse_unusual(text: str) -> None:
    if "://" in text:
        raise _bad_name(text, "give the host name alone, not a URL")
    if character := unusual_character(text):
        raise _bad_name(text, f"it holds {shown(character)}")


def is_absolute(text: str) -> bool:
    return text.endswith(".") and not _ends_in_escape(text[:-1])


def is_within(name: str, ancestor: str) -> bool:
    """Whether `name` is `ancestor` or lies below it."""
    return name == ancestor or (name.endswith(f".{ancestor}") and not _ends_in_escape(name[: -len(ancestor) - 1]))


def is_plain(name: str) -> bool:
    return _PLAIN.fullmatch(name) is not None


def is_host_name(name: str) -> bool:
    return "*" not in name and is_plain(name)


def looks_like_address(text: str) -> bool:
    return _DOTTED_QUAD.fullmatch(text) is not None


def labels(name: str) -> list[str]:
    if "\\" not in name:
        return name.split(".")
    found, position = [], 0
    while position <= len(name) and (label := _LABEL.match(name, position)):
        found.append(label[0])
        position = label.end() + 1
    return found


def ancestors(name: str, zone: str) -> Iterator[str]:
    """The names above `name`, nearest first, as far as the apex."""
    for label in labels(name):
        if len(name) <= len(zone):
            return
        name = name[len(label) + 1 :]
        yield name


def to_wire(name: str) -> bytes:
    if not name or "\\" in name:
        return to_dnspython(name).to_digestable()
    return "".join([chr(len(label)) + label for label in name.split(".")]).encode("ascii") + b"\0"


def to_dnspython(name: str) -> dns.name.Name:
    return dns.name.from_text(f"{name}.")


def from_dnspython(name: dns.name.Name) -> str:
    return name.canonicalize().to_text()[:-1]


def to_zone_file(name: str) -> str:
    """With the final dot, and with every byte escaped that some name server would not read bare."""
    if is_plain(name):
        return f"{name}."
    return "".join(f"{_escape(label)}." for label in to_dnspython(name).labels[:-1]) or "."


def _escape(label: bytes) -> str:
    return re.sub(rb"^/|[^a-z0-9_*/-]", lambda byte: b"\\%03d" % byte[0][0], label).decode("ascii")


def _ends_in_escape(text: str) -> bool:
    return (len(text) - len(text.rstrip("\\"))) % 2 == 1


def _spell_out(text: str, origin: str, written: str) -> str:
    if len(text) > 4 * _MAX_LENGTH:
        raise _bad_name(written, f"it is longer than {_MAX_LENGTH} characters")
    if _ends_in_escape(text):
        raise _bad_name(written, "it ends in a backslash")
    if found := _NEVER_BARE.search(_ESCAPE.sub("", text)):
        raise _bad_name(written, f"it holds {shown(found[0])}")
    parts = labels(text)
    if not all(parts):
        raise _bad_name(written, "it has an empty label")
    if parts[0] == r"\052":  # Route 53 writes the asterisk in octal
        parts[0] = "*"
    try:
        ascii_text = ".".join(part if part.isascii() else to_ascii(part) for part in parts)
        return from_dnspython(dns.name.from_text(ascii_text, to_dnspython(origin)))
    except dns.name.LabelTooLong:
        raise _bad_name(written, "a label is longer than 63 characters") from None
    except dns.name.NameTooLong:
        raise _bad_name(written, f"in full it is longer than {_MAX_LENGTH} characters") from None
    except dns.exception.DNSException:
        raise _bad_name(written, r"an escape must be \X, or \DDD up to 255") from None
    except ValueError:
        raise _bad_name(written, "IDNA2008 does not allow it") from None


def _bad_name(text: str, reason: str) -> Invalid:
    return Invalid(Code.NAME, f"{shown(text)} is not a valid name: {reason}.", "name")
