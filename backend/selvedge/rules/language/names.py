"""Looks up fields, functions and lists, and says why one is not found."""

import re

from selvedge.rules.language import fields, functions, tree
from selvedge.rules.language.errors import Mistake, quoted, suggestion
from selvedge.rules.language.types import ListFinder, NamedList, Type


def field_named(name: tree.Name) -> fields.Field:
    word = name.name
    if field := fields.BY_SPELLING.get(word):
        return field
    if word in functions.FUNCTIONS:
        raise Mistake(name.span, f"`{word}` is a function. Write `{functions.FUNCTIONS[word].signature}`.")
    if reason := fields.why_lacking(word):
        raise Mistake(name.span, f"Selvedge lacks Cloudflare's field {quoted(word)}: {reason}.")
    parent, _, key = word.rpartition(".")
    if parent in fields.FIELDS and fields.FIELDS[parent].type is Type.MAP and key not in ("name", "value"):
        hint = f' Did you mean `{parent}["{key}"][0]`?'
    else:
        hint = suggestion(word, [*fields.BY_SPELLING, "true", "false"])
    raise Mistake(name.span, f"There is no field {quoted(word)}.{hint}")


def function_named(name: tree.Name) -> functions.Function:
    word = name.name
    if function := functions.FUNCTIONS.get(word):
        return function
    if word in functions.LACKING:
        raise Mistake(name.span, f"Selvedge lacks Cloudflare's function `{word}`.")
    if word in fields.BY_SPELLING:
        raise Mistake(name.span, f"`{word}` is a field, not a function. Is an operator missing after it?")
    hint = suggestion(word, [*functions.FUNCTIONS, "not"])
    raise Mistake(name.span, f"There is no function {quoted(word)}.{hint}")


def list_named(name: tree.ListName, find_list: ListFinder) -> NamedList:
    word = quoted(f"${name.name}")
    if name.name.startswith("cf."):
        raise Mistake(name.span, f"Selvedge lacks Cloudflare's managed list {word}. A list of your own can replace it.")
    if not re.fullmatch(r"[a-z0-9_]+", name.name):
        raise Mistake(name.span, "The name of a list has only lower-case letters, digits and underscores.")
    if found := find_list(name.name):
        return found
    raise Mistake(name.span, f"There is no list {word}.")
