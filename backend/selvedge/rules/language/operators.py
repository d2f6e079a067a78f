"""The operators, in both spellings."""

from dataclasses import dataclass

from selvedge.contract.rules_pb2 import Node
from selvedge.rules.language.types import Type


@dataclass(frozen=True)
class Operator:
    name: str
    symbol: str
    kind: Node.Kind
    types: tuple[Type, ...]
    description: str

    @property
    def type_names(self) -> list[str]:
        return [each.value for each in self.types]


_SCALARS = (Type.TEXT, Type.INTEGER, Type.ADDRESS)
_ORDERED = (Type.TEXT, Type.INTEGER)
_TEXT = (Type.TEXT,)
_BOOLEAN = (Type.BOOLEAN,)

COMPARISONS = (
    Operator("eq", "==", Node.EQUAL, _SCALARS, "equals"),
    Operator("ne", "!=", Node.NOT_EQUAL, _SCALARS, "does not equal"),
    Operator("lt", "<", Node.LESS, _ORDERED, "is less than"),
    Operator("le", "<=", Node.LESS_OR_EQUAL, _ORDERED, "is at most"),
    Operator("gt", ">", Node.GREATER, _ORDERED, "is greater than"),
    Operator("ge", ">=", Node.GREATER_OR_EQUAL, _ORDERED, "is at least"),
    Operator("contains", "", Node.CONTAINS, _TEXT, "contains"),
    Operator("matches", "~", Node.MATCHES, _TEXT, "matches a regular expression"),
    Operator("wildcard", "", Node.WILDCARD, _TEXT, "matches a wildcard"),
    Operator("strict wildcard", "", Node.STRICT_WILDCARD, _TEXT, "matches a wildcard, heeding case"),
    Operator("bitwise_and", "&", Node.BITWISE_AND, (Type.INTEGER,), "shares a bit with"),
    Operator("in", "", Node.IN_SET, _SCALARS, "is in a set or a list"),
)
# Tightest first.
CONNECTIVES = (
    Operator("not", "!", Node.NOT, _BOOLEAN, "the opposite"),
    Operator("and", "&&", Node.AND, _BOOLEAN, "both"),
    Operator("xor", "^^", Node.XOR, _BOOLEAN, "one, but not both"),
    Operator("or", "||", Node.OR, _BOOLEAN, "one, or both"),
)
BY_SPELLING = {
    spelling: operator
    for operator in (*COMPARISONS, *CONNECTIVES)
    for spelling in (operator.name, operator.symbol)
    if spelling
}
