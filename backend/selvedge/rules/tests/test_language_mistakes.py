"""What the parser says of a faulty expression."""

import json
from pathlib import Path
from random import Random
from uuid import uuid4

import pytest

from selvedge.rules.language import ExpressionError, NamedList, compile_expression, compile_value
from selvedge.rules.language.doubts import doubts_about
from selvedge.rules.language.flat import flatten

LISTS = {"office": NamedList(uuid4(), "ip"), "carriers": NamedList(uuid4(), "asn")}


def error_of(text, compiler=compile_expression):
    with pytest.raises(ExpressionError) as raised:
        compiler(text, find_list=LISTS.get)
    return raised.value


# The part at fault is between ⟦ and ⟧.
MISTAKES = [
    ("⟦⟧", "is empty"),
    ("⟦NOT⟧ ssl", "lower case: `not`"),
    ("ssl ⟦AND⟧ ssl", "lower case: `and`"),
    ('http.host ⟦=⟧ "a"', "`eq` or `==`"),
    ('http.host eq "a" ⟦&⟧ ssl', "`and` or `&&`"),
    ('http.host eq "a" ⟦adn⟧ ssl', "Did you mean `and`?"),
    ('http.host ⟦contain⟧ "a"', "Did you mean `contains`?"),
    ('http.host ⟦not⟧ in {"a"}', "before the whole comparison"),
    ('http.host ⟦ends_with⟧ "a"', "a function, not an operator"),
    ('http.host eq "a" ⟦http.host⟧ eq "b"', "`and` or `or` is missing"),
    ("1 < ip.src.asnum ⟦<⟧ 5", "cannot be chained"),
    ('starts_with(http.host ⟦"a"⟧)', "comma"),
    ("http.host eq⟦⟧ \n", "the expression ends"),
    ("ssl⟦\u00a0⟧and ssl", "U+00A0 NO-BREAK SPACE"),
    ("ssl⟦)⟧", "closes nothing"),
    ("⟦(⟧ssl or (ssl)", "never closed by `)`"),
    # Quotes
    ("http.host eq ⟦'⟧a'", "double quotes"),
    ("http.host eq ⟦\u201c⟧a\u201d", "curly quote"),
    ('http.host eq ⟦"a\u201d⟧', "not straight"),
    ('http.host eq "a"⟦"⟧', "one is too many"),
    ('http.host eq "a" ⟦"⟧', "no partner"),
    ('http.host eq "a or http.host eq "⟦b⟧"', 'The string `"a or http.host eq "` ends'),
    ('http.host eq ⟦r#"a"⟧', 'never closed by "#'),
    ('http.host eq ⟦\\⟧"a\\"', "out of JSON"),
    ("http.host eq ⟦example.com⟧", "needs double quotes"),
    ('http.host eq "é⟦\\d⟧"', "Double the backslash"),
    ('http.host eq "a⟦\0⟧"', "cannot be stored"),
    ('http.host eq r"⟦\ud800⟧"', "cannot be stored"),
    ('http.host wildcard ⟦"a**"⟧', "`**`"),
    ('http.host wildcard ⟦r"a\\b"⟧', "a backslash can only"),
    # Sets and lists
    ('http.host in {"a"⟦,⟧ "b"}', "not commas"),
    ('http.host in ⟦(⟧"a")', "braces"),
    ("ip.src in ⟦192.0.2.0/24⟧", "`{192.0.2.0/24}`"),
    ("ip.src eq ⟦192.0.2.0/24⟧", "`in {192.0.2.0/24}`"),
    ("ip.src in {⟦192.0.2.1/24⟧}", "Did you mean `192.0.2.0/24`?"),
    ("ip.src in {⟦192.0.2.0/33⟧}", "from 0 to 32"),
    ("ip.src in {⟦192.0.2.1..::1⟧}", "IPv4, and the other IPv6"),
    ("ip.src eq ⟦fe80::1%eth0⟧", "not an IP address"),
    ("ip.src.asnum in {⟦5..1⟧}", "Write `1..5`"),
    ("ip.src.asnum eq ⟦010⟧", "leading zero"),
    ("ip.src.asnum eq ⟦9223372036854775808⟧", "64 bits"),
    ('http.host in {"a" ⟦1⟧}', "Put it in double quotes"),
    ("ip.src ⟦eq⟧ $office", "Only `in`"),
    ("ip.src in ⟦$home⟧", "no list `$home`"),
    ("ip.src in ⟦$cf.vpn⟧", "managed list"),
    ("⟦ip.src⟧ in $carriers", "kind asn"),
    # Names
    ('⟦http.hots⟧ eq "a"', "Did you mean `http.host`?"),
    ('⟦http.request.headers.accept⟧ eq "a"', '`http.request.headers["accept"][0]`'),
    ("⟦cf.bot_management.score⟧ lt 30", "lacks Cloudflare's field `cf.bot_management.score`"),
    ('⟦lowr⟧(http.host) eq "a"', "Did you mean `lower`?"),
    ('⟦uuidv4⟧(http.host) eq "a"', "lacks Cloudflare's function"),
    ("⟦http.response.code⟧ eq 404", "counting expression"),
    # Types
    ("⟦http.host⟧", "Compare it"),
    ("⟦ssl⟧ eq true", "Write it alone"),
    ('ip.src eq ⟦"192.0.2.1"⟧', "Leave out the quotes"),
    ("⟦ip.src⟧ lt 192.0.2.1", "for a range"),
    ('⟦"a"⟧ eq http.host', "begins with the field"),
    ('⟦http.request.headers⟧ eq "a"', "Choose a key"),
    ('⟦http.request.headers["a"]⟧ eq "a"', "[0]"),
    ('⟦http.request.headers["a"][*] eq "a"⟧', "any(…) or all(…)"),
    ('http.request.headers.names[⟦-1⟧] eq "a"', "a position from 0"),
    ('any(⟦http.host eq "a"⟧)', "a comparison with [*]"),
    ('any(⟦http.request.headers.names[*] eq "a"⟧ and ssl)', "cannot join"),
    ("any(starts_with(http.host, ⟦http.request.headers.names[*]⟧))", "Only the first argument"),
    ('len(⟦split(http.request.headers.names[*], "-")⟧) eq 1', "array of arrays"),
    ('⟦lower()⟧ eq "a"', "too few"),
    ('lower(⟦"A"⟧) eq "a"', "come from a field"),
    ('remove_bytes(http.host, ⟦http.referer⟧) eq ""', "written out"),
    ("cidr(ip.src, ⟦33⟧, 64) eq ::", "from 1 to 32"),
    ('regex_replace(http.host, "a", ⟦"$1"⟧) eq ""', "`${1}`"),
]


@pytest.mark.parametrize(("marked", "words"), MISTAKES, ids=ascii)
def test_a_mistake_is_pointed_at_and_explained(marked, words):
    error = error_of(marked.replace("⟦", "").replace("⟧", ""))
    assert (error.offset, error.offset + error.length) == (marked.index("⟦"), marked.index("⟧") - 1)
    assert words in error.cause


def test_lines_and_columns_count_characters_from_one():
    error = error_of('ssl or\r\nssl or\nhttp.host eq "é😀" or http.hots eq ""')
    assert (error.line, error.column) == (3, 22)
    assert error.message.startswith("Line 3, column 22: There is no field")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("ssl" + " " * 4094, "4,096 characters"),
        ("(" * 2000 + "ssl", "nest 32 deep"),
        ("!" * 4000 + "ssl", "nest 64 deep"),
        ("http.host" + "[0]" * 1300, "nest 64 deep"),
        ("||".join(["!" * 30 + "ssl"] * 100), "2,048 fields"),
    ],
    ids=lambda text: text[:12],
)
def test_a_limit_is_named(text, words):
    assert words in error_of(text).cause


def test_an_expression_tells_which_fields_and_lists_it_uses():
    text = "ip.geoip.asnum in $carriers and http.response.code eq 401"
    compiled = compile_expression(text, find_list=LISTS.get, with_response=True)
    assert (compiled.fields, compiled.lists) == ({"ip.src.asnum", "http.response.code"}, {LISTS["carriers"].id})


@pytest.mark.parametrize("text", ["ssl", "http.request.headers", "http.request.headers.names[*]", "http.response.code"])
def test_requests_cannot_be_counted_by_just_anything(text):
    assert error_of(text, compile_value).length == len(text)


def test_a_mangled_expression_compiles_or_gets_an_error_within_its_text():
    cases = json.loads((Path(__file__).parent / "language_cases.json").read_text())
    texts = [case["expression"] for case in cases] + [marked for marked, _ in MISTAKES]
    chance, compiled = Random(1), 0
    for _ in range(4000):
        text, other = (chance.choice(texts).replace("⟦", "").replace("⟧", "") for _ in range(2))
        cut, start = chance.randint(0, len(text)), chance.randint(0, len(other))
        text = text[:cut] + other[start : start + chance.randint(0, 6)] + text[cut + chance.randint(0, 3) :]
        try:
            result = compile_expression(text, find_list=LISTS.get)
        except ExpressionError as error:
            told = [error]
        else:
            told, compiled = doubts_about(result), compiled + 1
            flatten(result)
        assert all(one.offset + one.length <= len(text) and one.cause.isprintable() for one in told), text
    assert compiled > 200
