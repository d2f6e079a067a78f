"""What an access rule is about, as people write it and as the edge looks it up."""

from functools import cache
from importlib.resources import files

from selvedge.api.errors import Invalid
from selvedge.firewall.models.access import AccessTarget
from selvedge.rules.addresses import read_as_number, read_range

# By the size of an address. The edge tries each, so that its cost does not depend on how many rules there are.
_PREFIX_LENGTHS = {4: (16, 24, 32), 16: (32, 48, 64, 128)}
_IPV4, _IPV6, _AS_NUMBER, _COUNTRY = b"\x01", b"\x02", b"\x03", b"\x04"
_KOSOVO = "XK"  # No code is assigned, and this is the one that the databases use.


@cache
def _countries() -> frozenset[str]:
    table = files("tzdata").joinpath("zoneinfo", "iso3166.tab").read_text(encoding="utf-8")
    return frozenset({line[:2] for line in table.splitlines() if not line.startswith("#")} | {_KOSOVO})


def clean_target(target: str, text: str) -> tuple[str, str]:
    """The target and the value as they are stored. An address or a range gets the target that fits it."""
    try:
        if target == AccessTarget.ASN:
            return target, f"AS{read_as_number(text)}"
        return (target, _clean_country(text)) if target == AccessTarget.COUNTRY else _clean_range(text)
    except ValueError as error:
        raise Invalid(str(error), pointer="/configuration/value") from None


def _clean_country(text: str) -> str:
    code = text.strip().upper()
    if code == "T1":
        raise ValueError("T1 is not offered: the edges have no list of Tor's exits. Put those in a list of your own.")
    if code not in _countries():
        hint = " The United Kingdom's is GB." if code == "UK" else ""
        raise ValueError(f"{text[:80]!r} is not a country's two-letter code.{hint}")
    return code


def _clean_range(text: str) -> tuple[str, str]:
    found = read_range(text)
    if found.prefix_length not in _PREFIX_LENGTHS[len(found.packed)]:
        raise ValueError("A range must be /16 or /24 in IPv4, and /32, /48 or /64 in IPv6. A list takes any range.")
    single = AccessTarget.IP if len(found.packed) == 4 else AccessTarget.IP6
    return AccessTarget.IP_RANGE if found.host_bits else single, str(found)


def target_key(target: str, value: str) -> bytes:
    """What follows the kind in an entry's key."""
    if target == AccessTarget.ASN:
        return _AS_NUMBER + read_as_number(value).to_bytes(4)
    if target == AccessTarget.COUNTRY:
        return _COUNTRY + value.encode()
    found = read_range(value)
    return (_IPV4 if len(found.packed) == 4 else _IPV6) + found.packed[: found.prefix_length // 8]


def keys_covering(address: bytes, as_number: int, country: str) -> list[bytes]:
    """Those of all the targets that a visitor is in."""
    family = _IPV4 if len(address) == 4 else _IPV6
    ranges = [family + address[: length // 8] for length in _PREFIX_LENGTHS.get(len(address), ())]
    return [*ranges, _AS_NUMBER + as_number.to_bytes(4), _COUNTRY + country.encode()]
