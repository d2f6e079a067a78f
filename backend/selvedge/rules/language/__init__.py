"""Cloudflare's Rules language: its one parser and type checker. docs/rules-language.md describes it.

Text passes `tokens`, `syntax` and `checker`, and leaves as the contract's `Expression`. Regular expressions are left
to the edge, whose engine alone can judge them: see `rules.trials`.
"""

from selvedge.rules.language.compiling import Compiled, compile_expression, compile_value
from selvedge.rules.language.errors import ExpressionError
from selvedge.rules.language.types import ListFinder, NamedList

__all__ = ["Compiled", "ExpressionError", "ListFinder", "NamedList", "compile_expression", "compile_value"]
