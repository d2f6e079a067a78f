"""The expressions of stored rules, which may name their organization's lists."""

from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from functools import cached_property
from uuid import UUID

from selvedge.api.errors import Invalid
from selvedge.contract import rules_pb2, trial_pb2
from selvedge.rules.language import Compiled, ExpressionError, NamedList, compile_expression, compile_value
from selvedge.rules.language.compiling import VALUE_TYPES
from selvedge.rules.language.fields import FIELDS, Field
from selvedge.rules.language.types import Type
from selvedge.rules.models.lists import ListKind, RuleList


class Lists:
    """Finds an organization's lists by name, with one query when it is first asked. The platform has none."""

    def __init__(self, organization_id: UUID | None) -> None:
        self._organization_id = organization_id

    def __call__(self, name: str) -> NamedList | None:
        return self._by_name.get(name)

    def redirects_among(self, list_ids: Set[UUID]) -> list[str]:
        """Their names."""
        found = self._by_name.items() if list_ids else ()
        return [name for name, each in found if each.id in list_ids and each.kind == ListKind.REDIRECT]

    @cached_property
    def _by_name(self) -> dict[str, NamedList]:
        if self._organization_id is None:
            return {}
        rows = RuleList.objects.filter(organization_id=self._organization_id).values_list("name", "id", "kind")
        return {name: NamedList(list_id, kind) for name, list_id, kind in rows}


def fault(place: str, cause: str) -> Invalid:
    """`place` is a field of a rule, as in `ratelimit.period`."""
    return Invalid(f"{place}: {cause}", pointer=f"/{place.replace('.', '/')}")


def _placed(error: ExpressionError, place: str) -> ExpressionError:
    placed = fault(place, error.message)
    error.message, error.pointer = placed.message, placed.pointer
    return error


class Expressions:
    """Compiles those of one rule, and notes the lists that they use."""

    def __init__(self, lists: Lists) -> None:
        self.list_ids: set[UUID] = set()
        self._lists = lists
        self._compiled: list[tuple[Compiled, str]] = []

    def condition(
        self, text: str, place: str, *, with_response: bool = False, with_redirects: bool = False
    ) -> rules_pb2.Expression:
        with self._at(place):
            compiled = compile_expression(text, find_list=self._lists, with_response=with_response)
        if not with_redirects and (names := self._lists.redirects_among(compiled.lists)):
            raise fault(place, f"`${names[0]}` is a list of redirects, which only a bulk redirect rule can use.")
        return self._noted(compiled, place)

    def redirect_list(self, name: str, place: str) -> UUID:
        if not (found := self._lists(name)) or found.kind != ListKind.REDIRECT:
            raise fault(place, f"There is no list of redirects called {name[:80]!r}.")
        self.list_ids.add(found.id)
        return found.id

    def value(
        self, text: str, place: str, *, types: tuple[Type, ...] = VALUE_TYPES, with_response: bool = False
    ) -> rules_pb2.Expression:
        with self._at(place):
            return self._noted(compile_value(text, types=types, with_response=with_response), place)

    def first_use(self, is_sought: Callable[[Field], bool]) -> tuple[Field, str] | None:
        """Such a field, and the place of the expression that has it."""
        uses = ((FIELDS[name], place) for compiled, place in self._compiled for name in sorted(compiled.fields))
        return next(((field, place) for field, place in uses if is_sought(field)), None)

    def refusal(self, refusal: trial_pb2.Refusal) -> Invalid:
        """The edge's word on the rule, whose expressions were compiled here in the contract's order."""
        if not refusal.node:
            return Invalid(f"The edges would refuse this rule: {refusal.reason}")
        compiled, place = self._compiled[refusal.expression]
        return _placed(compiled.error_at(refusal.node, refusal.reason), place)

    def _noted(self, compiled: Compiled, place: str) -> rules_pb2.Expression:
        self._compiled.append((compiled, place))
        self.list_ids.update(compiled.lists)
        return compiled.message

    @contextmanager
    def _at(self, place: str) -> Iterator[None]:
        try:
            yield
        except ExpressionError as error:
            raise _placed(error, place) from None
