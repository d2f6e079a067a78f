"""Values that are written out: strings, integers, addresses, and the ranges in a set."""

import re
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_interface

from selvedge.contract.rules_pb2 import Member, Node
from selvedge.rules.language.errors import Mistake, Span, quoted
from selvedge.rules.language.tree import Literal
from selvedge.rules.language.types import Type

_ESCAPE = re.compile(rb'\\(?:(["\\])|x([0-9A-Fa-f]{2})|([0-3][0-7]{2})|)')
_INTEGER = re.compile(r"-?(?:0|[1-9][0-9]*)|0x[0-9A-Fa-f]+")
_WILDCARD_PART = re.compile(rb"\\.?|\*\*", re.DOTALL)
_LARGEST_INTEGER = 2**63 - 1


def type_of(literal: Literal) -> Type:
    """By its looks alone."""
    if '"' in literal.source:
        return Type.TEXT
    if literal.source in ("true", "false"):
        return Type.BOOLEAN
    return Type.ADDRESS if re.search(r"[:./]", literal.source.replace("..", "")) else Type.INTEGER


def node_of(literal: Literal) -> Node:
    match type_of(literal):
        case Type.TEXT:
            return Node(kind=Node.TEXT, text=text_of(literal))
        case Type.BOOLEAN:
            return Node(kind=Node.BOOLEAN, number=int(literal.source == "true"))
        case _ if ".." in literal.source or "/" in literal.source:
            raise Mistake(literal.span, f"This is a range, which only a set can hold: `in {{{literal.source}}}`.")
        case Type.ADDRESS:
            return Node(kind=Node.ADDRESS, text=_address(literal.source, literal.span).packed)
        case _:
            return Node(kind=Node.INTEGER, number=_integer(literal.source, literal.span))


def operand_of(comparison: Node.Kind, literal: Literal) -> Node:
    if comparison == Node.MATCHES:
        return Node(kind=Node.TEXT, text=_pattern_of(literal))
    if comparison in (Node.WILDCARD, Node.STRICT_WILDCARD):
        return Node(kind=Node.TEXT, text=_wildcard_of(literal))
    return node_of(literal)


def member_of(literal: Literal) -> Member:
    source, span = literal.source, literal.span
    if type_of(literal) is Type.TEXT:
        return Member(text=text_of(literal))
    first, dots, last = source.partition("..")
    if type_of(literal) is Type.INTEGER:
        member = Member(first=_integer(first, span), last=_integer(last if dots else first, span))
    elif "/" in source and not dots:
        member = _network(source, span)
    else:
        member = Member(text=_address(first, span).packed, last_address=_address(last if dots else first, span).packed)
    if len(member.text) != len(member.last_address):
        raise Mistake(span, "One end of this range is IPv4, and the other IPv6.")
    if member.first > member.last or member.text > member.last_address:
        raise Mistake(span, f"This range runs backwards. Write `{last}..{first}`.")
    return member


def text_of(literal: Literal) -> bytes:
    inside = _inside(literal)
    if literal.source.startswith("r"):
        return inside

    def unescape(escape: re.Match[bytes]) -> bytes:
        itself, hexadecimal, octal = escape.groups()
        if itself or hexadecimal or octal:
            return itself or bytes([int(hexadecimal, 16) if hexadecimal else int(octal, 8)])
        start = literal.span.start + 1 + len(inside[: escape.start()].decode())
        cause = 'A string knows only the escapes \\", \\\\, \\xHH and \\OOO. Double the backslash, or write r"…".'
        raise Mistake(Span(start, start + 2), cause)

    return _ESCAPE.sub(unescape, inside)


def _pattern_of(literal: Literal) -> bytes:
    """A regular expression keeps its backslashes, but for one that only shields a quote."""
    if literal.source.startswith("r"):
        return _inside(literal)
    return re.sub(rb'\\(")|(\\.)', lambda escape: escape[1] or escape[2], _inside(literal), flags=re.DOTALL)


def _wildcard_of(literal: Literal) -> bytes:
    wildcard = text_of(literal)
    for part in _WILDCARD_PART.findall(wildcard):
        if part == b"**":
            raise Mistake(literal.span, "A wildcard cannot have `**`. One `*` matches anything, slashes too.")
        if part not in (b"\\*", b"\\\\"):
            raise Mistake(literal.span, "In a wildcard, a backslash can only come before `*` or another backslash.")
    return wildcard


def _inside(literal: Literal) -> bytes:
    source = literal.source
    if unfit := re.search("[\0\ud800-\udfff]", source):
        start = literal.span.start + unfit.start()
        raise Mistake(Span(start, start + 1), "This character cannot be stored. Write its bytes as \\xHH.")
    return source[source.index('"') + 1 : source.rindex('"')].encode()


def _integer(source: str, span: Span) -> int:
    if not _INTEGER.fullmatch(source):
        hint = (
            " Leave out the leading zero." if source.isdigit() else " A range is written 1..9, and a string in quotes."
        )
        raise Mistake(span, f"{quoted(source)} is not an integer.{hint}")
    number = int(source, 0)
    if not -_LARGEST_INTEGER - 1 <= number <= _LARGEST_INTEGER:
        raise Mistake(span, "This integer does not fit in 64 bits.")
    return number


def _address(source: str, span: Span) -> IPv4Address | IPv6Address:
    try:
        address = ip_address(source)
    except ValueError:
        address = None
    if address is None or "%" in source:
        hint = " A range is written first..last." if "-" in source else ""
        raise Mistake(span, f"{quoted(source)} is not an IP address.{hint}")
    return address


def _network(source: str, span: Span) -> Member:
    first, _, bits = source.partition("/")
    address = _address(first, span)
    if not bits.isdigit() or int(bits) > address.max_prefixlen:
        raise Mistake(span, f"After the slash comes a number of bits, from 0 to {address.max_prefixlen}.")
    network = ip_interface(f"{address}/{int(bits)}").network
    if network[0] != address:
        raise Mistake(span, f"{quoted(source)} is not where its network begins. Did you mean `{network}`?")
    return Member(text=network[0].packed, last_address=network[-1].packed)
