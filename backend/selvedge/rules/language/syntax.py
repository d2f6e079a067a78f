"""The grammar. It takes more than the language allows, wherever the checker can say better what is wrong."""

from functools import cache
from typing import cast

from lark import Lark, Token, Transformer, UnexpectedToken, v_args

from selvedge.rules.language import tree
from selvedge.rules.language.errors import Mistake, Span
from selvedge.rules.language.hints import explain
from selvedge.rules.language.operators import BY_SPELLING
from selvedge.rules.language.tokens import span_of, tokenize

LONGEST_TEXT = 4096
DEEPEST_PARENTHESES = 32

GRAMMAR = """
    ?start:     either
    ?either:    exclusive | exclusive (OR exclusive)+           -> chain
    ?exclusive: both      | both (XOR both)+                    -> chain
    ?both:      simple    | simple (AND simple)+                -> chain
    ?simple:    value
              | value (COMPARISON | IN) (value | set | list)    -> comparison
              | NOT simple                                      -> negation
              | OPEN either CLOSE                               -> group
    ?value:     access | literal
    ?access:    NAME                                            -> name
              | NAME OPEN (either (COMMA either)*)? CLOSE       -> call
              | access OPEN_INDEX literal CLOSE_INDEX           -> subscript
              | access OPEN_INDEX STAR CLOSE_INDEX              -> each
    set:        OPEN_SET literal* CLOSE_SET                     -> members
    list:       LIST                                            -> list_name
    literal:    STRING | BARE | BOOLEAN

    %declare OR XOR AND NOT COMPARISON IN NAME STRING BARE BOOLEAN LIST STAR COMMA
    %declare OPEN CLOSE OPEN_INDEX CLOSE_INDEX OPEN_SET CLOSE_SET
"""


def parse(text: str) -> tree.Tree:
    if len(text) > LONGEST_TEXT:
        cause = f"An expression may have {LONGEST_TEXT:,} characters, and this has {len(text):,}."
        raise Mistake(Span(LONGEST_TEXT, len(text)), f"{cause} A long set fits in a list.")
    tokens = [*tokenize(text)]
    end = len(text.rstrip(" \t\r\n"))
    tokens.append(Token("$END", "", start_pos=end, end_pos=end))
    parser, depth = _parser().parse_interactive(), 0
    for position, token in enumerate(tokens):
        depth += (token.type == "OPEN") - (token.type == "CLOSE")
        if depth > DEEPEST_PARENTHESES:
            raise Mistake(span_of(token), f"Parentheses may nest {DEEPEST_PARENTHESES} deep.")
        try:
            result = parser.feed_token(token)
        except UnexpectedToken:
            raise explain(tokens, position) from None
    return cast(tree.Tree, result)


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", lexer="basic", transformer=_Builder())


def _trees(parts: tuple[tree.Tree | Token, ...]) -> tuple[tree.Tree, ...]:
    return tuple(part for part in parts if isinstance(part, tree.Tree))


@v_args(inline=True)
class _Builder(Transformer[Token, tree.Tree]):
    def chain(self, first: tree.Tree, operator: Token, *rest: tree.Tree | Token) -> tree.Tree:
        operands = (first, *_trees(rest))
        return tree.Logic(first.span.through(operands[-1].span), BY_SPELLING[operator], operands)

    def negation(self, operator: Token, operand: tree.Tree) -> tree.Tree:
        return tree.Logic(span_of(operator).through(operand.span), BY_SPELLING[operator], (operand,))

    def comparison(self, left: tree.Tree, operator: Token, right: tree.Tree) -> tree.Tree:
        return tree.Comparison(left.span.through(right.span), left, BY_SPELLING[operator], span_of(operator), right)

    def group(self, _open: Token, inner: tree.Tree, _close: Token) -> tree.Tree:
        return inner

    def name(self, name: Token) -> tree.Name:
        return tree.Name(span_of(name), str(name))

    def call(self, name: Token, *rest: tree.Tree | Token) -> tree.Tree:
        return tree.Call(span_of(name).through(span_of(cast(Token, rest[-1]))), self.name(name), _trees(rest))

    def subscript(self, of: tree.Tree, _open: Token, key: tree.Literal, close: Token) -> tree.Tree:
        return tree.Subscript(of.span.through(span_of(close)), of, key)

    def each(self, of: tree.Tree, _open: Token, _star: Token, close: Token) -> tree.Tree:
        return tree.Each(of.span.through(span_of(close)), of)

    def members(self, opening: Token, *rest: tree.Literal | Token) -> tree.Tree:
        members = tuple(part for part in rest if isinstance(part, tree.Literal))
        return tree.Set(span_of(opening).through(span_of(cast(Token, rest[-1]))), members)

    def list_name(self, name: Token) -> tree.Tree:
        return tree.ListName(span_of(name), name.removeprefix("$"))

    def literal(self, source: Token) -> tree.Tree:
        return tree.Literal(span_of(source), str(source))
