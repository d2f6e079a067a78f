"""An expression as a visual builder shows it: any of several groups, each of which is all of several conditions."""

from dataclasses import dataclass, replace

from selvedge.contract.rules_pb2 import Node
from selvedge.rules.language import literals, tree
from selvedge.rules.language.compiling import Compiled
from selvedge.rules.language.fields import BY_SPELLING
from selvedge.rules.language.operators import COMPARISONS
from selvedge.rules.language.types import Type

_FUNCTIONS = ("starts_with", "ends_with")
OPERATORS = (*(operator.name for operator in COMPARISONS), *_FUNCTIONS, "in_list", "is_true")


@dataclass(frozen=True)
class Condition:
    field: str
    operator: str
    # Without quotes or escapes. Only `in` has several, and `is_true` has none.
    values: tuple[str, ...] = ()
    # For a map: the condition is on any of the values under this key.
    key: str | None = None
    negated: bool = False


class _NotFlat(Exception):
    pass


def flatten(compiled: Compiled) -> list[list[Condition]] | None:
    """None if it has another form. `true` is one group without conditions."""
    if isinstance(compiled.tree, tree.Literal) and compiled.tree.source == "true":
        return [[]]
    try:
        return [[_condition(part) for part in _joined("and", group)] for group in _joined("or", compiled.tree)]
    except _NotFlat:
        return None


def _joined(connective: str, part: tree.Tree) -> list[tree.Tree]:
    if isinstance(part, tree.Logic) and part.operator.name == connective:
        return [inner for operand in part.operands for inner in _joined(connective, operand)]
    return [part]


def _condition(part: tree.Tree) -> Condition:
    match part:
        case tree.Logic(operands=(operand,)):
            inner = _condition(operand)
            return replace(inner, negated=not inner.negated)
        case tree.Name():
            return Condition(_field(part), "is_true")
        case tree.Call(function=tree.Name(name="any"), arguments=(test,)):
            match _test(test):
                case tree.Each(of=tree.Subscript(of=field, key=key)), operator, values:
                    return Condition(_field(field), operator, values, key=_value(key))
            raise _NotFlat
        case _:
            subject, operator, values = _test(part)
            return Condition(_field(subject), operator, values)


def _test(part: tree.Tree) -> tuple[tree.Tree, str, tuple[str, ...]]:
    match part:
        case tree.Comparison(right=tree.ListName(name=name)):
            return part.left, "in_list", (name,)
        case tree.Comparison(right=tree.Set(members=members)):
            return part.left, "in", tuple(map(_value, members))
        case tree.Comparison(right=tree.Literal() as value):
            return part.left, part.operator.name, (_value(value, part.operator.kind),)
        case tree.Call(function=tree.Name(name=name), arguments=(subject, tree.Literal() as value)):
            if name in _FUNCTIONS:
                return subject, name, (_value(value),)
    raise _NotFlat


def _field(part: tree.Tree) -> str:
    if not isinstance(part, tree.Name):
        raise _NotFlat
    return BY_SPELLING[part.name].name


def _value(literal: tree.Literal, comparison: Node.Kind = Node.EQUAL) -> str:
    if literals.type_of(literal) is not Type.TEXT:
        return literal.source
    # A one-line box would lose control characters, and bytes that are not UTF-8.
    text = literals.operand_of(comparison, literal).text.decode(errors="surrogateescape")
    if not text.isprintable():
        raise _NotFlat
    return text
