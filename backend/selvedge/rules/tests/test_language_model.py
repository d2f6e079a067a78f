"""Generated expressions and requests: the parser and the edge must agree with a model that shares no code with them.

A generator returns the text, and a function from a request to the value. None is a missing value.
"""

import operator
import re
from functools import reduce
from ipaddress import ip_address, ip_network
from random import Random
from types import SimpleNamespace

import pytest

from selvedge.rules.language import compile_expression
from selvedge.rules.tests.trying import matches, visit
from tests.support.conformance import IS_THOROUGH

SEEDS = range(400 if IS_THOROUGH else 4)
ADDRESSES = [ip_address(text) for text in ("192.0.2.1", "192.0.2.130", "198.51.100.0", "2001:db8::1", "2001:db8:1::")]
NETWORKS = [ip_network(text) for text in ("192.0.2.0/25", "192.0.2.0/24", "0.0.0.0/0", "2001:db8::/48", "::/0")]
ORDERINGS = [
    ("eq ==", operator.eq),
    ("ne !=", operator.ne),
    ("lt <", operator.lt),
    ("le <=", operator.le),
    ("gt >", operator.gt),
    ("ge >=", operator.ge),
]
MAPS = [("http.request.headers", "headers"), ("http.request.uri.args", "args"), ("http.request.cookies", "cookies")]
REGEX_PARTS = ["a", "A+", "b?", ".", "[ab]", "(a|Ab)", "(éa|éb)", "aAb", r"\*", r"\\", "^", "$", r"\w"]
# Loosest first.
CONNECTIVES = [("or ||", operator.or_), ("xor ^^", operator.xor), ("and &&", operator.and_)]


def word(chance, letters='aAb*"\\é', longest=3):
    return "".join(chance.choices(letters, k=chance.randint(0, longest)))


def request(chance):
    def pairs(letters):
        return [(chance.choice("pq"), word(chance, letters)) for _ in range(chance.randint(0, 3))]

    return SimpleNamespace(
        path="/" + word(chance, "aAb", 4),
        args=pairs("aAb+"),
        headers=pairs('aAb*"\\é'),
        cookies=pairs("aAbé"),
        client=chance.choice(ADDRESSES),
        as_number=chance.randint(0, 6),
        is_secure=chance.random() < 0.5,
    )


def query_of(sent):
    return "&".join(f"{name}={value}" for name, value in sent.args)


def as_visit(sent):
    return visit(
        sent.path + (f"?{query_of(sent)}" if sent.args else ""),
        [(name.upper(), value) for name, value in sent.headers]
        + [("Cookie", f"{name}={value}") for name, value in sent.cookies],
        client=str(sent.client),
        as_number=sent.as_number,
        is_secure=sent.is_secure,
    )


def spelt(chance, spellings):
    return chance.choice(spellings.split())


def string(chance, text):
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    in_hex, in_octal = ("".join(form.format(byte) for byte in text.encode()) for form in ("\\x{:02x}", "\\{:03o}"))
    return chance.choice([f'"{escaped}"', f'"{escaped}"', f'r#"{text}"#', f'"{in_hex}"', f'"{in_octal}"'])


def unless_missing(function, inner):
    return lambda sent: None if (value := inner(sent)) is None else function(value)


def array(chance):
    key = chance.choice("pq")
    field, part = chance.choice(MAPS)
    return (
        f'{field}["{key}"]',
        lambda sent: [value.encode() for name, value in getattr(sent, part) if name == key] or None,
    )


def transformation(chance):
    start, end, other = chance.randint(-3, 3), chance.randint(-3, 3), word(chance)
    return chance.choice(
        [
            ("lower({})", bytes.lower),
            ("upper({})", bytes.upper),
            ("url_decode({})", lambda value: value.replace(b"+", b" ")),
            (f"substring({{}}, {start})", lambda value: value[start:]),
            (f"substring({{}}, {start}, {end})", lambda value: value[start:end]),
            (f"remove_bytes({{}}, {string(chance, other)})", lambda value: value.translate(None, other.encode())),
        ]
    )


def text(chance):
    match chance.randrange(5):
        case 0:
            return "http.request.uri.path", lambda sent: sent.path.encode()
        case 1:
            return "http.request.uri.query", lambda sent: query_of(sent).encode()
        case 2:
            (source, values), index = array(chance), chance.randint(0, 1)
            return f"{source}[{index}]", unless_missing(lambda found: dict(enumerate(found)).get(index), values)
    (form, function), (source, value) = transformation(chance), text(chance)
    return form.format(source), unless_missing(function, value)


def number(chance):
    if chance.random() < 0.3:
        return spelt(chance, "ip.src.asnum ip.geoip.asnum"), lambda sent: sent.as_number
    source, value = chance.choice([text, array])(chance)
    return f"len({source})", unless_missing(len, value)


def text_test(chance):
    """A form with a gap for the subject, and a function of the subject's value."""
    other, (spellings, compare) = word(chance, longest=2), chance.choice(ORDERINGS)
    literal, wanted = string(chance, other), other.encode()
    members = [word(chance, longest=2) for _ in range(chance.randint(0, 4))]
    pieces = [word(chance, longest=1), *(word(chance, longest=1) or "a" for _ in range(chance.randint(0, 2)))]
    pieces += [""] * chance.randint(0, 1)
    wildcard = string(chance, "*".join(re.sub(r"[*\\]", r"\\\g<0>", piece) for piece in pieces))
    starred = b".*".join(re.escape(piece.encode()) for piece in pieces)
    pattern = "".join(chance.choices(REGEX_PARTS, k=2))
    quoted_pattern = chance.choice(['"{}"', 'r"{}"']).format(pattern)
    return chance.choice(
        [
            (f"@ {spelt(chance, spellings)} {literal}", lambda value: compare(value, wanted)),
            (f"@ contains {literal}", lambda value: wanted in value),
            (f"starts_with(@, {literal})", lambda value: value.startswith(wanted)),
            (f"ends_with(@, {literal})", lambda value: value.endswith(wanted)),
            (f"@ in {{{' '.join(string(chance, one) for one in members)}}}", [one.encode() for one in members].count),
            (f"@ wildcard {wildcard}", re.compile(starred, re.IGNORECASE).fullmatch),
            (f"@ strict wildcard {wildcard}", re.compile(starred).fullmatch),
            (f"@ {spelt(chance, 'matches ~')} {quoted_pattern}", re.compile(pattern.encode()).search),
        ]
    )


def number_test(chance):
    (spellings, compare), other = chance.choice(ORDERINGS), chance.randint(-1, 5)
    first, last = sorted(chance.choices(range(7), k=2))
    return chance.choice(
        [
            (f"@ {spelt(chance, spellings)} {other}", lambda value: compare(value, other)),
            (f"@ {spelt(chance, 'bitwise_and &')} {other}", lambda value: value & other),
            (f"@ in {{{first}..{last} {other}}}", lambda value: first <= value <= last or value == other),
        ]
    )


def address(_chance):
    return "ip.src", lambda sent: sent.client


def address_test(chance):
    (spellings, compare), other, network = (
        chance.choice(ORDERINGS[:2]),
        chance.choice(ADDRESSES),
        chance.choice(NETWORKS),
    )
    return chance.choice(
        [
            (f"@ {spelt(chance, spellings)} {other}", lambda value: compare(value, other)),
            (f"@ in {{{network} {other}}}", lambda value: value in network or value == other),
            (f"@ in {{{other}..{other + 129}}}", lambda value: 0 <= int(value) - int(other) <= 129),
        ]
    )


def quantified(chance):
    (source, values), quantifier = array(chance), chance.choice([any, all])
    form, function = transformation(chance) if chance.random() < 0.4 else ("", lambda value: value)
    subject = f"{form.format(f'{source}[*]')}[*]" if form else f"{source}[*]"
    (test, holds), is_negated = text_test(chance), chance.random() < 0.3
    written = f"{quantifier.__name__}({'not ' * is_negated}{test.replace('@', subject)})"
    return written, lambda sent: quantifier(bool(holds(function(one))) != is_negated for one in values(sent) or [])


def paired(chance):
    """Two arrays of conditions, joined element by element as far as the shorter goes."""
    (spellings, join), quantifier = chance.choice(CONNECTIVES), chance.choice([any, all])
    sides = [(*array(chance), *text_test(chance)) for _ in range(2)]
    written = f" {spelt(chance, spellings)} ".join(test.replace("@", f"{source}[*]") for source, _, test, _ in sides)

    def judge(sent):
        return quantifier(
            map(join, *([bool(holds(one)) for one in values(sent) or []] for _, values, _, holds in sides))
        )

    return f"{quantifier.__name__}(({written}))", judge


def membership(chance):
    (source, values), other = array(chance), word(chance, longest=1)
    if chance.random() < 0.5:
        return f"has_value({source}, {string(chance, other)})", lambda sent: other.encode() in (values(sent) or [])
    return "has_key({}, {})".format(*source.removesuffix("]").split("[")), lambda sent: values(sent) is not None


def security(_chance):
    return "ssl", lambda sent: sent.is_secure


def simple(chance):
    if chance.random() < 0.4:
        return chance.choice([quantified, quantified, quantified, paired, membership, security])(chance)
    subject, test = chance.choice([(text, text_test)] * 4 + [(number, number_test), (address, address_test)])
    (source, value), (form, holds) = subject(chance), test(chance)
    return form.replace("@", source), lambda sent: bool(unless_missing(holds, value)(sent))


def condition(chance, depth, loosest=0):
    """Has parentheses only where precedence needs them, or by chance."""
    if depth == 0 or chance.random() < 0.2:
        return simple(chance)
    if (level := chance.randrange(4)) == 3:
        source, holds = condition(chance, depth - 1, level)
        return f"{chance.choice(['not ', '!'])}{source}", lambda sent: not holds(sent)
    spellings, join = CONNECTIVES[level]
    sources, tests = zip(*(condition(chance, depth - 1, level) for _ in range(chance.randint(2, 3))), strict=True)
    source = reduce(lambda left, right: chance.choice(" \n\t").join([left, spelt(chance, spellings), right]), sources)
    is_grouped = level < loosest or chance.random() < 0.1
    return f"({source})" if is_grouped else source, lambda sent: reduce(join, (test(sent) for test in tests))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_edge_agrees_with_the_model(seed):
    chance = Random(seed)
    conditions = [condition(chance, chance.randint(0, 3)) for _ in range(100)]
    requests = [request(chance) for _ in range(40)]
    answers = matches([compile_expression(source) for source, _ in conditions], list(map(as_visit, requests)))
    for sent, row in zip(requests, answers, strict=True):
        for (source, holds), answer in zip(conditions, row, strict=True):
            assert answer == holds(sent), (source, sent)
    assert 0.25 < sum(map(sum, answers)) / (len(conditions) * len(requests)) < 0.75
