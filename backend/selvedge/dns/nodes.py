"""The rules between the records of one name. Each check takes constant time, however many records the name has."""

from selvedge.dns import limits, names
from selvedge.dns.faults import Clash, Code
from selvedge.dns.values import text
from selvedge.dns.values.core import Value
from selvedge.dns.values.types import ADDRESSES

# A compressed owner, type, class, TTL and length.
_RECORD_OVERHEAD = 12


def identity(value: Value) -> tuple[str, bytes]:
    """Two TXT records are the same if their text is, however it is split or quoted."""
    return value.type, b"".join(text.from_wire(value.rdata)) if value.type == "TXT" else value.rdata


class Node:
    """What one name holds."""

    __slots__ = ("_addresses", "_identities", "_is_apex", "_proxied", "_set_bytes", "name")

    def __init__(self, name: str, zone: str) -> None:
        self.name = name
        self._is_apex = name == zone
        self._identities: set[tuple[str, bytes]] = set()
        self._set_bytes: dict[str, int] = {}
        self._addresses = 0
        self._proxied = 0

    def __bool__(self) -> bool:
        return bool(self._set_bytes)

    def has(self, rtype: str) -> bool:
        return rtype in self._set_bytes

    def holds(self, value: Value) -> bool:
        return identity(value) in self._identities

    def is_served_by(self, server: str) -> bool:
        """Whether an NS record here points to `server`."""
        return ("NS", names.to_wire(server)) in self._identities

    @property
    def is_proxied(self) -> bool:
        return self._proxied > 0

    @property
    def is_partly_proxied(self) -> bool:
        return 0 < self._proxied < self._addresses

    def admit(self, value: Value, proxied: bool) -> None:
        """Adds a record, unless it breaks a rule."""
        if self._set_bytes:
            self._refuse_clashes(value)
            self._refuse_crowding(value, proxied)
        if self._set_bytes.get(value.type, 0) + _size(value) > limits.MAX_SET_BYTES:
            message = f"The {value.type} records at {self.name} would exceed {limits.MAX_SET_BYTES:,} bytes"
            raise Clash(Code.TOO_MANY, f"{message}, and so not fit a DNS message.", "content")
        self.add(value, proxied)

    def add(self, value: Value, proxied: bool) -> None:
        self._identities.add(identity(value))
        self._count(value, proxied, 1)

    def remove(self, value: Value, proxied: bool) -> None:
        self._identities.discard(identity(value))
        self._count(value, proxied, -1)
        if not self._set_bytes[value.type]:
            del self._set_bytes[value.type]

    def refuse_stray_glue(self) -> None:
        """For the end of an edit, which may have removed the NS record that made the addresses here glue."""
        if self.has("NS") and self._addresses and not self.is_served_by(self.name):
            message = f"The addresses at {self.name} are glue for the NS record that points there. Delete them first."
            raise Clash(Code.NS_BESIDE_OTHERS, message)

    def _count(self, value: Value, proxied: bool, step: int) -> None:
        self._set_bytes[value.type] = self._set_bytes.get(value.type, 0) + step * _size(value)
        self._proxied += step * proxied
        if value.type in ADDRESSES:
            self._addresses += step

    def _refuse_clashes(self, value: Value) -> None:
        rtype, name = value.type, self.name
        if self.holds(value):
            raise Clash(Code.IDENTICAL, "An identical record already exists.")
        # A CNAME at the apex is flattened, so there it stands for the addresses alone.
        beside_cname = (ADDRESSES | {"CNAME"}) if self._is_apex else None
        if rtype == "CNAME" and (other := self._first_of(beside_cname)):
            message = f"A CNAME cannot stand beside other data, and {name} has a record of type {other}."
            raise Clash(Code.CNAME_BESIDE_OTHERS, message, "name")
        if self.has("CNAME") and (beside_cname is None or rtype in beside_cname):
            message = f"{name} has a CNAME, which cannot stand beside other data, such as this {rtype} record."
            raise Clash(Code.BESIDE_CNAME, message, "name")
        if rtype == "NS":
            is_glued = self.is_served_by(self.name) or value.target == name
            if other := next((held for held in self._set_bytes if not _fits_cut(held, is_glued)), None):
                message = f"NS records would delegate {name} and hide its {other} record."
                raise Clash(Code.NS_BESIDE_OTHERS, message, "name")
        elif self.has("NS") and not _fits_cut(rtype, self.is_served_by(self.name)):
            message = f"{name} is delegated by NS records, so its {rtype} record belongs on those name servers."
            raise Clash(Code.BESIDE_NS, message, "name")

    def _first_of(self, types: frozenset[str] | None) -> str | None:
        return next((held for held in self._set_bytes if types is None or held in types), None)

    def _refuse_crowding(self, value: Value, proxied: bool) -> None:
        if len(self._identities) >= limits.MAX_RECORDS_AT_NAME:
            raise Clash(Code.TOO_MANY, f"A name has at most {limits.MAX_RECORDS_AT_NAME:,} records.", "name")
        if not self.has(value.type) and len(self._set_bytes) >= limits.MAX_TYPES_AT_NAME:
            raise Clash(Code.TOO_MANY, f"A name has records of at most {limits.MAX_TYPES_AT_NAME} types.", "name")
        if sum(self._set_bytes.values()) + _size(value) > limits.MAX_NAME_BYTES:
            raise Clash(Code.TOO_MANY, f"A name's records have at most {limits.MAX_NAME_BYTES >> 20} MiB.", "name")
        if value.type in ADDRESSES and (proxied or self._proxied) and self._addresses >= limits.MAX_ORIGINS:
            raise Clash(Code.TOO_MANY, f"A proxied name has at most {limits.MAX_ORIGINS} address records.", "name")


class Nodes(dict[str, Node]):
    """Some names of one zone. A name that is asked for and missing has no records."""

    def __init__(self, zone: str) -> None:
        super().__init__()
        self.zone = zone

    def __missing__(self, name: str) -> Node:
        node = self[name] = Node(name, self.zone)
        return node


def _size(value: Value) -> int:
    return _RECORD_OVERHEAD + len(value.rdata)


def _fits_cut(rtype: str, is_glued: bool) -> bool:
    return rtype in ("NS", "DS") or (is_glued and rtype in ADDRESSES)
