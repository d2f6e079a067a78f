"""Values to and from the zone-file form. The common types are read here, for speed, and the rest by dnspython."""

import socket
import struct
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import dns.exception
import dns.name
import dns.rdata
import dns.tokenizer
from dns.rdtypes.ANY.LOC import LOC
from dns.rdtypes.svcbbase import SVCBBase

from selvedge.dns import limits, names
from selvedge.dns.faults import Code, Invalid, bad_content, shown
from selvedge.dns.values import text
from selvedge.dns.values.fields import FIELDS
from selvedge.dns.values.types import WITH_PRIORITY

NameReader = Callable[[str], str]

GENERIC_MARK = r"\#"
# The types whose data is some numbers and then a name.
_NUMBERS_BEFORE_TARGET = {"CNAME": (), "NS": (), "PTR": (), "MX": ("priority",), "SRV": ("priority", "weight", "port")}
WITH_TARGET = frozenset(_NUMBERS_BEFORE_TARGET)
_FAMILIES = {"A": (socket.AF_INET, "IPv4", Code.A_CONTENT), "AAAA": (socket.AF_INET6, "IPv6", Code.AAAA_CONTENT)}


class Value(NamedTuple):
    type: str
    rdata: bytes
    # As the API shows it.
    content: str

    @property
    def priority(self) -> int | None:
        return int.from_bytes(self.rdata[:2]) if self.type in WITH_PRIORITY else None

    @property
    def target(self) -> str:
        """The name that a type in WITH_TARGET points to."""
        name = self.content.rpartition(" ")[2]
        return "" if name == "." else name

    def parsed(self) -> dns.rdata.Rdata:
        return dns.rdata.from_wire("IN", self.type, self.rdata, 0, len(self.rdata))


def from_words(rtype: str, words: Sequence[str], read_name: NameReader) -> Value:
    """Reads a record's data from its zone-file words, which keep their quotes and escapes."""
    if not words:
        raise bad_content(f"The {rtype} record has no content.")
    if words[0] == GENERIC_MARK:
        return _from_generic(rtype, words)
    if rtype in _FAMILIES:
        return _address(rtype, " ".join(words))
    if rtype in WITH_TARGET:
        return _pointer(rtype, words, read_name)
    if rtype in ("TXT", "SPF"):
        wire = text.to_wire(map(text.unquote, words))
        return Value(rtype, wire, text.quoted_form(wire, readable=True))
    return _by_dnspython(rtype, words, read_name)


def to_zone_file(value: Value) -> str:
    """The data as a zone file has it, in ASCII."""
    if value.type in ("TXT", "SPF"):
        return text.quoted_form(value.rdata)
    data = value.content
    if value.type in WITH_TARGET:
        data = " ".join([*data.split(" ")[:-1], names.to_zone_file(value.target)])
    return data if value.priority is None else f"{value.priority} {data}"


def _address(rtype: str, written: str) -> Value:
    family, version, code = _FAMILIES[rtype]
    try:
        wire = socket.inet_pton(family, written)
    except (OSError, ValueError):
        raise Invalid(code, f"{shown(written)} is not a valid {version} address.", "content") from None
    return Value(rtype, wire, socket.inet_ntop(family, wire))


def _pointer(rtype: str, words: Sequence[str], read_name: NameReader) -> Value:
    parts = _NUMBERS_BEFORE_TARGET[rtype]
    if len(words) != len(parts) + 1:
        wanted = f"{', '.join(parts)} and target" if parts else "one name"
        raise bad_content(f"{rtype} content must be {wanted}, not {shown(' '.join(words))}.")
    numbers = [_sixteen_bits(part, word) for part, word in zip(parts, words, strict=False)]
    try:
        target = read_name(words[-1])
    except Invalid as fault:
        raise bad_content(fault.message) from None
    if not target and rtype in ("CNAME", "NS"):
        raise bad_content(f"{rtype} records cannot point to the root.")
    wire = b"".join([number.to_bytes(2) for number in numbers]) + names.to_wire(target)
    return Value(rtype, wire, " ".join([*map(str, numbers[1:]), target or "."]))


def _sixteen_bits(part: str, word: str) -> int:
    if not (word.isascii() and word.isdigit() and len(word) < 10 and int(word) <= 0xFFFF):
        raise bad_content(f"The {part} must be a whole number from 0 to 65535, not {shown(word)}.")
    return int(word)


class _Tokenizer(dns.tokenizer.Tokenizer):
    """Has dnspython read names by our rules."""

    def __init__(self, words: Sequence[str], read_name: NameReader) -> None:
        super().__init__(" ".join(words))
        self._read_name = read_name

    def as_name(self, token: dns.tokenizer.Token, *args: Any, **kwargs: Any) -> dns.name.Name:
        if not token.is_identifier():
            raise ValueError("a name is missing")
        return names.to_dnspython(self._read_name(token.value))


def _parse(rtype: str, words: Sequence[str], read_name: NameReader) -> dns.rdata.Rdata:
    """Returns the data as it reads back from the wire, so that what we show is what we serve."""
    if sum(map(len, words)) > limits.MAX_CONTENT_LENGTH:
        raise bad_content(f"The {rtype} record is too large for a DNS message.")
    try:
        rdata = dns.rdata.from_text("IN", rtype, _Tokenizer(words, read_name), relativize=False)
        wire = _settled(rdata).to_digestable()
        return dns.rdata.from_wire("IN", rtype, wire, 0, len(wire))
    except (dns.exception.DNSException, ValueError, OverflowError, struct.error) as error:
        cause = str(error)[:200].rstrip(".") or "it is malformed"
        raise bad_content(f"{shown(' '.join(words))} is not valid {rtype} content: {cause}.") from None


def _settled(rdata: dns.rdata.Rdata) -> dns.rdata.Rdata:
    if isinstance(rdata, SVCBBase):
        return rdata.replace(target=rdata.target.canonicalize())
    if isinstance(rdata, LOC):  # dnspython would cut 0.29 m, which is 28.999… cm, to 28 cm
        lengths = (rdata.altitude, rdata.size, rdata.horizontal_precision, rdata.vertical_precision)
        place = (rdata.latitude, rdata.longitude, *map(round, lengths))
        return LOC(rdata.rdclass, rdata.rdtype, *place)  # type: ignore[no-untyped-call]
    return rdata


def _by_dnspython(rtype: str, words: Sequence[str], read_name: NameReader) -> Value:
    rdata = _parse(rtype, words, read_name)
    if rtype in FIELDS:
        parts = [field.write(rdata) for field in FIELDS[rtype]]
        if parts[-1] == "" and not isinstance(rdata, SVCBBase):
            raise bad_content(f"The {rtype} record has no {FIELDS[rtype][-1].key}.")
        content = " ".join(parts[1:] if rtype in WITH_PRIORITY else parts)
    else:
        content = rdata.to_text(chunksize=0)
    return Value(rtype, rdata.to_digestable(), content.rstrip())


def _from_generic(rtype: str, words: Sequence[str]) -> Value:
    """RFC 3597's form. A type that we know is stored as if it had been written out, and so meets the same checks."""
    rdata = _parse(rtype, words, absolute_name)
    if isinstance(rdata, dns.rdata.GenericRdata):
        return Value(rtype, rdata.data, f"{GENERIC_MARK} {len(rdata.data)} {rdata.data.hex()}".rstrip())
    written = rdata.to_text(chunksize=0)
    if rtype == "TXT" or rtype == "SPF":
        spelled = [text.quote(string) for string in text.from_wire(rdata.to_digestable())]
    else:
        spelled = written.split() if rtype in WITH_TARGET else [written]
    return from_words(rtype, spelled, absolute_name)


def absolute_name(name: str) -> str:
    return names.resolve(name, "")
