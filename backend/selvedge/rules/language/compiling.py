"""From text to the contract's `Expression`."""

from collections.abc import Callable
from dataclasses import dataclass
from uuid import UUID

from selvedge.contract.rules_pb2 import Expression, Node
from selvedge.rules.language.checker import Checker
from selvedge.rules.language.errors import ExpressionError, Mistake, Span
from selvedge.rules.language.hints import explain_refusal
from selvedge.rules.language.syntax import parse
from selvedge.rules.language.tree import Tree
from selvedge.rules.language.types import ListFinder, Type

VALUE_TYPES = (Type.TEXT, Type.INTEGER, Type.ADDRESS, Type.TEXTS)


@dataclass(frozen=True)
class Compiled:
    text: str
    tree: Tree
    message: Expression
    # The place of each of the message's nodes.
    spans: tuple[Span, ...]
    # By their own names, not by an alias.
    fields: frozenset[str]
    lists: frozenset[UUID]

    def error_at(self, node: int, reason: str) -> ExpressionError:
        """For an edge's `Refusal`, whose `node` counts from 1, and is 0 for the whole."""
        position = node - 1 if 0 < node <= len(self.spans) else len(self.spans) - 1
        blamed = self.message.nodes[position]
        if node and (blamed.kind == Node.MATCHES or (blamed.kind == Node.FUNCTION and blamed.text == b"regex_replace")):
            position = blamed.operands[1]
        return ExpressionError(self.text, self.spans[position], explain_refusal(reason))


def _no_list(_name: str) -> None:
    return None


def compile_expression(text: str, *, find_list: ListFinder = _no_list, with_response: bool = False) -> Compiled:
    """A condition. `with_response` is for one that is judged when the response has arrived."""
    checker = Checker(text, find_list, with_response=with_response)
    return _compile(text, checker, checker.condition)


def compile_value(
    text: str, *, find_list: ListFinder = _no_list, types: tuple[Type, ...] = VALUE_TYPES, with_response: bool = False
) -> Compiled:
    """Something that a request has, such as a rate limit's characteristic."""
    checker = Checker(text, find_list, with_response=with_response)
    return _compile(text, checker, lambda tree: checker.value(tree, types))


def _compile(text: str, checker: Checker, check: Callable[[Tree], object]) -> Compiled:
    try:
        tree = parse(text)
        check(tree)
    except Mistake as mistake:
        raise ExpressionError(text, mistake.span, mistake.cause) from None
    message = Expression(nodes=checker.nodes)
    return Compiled(text, tree, message, tuple(checker.spans), frozenset(checker.fields), frozenset(checker.lists))
