"""The functions. The edge has the same table, and a test holds the two together."""

import re
from dataclasses import dataclass

from selvedge.contract.rules_pb2 import Node
from selvedge.rules.language.types import Type

MOST_ARGUMENTS = 32


@dataclass(frozen=True)
class Parameter:
    name: str
    types: tuple[Type, ...]
    # True if the argument must be written out, False if it must come from the request, and None for either.
    is_literal: bool | None = None
    is_optional: bool = False
    repeats: bool = False
    # What a literal may be, and the same in words.
    numbers: range | None = None
    texts: re.Pattern[bytes] | None = None
    demand: str = ""

    def allows(self, argument: Node) -> bool:
        if argument.kind == Node.INTEGER and self.numbers:
            return argument.number in self.numbers
        if argument.kind == Node.TEXT and self.texts:
            return bool(self.texts.fullmatch(argument.text))
        return True


@dataclass(frozen=True)
class Function:
    name: str
    parameters: tuple[Parameter, ...]
    result: Type
    description: str

    @property
    def fewest(self) -> int:
        return sum(not parameter.is_optional for parameter in self.parameters)

    @property
    def most(self) -> int:
        return MOST_ARGUMENTS if self.parameters[-1].repeats else len(self.parameters)

    @property
    def signature(self) -> str:
        names = (f"{one.name}{'?' * one.is_optional}{', …' * one.repeats}" for one in self.parameters)
        return f"{self.name}({', '.join(names)})"

    def parameter(self, position: int) -> Parameter:
        return self.parameters[min(position, len(self.parameters) - 1)]


_TEXT, _INTEGER = (Type.TEXT,), (Type.INTEGER,)


def _source(name: str, *types: Type) -> Parameter:
    return Parameter(name, types, is_literal=False)


def _between(name: str, first: int, last: int, *, is_optional: bool = False) -> Parameter:
    return Parameter(
        name, _INTEGER, True, is_optional, numbers=range(first, last + 1), demand=f"from {first} to {last}"
    )


_STRING = _source("string", Type.TEXT)
_STRINGS = _source("strings", Type.TEXTS)
_CONDITIONS = _source("conditions", Type.BOOLEANS)
_ADDRESS = _source("address", Type.ADDRESS)
_IPV6_BITS = _between("ipv6_bits", 1, 128)
_JSON_KEY = Parameter(
    "key", (Type.TEXT, Type.INTEGER), True, repeats=True, numbers=range(2**31), demand="a name, or a position from 0"
)
_DECODING = Parameter(
    "options", _TEXT, True, is_optional=True, texts=re.compile(rb"r?u?|ur"), demand='"r", "u" or "ur"'
)
_SEPARATOR = Parameter("separator", _TEXT, True, texts=re.compile(rb".+", re.DOTALL), demand="one character or more")
_REPLACEMENT = Parameter(
    "replacement",
    _TEXT,
    True,
    texts=re.compile(rb"(?:[^$]|\$\$|\$\{[1-8]\})*"),
    demand="a string in which `$` comes only as `$$`, or as `${1}` to `${8}`",
)
_FLAG_S = Parameter("flags", _TEXT, True, is_optional=True, texts=re.compile(rb"s"), demand='"s"')

_ALL = (
    Function("any", (_CONDITIONS,), Type.BOOLEAN, "Whether a condition holds for some element."),
    Function("all", (_CONDITIONS,), Type.BOOLEAN, "Whether a condition holds for every element."),
    Function("starts_with", (_STRING, Parameter("prefix", _TEXT)), Type.BOOLEAN, "Whether a string begins so."),
    Function("ends_with", (_STRING, Parameter("suffix", _TEXT)), Type.BOOLEAN, "Whether a string ends so."),
    Function("lower", (_STRING,), Type.TEXT, "The string with its ASCII letters in lower case."),
    Function("upper", (_STRING,), Type.TEXT, "The string with its ASCII letters in capitals."),
    Function(
        "len",
        (_source("value", Type.TEXT, Type.TEXTS, Type.INTEGERS, Type.BOOLEANS),),
        Type.INTEGER,
        "The number of bytes in a string, or of elements in an array.",
    ),
    Function(
        "concat",
        (Parameter("part", (Type.TEXT, Type.INTEGER), repeats=True),),
        Type.TEXT,
        "Strings and integers, one after another.",
    ),
    Function(
        "substring",
        (_STRING, Parameter("start", _INTEGER), Parameter("end", _INTEGER, is_optional=True)),
        Type.TEXT,
        "The bytes from `start` up to `end`. Negative positions count from the end.",
    ),
    Function(
        "url_decode",
        (_STRING, _DECODING),
        Type.TEXT,
        "Decodes `%20` and `+`. The option `r` repeats that, and `u` decodes `%u2601` too.",
    ),
    Function("decode_base64", (_STRING,), Type.TEXT, "Decodes Base64."),
    Function("remove_bytes", (_STRING, Parameter("bytes", _TEXT, True)), Type.TEXT, "The string without those bytes."),
    Function(
        "split",
        (_STRING, _SEPARATOR, _between("limit", 1, 128, is_optional=True)),
        Type.TEXTS,
        "The parts between separators. The last of `limit` parts holds the rest.",
    ),
    Function("join", (_STRINGS, Parameter("separator", _TEXT, True)), Type.TEXT, "The elements as one string."),
    Function(
        "has_key", (_source("map", Type.MAP), Parameter("key", _TEXT)), Type.BOOLEAN, "Whether a map has that key."
    ),
    Function("has_value", (_STRINGS, Parameter("value", _TEXT)), Type.BOOLEAN, "Whether an array has that element."),
    Function(
        "to_string",
        (_source("value", Type.INTEGER, Type.BOOLEAN, Type.ADDRESS),),
        Type.TEXT,
        "An integer, a condition or an address, written out.",
    ),
    Function(
        "cidr", (_ADDRESS, _between("ipv4_bits", 1, 32), _IPV6_BITS), Type.ADDRESS, "The first address of its network."
    ),
    Function("cidr6", (_ADDRESS, _IPV6_BITS), Type.ADDRESS, "As `cidr`, but IPv4 addresses stay whole."),
    Function("lookup_json_string", (_STRING, _JSON_KEY), Type.TEXT, "The string at that place in a JSON document."),
    Function(
        "lookup_json_integer", (_STRING, _JSON_KEY), Type.INTEGER, "The integer at that place in a JSON document."
    ),
    Function(
        "regex_replace",
        (_STRING, Parameter("pattern", _TEXT, True), _REPLACEMENT),
        Type.TEXT,
        "The string with the first match replaced. `${1}` is the first group.",
    ),
    Function(
        "wildcard_replace",
        (_STRING, Parameter("wildcard", _TEXT, True), _REPLACEMENT, _FLAG_S),
        Type.TEXT,
        "The replacement, if the whole string matches. `${1}` is the first star's text, and `s` heeds case.",
    ),
    Function(
        "is_timed_hmac_valid_v0",
        (
            Parameter("key", _TEXT, True),
            _source("signed", Type.TEXT),
            _between("lifetime", 0, 2**31 - 1),
            Parameter("now", _INTEGER),
            _between("separator_length", 0, 4096, is_optional=True),
            _FLAG_S,
        ),
        Type.BOOLEAN,
        "Whether a string ends in a fresh timestamp and its HMAC-SHA256. With `s`, that is in URL-safe Base64.",
    ),
)
FUNCTIONS = {function.name: function for function in _ALL}

# Cloudflare's functions that we lack.
LACKING = frozenset(
    {
        "bit_slice",
        "encode_base64",
        "is_jwt_present",
        "is_jwt_valid",
        "remove_query_args",
        "sha256",
        "uuidv4",
    }
)
