"""An expression as it was written, before any name is looked up or any type is known."""

from dataclasses import dataclass

from selvedge.rules.language.errors import Span
from selvedge.rules.language.operators import Operator


@dataclass(frozen=True, slots=True)
class Tree:
    span: Span


@dataclass(frozen=True, slots=True)
class Name(Tree):
    name: str


@dataclass(frozen=True, slots=True)
class Literal(Tree):
    """With its quotes and escapes, since what those mean depends on the operator."""

    source: str


@dataclass(frozen=True, slots=True)
class Set(Tree):
    members: tuple[Literal, ...]


@dataclass(frozen=True, slots=True)
class ListName(Tree):
    name: str


@dataclass(frozen=True, slots=True)
class Call(Tree):
    function: Name
    arguments: tuple[Tree, ...]


@dataclass(frozen=True, slots=True)
class Subscript(Tree):
    of: Tree
    key: Literal


@dataclass(frozen=True, slots=True)
class Each(Tree):
    of: Tree


@dataclass(frozen=True, slots=True)
class Comparison(Tree):
    left: Tree
    operator: Operator
    operator_span: Span
    right: Tree


@dataclass(frozen=True, slots=True)
class Logic(Tree):
    operator: Operator
    operands: tuple[Tree, ...]
