"""From the links of a chain to the conditions that the edge evaluates."""

import re
from pathlib import Path

from selvedge.contract.managed_pb2 import Condition, Selector
from selvedge_workers.managed.errors import Unsupported
from selvedge_workers.managed.sources import read_lines, to_bytes
from selvedge_workers.managed.syntax import Link, Rule, Variable
from selvedge_workers.managed.variables import MACRO, Derived, Variables, needs_setting, settings_of

MAX_CONDITIONS = 8

COMPARISONS = {
    "rx": Condition.REGEX,
    "pm": Condition.PHRASES,
    "pmf": Condition.PHRASES,
    "pmfromfile": Condition.PHRASES,
    "validatebyterange": Condition.BYTE_OUTSIDE,
    "validateurlencoding": Condition.BAD_URL_ENCODING,
    "validateutf8encoding": Condition.BAD_UTF8,
    "detectsqli": Condition.SQL_INJECTION,
    "detectxss": Condition.CROSS_SITE_SCRIPTING,
    "streq": Condition.EQUALS,
    "contains": Condition.CONTAINS,
    "beginswith": Condition.BEGINS_WITH,
    "endswith": Condition.ENDS_WITH,
    "within": Condition.WITHIN,
    "eq": Condition.NUMBER_EQUAL,
    "lt": Condition.NUMBER_LESS,
    "le": Condition.NUMBER_LESS_OR_EQUAL,
    "gt": Condition.NUMBER_GREATER,
    "ge": Condition.NUMBER_GREATER_OR_EQUAL,
}
TRANSFORMATIONS = {name.replace("_", "").lower(): name for name, value in Condition.Transformation.items() if value}
COLLECTIONS = {
    **{name: name for name, value in Selector.Collection.items() if Selector.ARGS <= value < Selector.XML_TEXT},
    "MATCHED_VAR": "MATCHED",
    "MATCHED_VARS": "MATCHED",
}
XML_PATHS = {"/*": Selector.XML_TEXT, "//@*": Selector.XML_ATTRIBUTES}
# In phase 1 the body has not been read.
BEFORE_THE_BODY = {"ARGS": "ARGS_GET", "ARGS_NAMES": "ARGS_GET_NAMES"}
STORED_COLLECTIONS = {"IP", "GLOBAL", "SESSION", "USER", "RESOURCE"}
WITH_ADDRESSES = {"ipmatch", "ipmatchf", "ipmatchfromfile", "geolookup", "rbl"}


def selector(variable: Variable, phase: int = 2) -> Selector:
    if variable.collection == "XML" and variable.key in XML_PATHS:
        return Selector(collection=XML_PATHS[variable.key], is_count=variable.is_count)
    if variable.collection not in COLLECTIONS:
        raise Unsupported(f"The variable {variable.collection}{variable.key and ':'}{variable.key} is not supported.")
    name = BEFORE_THE_BODY.get(variable.collection, variable.collection) if phase == 1 else variable.collection
    key = to_bytes(variable.key)
    return Selector(
        collection=COLLECTIONS[name],
        name=b"" if variable.is_pattern else key,
        name_pattern=key if variable.is_pattern else b"",
        is_count=variable.is_count,
    )


def refuse_outside_knowledge(rule: Rule) -> None:
    """Reasons that no setting changes, and which therefore come first."""
    if any(link.operator in WITH_ADDRESSES for link in rule.links):
        raise Unsupported("It goes by the visitor's address. Custom rules, lists and IP access rules do that job.")
    used = {variable.collection for link in rule.links for variable in link.variables}
    if used & STORED_COLLECTIONS or rule.has("initcol"):
        raise Unsupported("It keeps state between requests. Rate limits and IP access rules do that job.")


def conditions_of(rule: Rule, variables: Variables) -> list[Condition]:
    """Links that always match yield none."""
    chain = _Chain(rule, variables)
    for link in rule.links:
        chain.add(link)
    return chain.conditions


def within_limit(conditions: list[Condition]) -> list[Condition]:
    if len(conditions) > MAX_CONDITIONS:
        raise Unsupported(f"It needs more than {MAX_CONDITIONS} conditions.")
    return conditions


class _Chain:
    """Rules hand values from link to link in TX variables. Here those become captures."""

    def __init__(self, rule: Rule, variables: Variables) -> None:
        self.conditions: list[Condition] = []
        self._rule = rule
        self._variables = Variables(variables.constants, dict(variables.derived))
        self._last_read: list[Variable] = []
        # Whether the latest pattern is also the one whose groups TX:0 to TX:9 hold.
        self._has_captures = False
        self._counts_repeats = False

    def add(self, link: Link) -> None:
        match self._variables.decide(link):
            case None:
                self._add_undecided(link)
            case False:
                raise Unsupported(needs_setting(link))
        for assignment in settings_of(link):
            self._variables.derived[assignment.name] = Derived([], assignment.value)

    def _add_undecided(self, link: Link) -> None:
        source = self._source_of(link)
        if source and source.value == "+1":
            self._add_repeats(link, source)
        elif not (self._counts_repeats and link.variables == [Variable("MATCHED_VARS_NAMES")]):
            for earlier in source.links if source else ():
                self.add(earlier)
            self._append(link, [self._filled(source.value)] if source else self._targets(link))

    def _source_of(self, link: Link) -> Derived | None:
        first, *others = link.variables
        return (
            self._variables.source_of(first) if first.collection == "TX" and not others and not first.is_count else None
        )

    def _add_repeats(self, link: Link, counter: Derived) -> None:
        """One rule counts the arguments by name, and another asks for counts above 1."""
        counted = [variable for earlier in counter.links for variable in earlier.variables]
        if counted != [Variable("ARGS_NAMES")] or (link.operator, link.argument, link.is_negated) != ("gt", "1", False):
            raise Unsupported("It reads a count that another rule keeps.")
        self._append(counter.links[0], [Selector(collection=Selector.ARGS_REPEATED_NAMES)])
        self._counts_repeats = True

    def _targets(self, link: Link) -> list[Selector]:
        # The link before read the same group, and its own pattern now stands between.
        rereads = link.variables == self._last_read and link.variables[0].collection == "TX"
        if rereads and not self._has_captures and not self.conditions[-1].transformations:
            return [Selector(collection=Selector.MATCHED)]
        return [self._target(variable) for variable in link.variables if not variable.is_excluded]

    def _target(self, variable: Variable) -> Selector:
        if variable.collection != "TX" or not re.fullmatch("[0-9]", variable.key) or variable.is_count:
            return selector(variable, self._rule.phase)
        if not self._has_captures:
            raise Unsupported("It reads a group that the pattern just before did not capture.")
        return Selector(collection=Selector.CAPTURE, group=int(variable.key))

    def _filled(self, template: str) -> Selector:
        """For a value such as `|%{tx.0}|`."""
        prefix, variable, suffix = self._split(template)
        if not variable:
            raise Unsupported("It reads a flag that another rule sets.")
        target = self._target(variable)
        if target.collection != Selector.CAPTURE:
            self.conditions.append(Condition(targets=[target], comparison=Condition.REGEX, argument=rb"\A.*"))
            target = Selector(collection=Selector.CAPTURE)
        target.prefix, target.suffix = to_bytes(prefix), to_bytes(suffix)
        return target

    def _split(self, template: str) -> tuple[str, Variable | None, str]:
        """Around the one macro that depends on the request."""
        match MACRO.split(self._variables.expand(template)):
            case [text]:
                return text, None, ""
            case [prefix, collection, key, suffix]:
                return prefix, Variable(collection.upper(), key or ""), suffix
        raise Unsupported("It joins several parts of the request into one text.")

    def _append(self, link: Link, targets: list[Selector]) -> None:
        if link.operator not in COMPARISONS:
            raise Unsupported(f"The operator @{link.operator} is not supported.")
        condition = Condition(
            targets=targets,
            excluded=[selector(variable, self._rule.phase) for variable in link.variables if variable.is_excluded],
            transformations=_transformations(link),
            judges_every_step=bool(link.values("multimatch")),
            comparison=COMPARISONS[link.operator],
            is_negated=link.is_negated,
        )
        self._set_argument(condition, link)
        self.conditions.append(condition)
        self._last_read = link.variables
        if condition.comparison == Condition.REGEX and not link.is_negated:
            self._has_captures = bool(link.values("capture"))

    def _set_argument(self, condition: Condition, link: Link) -> None:
        if link.operator == "pm":
            condition.phrases.extend(to_bytes(link.argument).split())
        elif condition.comparison == Condition.PHRASES:
            for name in link.argument.split():
                condition.phrases.extend(_phrases_in(self._rule.file.parent, name))
        elif condition.comparison == Condition.BYTE_OUTSIDE:
            condition.argument = _listed_bytes(link.argument)
        else:
            text, tail, rest = self._split(link.argument)
            if rest or (tail and condition.comparison < Condition.EQUALS):
                raise Unsupported("Its operator's argument is made from the request.")
            condition.argument = to_bytes(text)
            if tail:
                condition.argument_tail.CopyFrom(self._target(tail))


def _transformations(link: Link) -> list[str]:
    steps: list[str] = []
    for written in link.values("t"):
        name = written.lower().replace("normalise", "normalize")
        if name == "none":
            steps = []
        elif name in TRANSFORMATIONS:
            steps.append(TRANSFORMATIONS[name])
        else:
            raise Unsupported(f"The transformation {written} is not supported.")
    return steps


def _phrases_in(folder: Path, name: str) -> list[bytes]:
    if not re.fullmatch(r"[\w.-]+\.data", name):
        raise Unsupported("Its phrases must be in a file beside it whose name ends in .data.")
    if not (lines := [line for line in read_lines(folder / name) if line.lstrip(" \t")[:1] not in ("", "#")]):
        raise Unsupported(f"{name} has no phrases.")
    return list(map(to_bytes, lines))


def _listed_bytes(text: str) -> bytes:
    allowed: set[int] = set()
    for part in text.split(","):
        span = re.fullmatch(r"\s*([0-9]{1,3})(?:-([0-9]{1,3}))?\s*", part)
        if not span or not int(span[1]) <= int(span[2] or span[1]) <= 255:
            raise Unsupported(f"{part!r} is no range of bytes.")
        allowed.update(range(int(span[1]), int(span[2] or span[1]) + 1))
    return bytes(sorted(allowed))
