"""Reads SecLang as ModSecurity 3 does: backslashes in an operator's argument stay, for the pattern to interpret."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from selvedge_workers.managed.errors import SourceError
from selvedge_workers.managed.sources import Source, for_people, read_lines
from selvedge_workers.managed.syntax import Action, Link, Marker, Rule, Script, Variable

BLANKS = " \t"
PHASES = {"1": 1, "2": 2, "3": 3, "4": 4, "5": 5, "request": 2, "response": 4, "logging": 5}
LARGEST_NUMBER = 2**31 - 1

_WORD = re.compile(r'[ \t]*(?:"((?:[^"\\]|\\.)*)"|([^ \t"][^ \t]*))')
_VARIABLE = re.compile(r"([!&]?)(\w+)(?::(?:'?/((?:[^/\\]|\\.|/(?!'?(?:\||$)))+)/'?|'([^']*)'|([^|]+)))?(?:\||$)")
_XML_PATH = re.compile(r"([!&]?)(XML):()()([^|]+)(?:\||$)", re.IGNORECASE)
_OPERATOR = re.compile(r"(!?)(?:@(\w+)[ \t]*)?(.*)")
_ACTION = re.compile(r"[ \t]*(\w+)(?::[ \t]*(?:'((?:[^'\\]|\\.)*)'|([^,]*)))?[ \t]*(?:,[ \t]*|$)")


def read(source: Source) -> Script:
    reader = _Reader()
    for file in source.files:
        reader.read_file(file)
    _mark_skips(reader.script)
    return reader.script


def parse_variables(text: str) -> list[Variable]:
    variables, position = [], 0
    while position < len(text):
        if not (found := _XML_PATH.match(text, position) or _VARIABLE.match(text, position)):
            raise ValueError(f"{_excerpt(text[position:])} is no variable")
        sign, collection, pattern, quoted, plain = found.groups("")
        variables.append(
            Variable(collection.upper(), pattern or quoted or plain, bool(pattern), sign == "&", sign == "!")
        )
        position = found.end()
    return variables


def parse_numbers(text: str) -> list[range]:
    """Such as `920100 930000-930999`."""
    spans = [re.fullmatch(r"([0-9]+)(?:-([0-9]+))?", word) for word in text.split()]
    if not spans or None in spans:
        raise ValueError(f"{_excerpt(text)} is no rule id or range of ids")
    return [range(int(span[1]), int(span[2] or span[1]) + 1) for span in spans if span]


def by_number(rules: Iterable[Rule], text: str) -> list[Rule]:
    spans = parse_numbers(text)
    return [rule for rule in rules if any(rule.number in span for span in spans)]


class _Reader:
    def __init__(self) -> None:
        self.script = Script()
        self._numbers: set[int] = set()
        self._unfinished: Rule | None = None

    def read_file(self, file: Path) -> None:
        for number, line in _logical_lines(read_lines(file)):
            try:
                name, *arguments = _words(line)
                self._take(file, name, arguments)
            except ValueError as error:
                raise SourceError(f"{file}, line {number}: {error}.") from None
        if self._unfinished:
            raise SourceError(f"{file} ends within the chain of rule {self._unfinished.number}.")

    def _take(self, file: Path, name: str, arguments: list[str]) -> None:
        if self._unfinished and name.lower() != "secrule":
            raise ValueError(
                f"the chain of rule {self._unfinished.number} must go on with a SecRule, not {_excerpt(name)}"
            )
        match name.lower(), arguments:
            case "secrule", [variables, operator, *actions] if variables and len(actions) <= 1:
                [(sign, kind, argument), *_] = _OPERATOR.findall(operator)
                link = Link(parse_variables(variables), kind.lower() or "rx", argument, bool(sign), _actions(*actions))
                self._add(file, link)
            case "secaction", [actions]:
                self._add(file, Link([], "", "", False, _actions(actions)))
            case "secmarker", [marker]:
                self.script.statements.append(Marker(marker.strip("'")))
            case "seccomponentsignature", [signature]:
                self.script.release = self.script.release or for_people(signature.rpartition("/")[2])
            case "secdefaultaction", [actions]:
                defaults = dict(_actions(actions))
                if defaults.keys() & {"deny", "drop", "redirect"}:
                    self.script.denying_phases.add(_phase(defaults))
            case "seccollectiontimeout", [_]:
                pass  # the rules that use stored collections are listed
            case "secruleremovebyid" | "secruleremovebytag", [_, *_]:
                for rule in self._chosen(name, " ".join(arguments)):
                    rule.is_removed = True
            case "secruleupdatetargetbyid" | "secruleupdatetargetbytag", [choice, variables]:
                for rule in self._chosen(name, choice):
                    rule.links[0].variables += parse_variables(variables)
            case _:
                raise ValueError(f"{_excerpt(name)} with {len(arguments)} arguments is no directive that we support")

    def _chosen(self, directive: str, choice: str) -> list[Rule]:
        if directive.lower().endswith("byid"):
            return by_number(self.script.rules, choice)
        return [rule for rule in self.script.rules if choice in rule.values("tag")]

    def _add(self, file: Path, link: Link) -> None:
        rule = self._unfinished or self._begin(file, dict(link.actions))
        rule.links.append(link)
        self._unfinished = rule if link.values("chain") else None

    def _begin(self, file: Path, actions: dict[str, str]) -> Rule:
        text = actions.get("id", "")
        if not (text.isdecimal() and 0 < int(text) <= LARGEST_NUMBER):
            raise ValueError("a rule needs an id, which is a number")
        if int(text) in self._numbers:
            raise ValueError(f"the id {text} is used twice")
        self._numbers.add(int(text))
        self.script.statements.append(rule := Rule(int(text), _phase(actions), file, []))
        return rule


def _mark_skips(script: Script) -> None:
    """Rewrites `skip:2` as a `skipAfter` to a marker behind the next two rules of its phase."""
    for rule in script.rules:
        actions = rule.links[0].actions
        for position, (name, count) in enumerate(actions):
            if name == "skip" and re.fullmatch("[1-9][0-9]{0,8}", count):
                rest = script.statements[script.statements.index(rule) :]
                in_phase = [later for later in rest if isinstance(later, Rule) and later.phase == rule.phase]
                marker = Marker(f"after the skip of rule {rule.number}")
                script.statements.insert(script.statements.index(in_phase[: int(count) + 1][-1]) + 1, marker)
                actions[position] = Action("skipafter", marker.name)


def _logical_lines(lines: list[str]) -> Iterator[tuple[int, str]]:
    """With the number of the line on which each begins."""
    pieces: list[str] = []
    first = 0
    for number, raw in enumerate(lines, 1):
        line = raw.strip(BLANKS)
        if not line or line.startswith("#"):
            continue
        first = first if pieces else number
        pieces.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            yield first, "".join(pieces)
            pieces = []
    if pieces:
        yield first, "".join(pieces)


def _words(line: str) -> list[str]:
    words, position = [], 0
    while line[position:].strip(BLANKS):
        if not (found := _WORD.match(line, position)):
            raise ValueError("a quotation is not closed")
        words.append(found[2] or found[1])
        position = found.end()
    return words or [""]


def _actions(text: str = "") -> list[Action]:
    actions, position = [], 0
    while position < len(text):
        if not (found := _ACTION.match(text, position)):
            raise ValueError(f"{_excerpt(text[position:])} is no action")
        name, quoted, plain = found.groups("")
        actions.append(Action(name.lower(), quoted.replace("\\'", "'") or plain.strip(BLANKS)))
        position = found.end()
    return actions


def _phase(actions: dict[str, str]) -> int:
    if (text := actions.get("phase", "2")) not in PHASES:
        raise ValueError(f"{_excerpt(text)} is no phase")
    return PHASES[text]


def _excerpt(text: str) -> str:
    return repr(for_people(text[:40]))
