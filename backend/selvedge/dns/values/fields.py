"""The `data` object of each structured type, field by field, in the order of the zone-file form."""

import base64
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dns.rdata import Rdata

from selvedge.dns import names
from selvedge.dns.faults import Code, Invalid, shown
from selvedge.dns.values import text

Scalar = str | int | float


@dataclass(frozen=True)
class Field(ABC):
    key: str
    # Where dnspython keeps it, if not under the same name.
    attribute: str = ""
    default: str | None = None

    @abstractmethod
    def read(self, rdata: Rdata) -> Scalar:
        """The value in `data`."""

    def write(self, rdata: Rdata) -> str:
        """The value in a zone file."""
        return str(self.read(rdata))

    @abstractmethod
    def accept(self, value: str) -> str:
        """What a client sent, as it would stand in a zone file."""

    def held(self, rdata: Rdata) -> Any:
        return getattr(rdata, self.attribute or self.key)

    def refusal(self, value: str, wanted: str) -> Invalid:
        return Invalid(Code.DATA, f"data.{self.key} must be {wanted}, not {shown(value)}.", f"data/{self.key}")


@dataclass(frozen=True)
class Number(Field):
    most: int = 65535

    def read(self, rdata: Rdata) -> Scalar:
        return int(self.held(rdata))

    def accept(self, value: str) -> str:
        digits = value.strip().removesuffix(".0")
        if not re.fullmatch("[0-9]{1,5}", digits) or int(digits) > self.most:
            raise self.refusal(value, f"a whole number from 0 to {self.most}")
        return digits


@dataclass(frozen=True)
class Octet(Number):
    most: int = 255


@dataclass(frozen=True)
class Name(Field):
    final_dot: bool = True

    def read(self, rdata: Rdata) -> Scalar:
        name = names.from_dnspython(self.held(rdata))
        return f"{name}." if self.final_dot or not name else name

    def write(self, rdata: Rdata) -> str:
        return names.to_zone_file(names.from_dnspython(self.held(rdata)))

    def accept(self, value: str) -> str:
        if len(value.split()) != 1:
            raise self.refusal(value, "a domain name")
        names.refuse_unusual(value.strip())
        return value.strip()


class String(Field):
    def read(self, rdata: Rdata) -> Scalar:
        return bytes(self.held(rdata)).decode(errors="replace")

    def write(self, rdata: Rdata) -> str:
        return text.quote(self.held(rdata))

    def accept(self, value: str) -> str:
        return text.quote(value.encode())


class Word(Field):
    def read(self, rdata: Rdata) -> Scalar:
        return bytes(self.held(rdata)).decode("ascii")

    def accept(self, value: str) -> str:
        if not (value.isascii() and value.isalnum()):
            raise self.refusal(value, "letters and digits")
        return value


class Hex(Field):
    def read(self, rdata: Rdata) -> Scalar:
        return bytes(self.held(rdata)).hex()

    def accept(self, value: str) -> str:
        digits = "".join(value.split())
        if len(digits) % 2 or not re.fullmatch("[0-9a-fA-F]+", digits):
            raise self.refusal(value, "pairs of hexadecimal digits")
        return digits


class Base64(Field):
    def read(self, rdata: Rdata) -> Scalar:
        return base64.b64encode(self.held(rdata)).decode("ascii")

    def accept(self, value: str) -> str:
        digits = "".join(value.split())
        if len(digits) % 4 or not re.fullmatch("[A-Za-z0-9+/]+={0,2}", digits):
            raise self.refusal(value, "Base64")
        return digits


class ServiceParameters(Field):
    def read(self, rdata: Rdata) -> Scalar:
        without_target = rdata.replace(target=names.to_dnspython("")).to_text()
        return without_target.partition(" .")[2].strip()

    def accept(self, value: str) -> str:
        return value


@dataclass(frozen=True)
class AnglePart(Number):
    """dnspython keeps an angle as degrees, minutes, seconds, thousandths and sign."""

    index: int = 0

    def read(self, rdata: Rdata) -> Scalar:
        return int(self.held(rdata)[self.index])


@dataclass(frozen=True)
class Hemisphere(Field):
    letters: str = ""

    def read(self, rdata: Rdata) -> Scalar:
        return self.letters[self.held(rdata)[4] < 0]

    def accept(self, value: str) -> str:
        if value.upper() not in tuple(self.letters):
            raise self.refusal(value, " or ".join(self.letters))
        return value.upper()


@dataclass(frozen=True)
class Metres(Field):
    least: float = 0
    most: float = 90_000_000
    places: int = 2

    def read(self, rdata: Rdata) -> Scalar:
        return round(float(self.held(rdata)) / 100, self.places)

    def write(self, rdata: Rdata) -> str:
        return f"{self.read(rdata):.{self.places}f}"

    def accept(self, value: str) -> str:
        try:
            number = float(value)
        except ValueError:
            number = math.nan
        if not self.least <= number <= self.most:
            raise self.refusal(value, f"a number from {self.least} to {self.most}")
        return f"{number:.{self.places}f}"


@dataclass(frozen=True)
class Seconds(Metres):
    most: float = 59.999
    places: int = 3

    def read(self, rdata: Rdata) -> Scalar:
        _, _, seconds, thousandths, _ = self.held(rdata)
        return round(float(seconds + thousandths / 1000), self.places)


def _angle(prefix: str, attribute: str, most: int, letters: str) -> tuple[Field, ...]:
    return (
        AnglePart(f"{prefix}_degrees", attribute, most=most),
        AnglePart(f"{prefix}_minutes", attribute, default="0", most=59, index=1),
        Seconds(f"{prefix}_seconds", attribute, default="0"),
        Hemisphere(f"{prefix}_direction", attribute, letters=letters),
    )


_SERVICE = (Number("priority"), Name("target"), ServiceParameters("value", default=""))
_ASSOCIATION = (Octet("usage"), Octet("selector"), Octet("matching_type", "mtype"), Hex("certificate", "cert"))

FIELDS: Mapping[str, tuple[Field, ...]] = {
    "CAA": (Octet("flags", default="0"), Word("tag"), String("value")),
    "CERT": (Number("type", "certificate_type"), Number("key_tag"), Octet("algorithm"), Base64("certificate")),
    "DNSKEY": (Number("flags"), Octet("protocol"), Octet("algorithm"), Base64("public_key", "key")),
    "DS": (Number("key_tag"), Octet("algorithm"), Octet("digest_type"), Hex("digest")),
    "HTTPS": _SERVICE,
    "LOC": (
        *_angle("lat", "latitude", 90, "NS"),
        *_angle("long", "longitude", 180, "EW"),
        Metres("altitude", default="0", least=-100_000, most=42_849_672.95),
        Metres("size", default="0"),
        Metres("precision_horz", "horizontal_precision", default="0"),
        Metres("precision_vert", "vertical_precision", default="0"),
    ),
    "NAPTR": (
        Number("order"),
        Number("preference"),
        String("flags", default=""),
        String("service", default=""),
        String("regex", "regexp", default=""),
        Name("replacement", default="."),
    ),
    "SMIMEA": _ASSOCIATION,
    "SRV": (Number("priority"), Number("weight"), Number("port"), Name("target", final_dot=False)),
    "SSHFP": (Octet("algorithm"), Octet("type", "fp_type"), Hex("fingerprint")),
    "SVCB": _SERVICE,
    "TLSA": _ASSOCIATION,
    "URI": (Number("priority"), Number("weight"), String("target")),
}
