"""The parser and the edge's evaluator, as one language."""

import base64
import hmac
import itertools
import json
from pathlib import Path
from urllib.parse import quote

import pytest

from selvedge.contract import firewall_pb2
from selvedge.rules.language import ExpressionError, compile_expression, compile_value
from selvedge.rules.language.fields import BY_SPELLING, FIELDS
from selvedge.rules.language.functions import FUNCTIONS
from selvedge.rules.language.types import Type
from selvedge.rules.tests.trying import matches, report_on, rule, visit

CASES = json.loads((Path(__file__).parent / "language_cases.json").read_text())

# Each is valid for its own type alone.
PROBES = {
    Type.TEXT: '{} contains "a"',
    Type.INTEGER: "{} & 1",
    Type.ADDRESS: "{} eq ::1",
    Type.BOOLEAN: "{} and true",
    Type.TEXTS: '{}[0] contains "a"',
    Type.MAP: '{}["a"][0] contains "a"',
}
SOURCES = {
    Type.TEXT: "http.host",
    Type.INTEGER: "ip.src.asnum",
    Type.ADDRESS: "ip.src",
    Type.BOOLEAN: "ssl",
    Type.TEXTS: "http.request.headers.names",
    Type.INTEGERS: "len(http.request.headers.names[*])",
    Type.BOOLEANS: 'http.request.headers.names[*] eq "a"',
    Type.MAP: "http.request.headers",
}


def refusal_of(*messages, characteristics=("ip.src",)):
    """As counting expressions, where every field is allowed."""
    limits = [
        firewall_pb2.RateLimit(
            characteristics=[compile_value(text).message for text in characteristics],
            period_seconds=10,
            limit=1,
            counter_id=bytes(16),
            counting_expression=message,
        )
        for message in messages
    ]
    always = compile_expression("true").message
    rules = [rule(number, expression=always, rate_limit=limit) for number, limit in enumerate(limits)]
    return report_on(firewall_pb2.Firewall(rate_limits=rules)).refusal.reason


def probe(source, of_type):
    return compile_expression(PROBES[of_type].format(source), with_response=True).message


@pytest.mark.parametrize("case", [case for case in CASES if "matches" in case], ids=lambda case: case["expression"])
def test_a_case_and_its_negation_have_the_known_answers(case):
    both = [compile_expression(case["expression"]), compile_expression(f"not ({case['expression']})")]
    assert matches(both, [visit(**case["request"])]) == [[case["matches"], not case["matches"]]]


@pytest.mark.parametrize("text", [case["expression"] for case in CASES if "error" in case])
def test_a_faulty_case_is_refused_by_the_parser_or_the_edge(text):
    try:
        message = compile_expression(text).message
    except ExpressionError:
        return
    assert refusal_of(message)


def test_the_edge_knows_every_field_with_the_same_type():
    assert refusal_of(*(probe(spelling, field.type) for spelling, field in BY_SPELLING.items())) == ""


@pytest.mark.parametrize("probed", PROBES)
def test_the_edge_refuses_a_field_of_any_other_type(probed):
    for other in PROBES.keys() - {probed}:
        message = probe(SOURCES[probed], probed)
        message.nodes[0].text = SOURCES[other].encode()
        assert refusal_of(message), other


def arguments_for(parameter):
    if parameter.is_literal is not True:
        yield from (SOURCES[of_type] for of_type in parameter.types)
    if parameter.is_literal is not False and Type.INTEGER in parameter.types:
        yield from map(str, (parameter.numbers[0], parameter.numbers[-1]) if parameter.numbers else (-3,))
    if parameter.is_literal is not False and Type.TEXT in parameter.types:
        yield next(f'"{text}"' for text in "sr" if not parameter.texts or parameter.texts.fullmatch(text.encode()))


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_the_edge_takes_every_call_that_the_checker_takes(function):
    calls = [
        arguments
        for count in range(function.fewest, len(function.parameters) + 1)
        for arguments in itertools.product(*map(arguments_for, function.parameters[:count]))
    ]
    calls.append([next(arguments_for(function.parameter(position))) for position in range(function.most)])
    assert refusal_of(*(probe(f"{function.name}({', '.join(call)})", function.result) for call in calls)) == ""


def test_the_edge_counts_by_every_kind_of_value():
    values = ("ip.src", "lower(http.host)", "ip.src.asnum", 'http.request.headers["x-key"]')
    assert refusal_of(probe("ssl", Type.BOOLEAN), characteristics=values) == ""


@pytest.mark.parametrize(
    "text",
    [
        "not " * 63 + "ssl",
        "(" * 32 + "ssl" + ")" * 32,
        "lower(" * 32 + "http.host" + ")" * 32 + ' eq ""',
        "||".join(["ssl"] * 819),
        "||".join(["!!!!!!!!!ssl"] * 204),
        "ip.src.asnum in {" + "1 " * 2039 + "}",
        "ip.src in {}",
    ],
    ids=lambda text: text[:20],
)
def test_the_edge_takes_what_is_just_within_the_limits(text):
    assert refusal_of(compile_expression(text).message) == ""


FORM = visit(
    "/a/../Shop//cart%2eJSON?id=7&tag=a%20b&tag=%2541&to=%u2601",
    [
        ("Content-Type", "Application/X-WWW-Form-Urlencoded; charset=utf-8"),
        ("Cookie", "a%20b=1; theme=dark"),
        ("Accept-Language", "fr;q=0.4, de-CH, en;q=0.8"),
        ("X-Doc", '{"user": {"tags": ["x", "y"], "age": -4}}'),
        ("X-Token", "aGVsbG8="),
        ("X-Odd", 'say "é" \\ *'),
    ],
    method="POST",
    client="2001:db8:1:2::9",
    country="DE",
    as_number=64500,
    is_secure=True,
    body=b"name=Ann+Lee&role=guest&role=admin",
)


@pytest.mark.parametrize(
    "text",
    [
        'http.request.uri.path eq "/Shop/cart.JSON" and http.request.uri.path.extension eq "json"',
        'raw.http.request.uri.path eq "/a/../Shop//cart%2eJSON"',
        'starts_with(http.request.full_uri, "https://www.example.test/Shop/") and ssl',
        'ip.geoip.country eq "DE" and ip.geoip.asnum in {64496..64511}',
        "cidr(ip.src, 24, 48) eq 2001:db8:1:: and cidr6(ip.src, 64) eq 2001:db8:1:2:: and not ip.src in {0.0.0.0/0}",
        'http.request.cookies["a b"][0] eq "1" and has_key(http.request.cookies, "theme")',
        'http.request.accepted_languages[0] eq "de-CH" and http.request.accepted_languages[2] eq "fr"',
        'http.request.body.mime eq "application/x-www-form-urlencoded" and http.request.body.size eq 34',
        'url_decode(http.request.body.form["name"][0]) eq "Ann Lee" and not http.request.body.truncated',
        'has_value(http.request.body.form["role"], "admin")',
        'join(http.request.body.form.names, ",") eq "name,role,role"',
        'url_decode(raw.http.request.uri.args["tag"][1], "r") eq "A"',
        r'url_decode(raw.http.request.uri.args["to"][0], "u") eq "\xe2\x98\x81"',
        'lookup_json_string(http.request.headers["x-doc"][0], "user", "tags", 1) eq "y"',
        'lookup_json_integer(http.request.headers["x-doc"][0], "user", "age") eq -4',
        'any(decode_base64(http.request.headers["x-token"][*])[*] eq "hello")',
        'not any(http.request.headers["X-Token"][*] ne "")',
        r'http.request.headers["x-odd"][0] eq "say \"é\" \\ \052"',
        r'http.request.headers["x-odd"][0] eq r#"say "é" \ *"#',
        r'http.request.headers["x-odd"][0] wildcard r"S*\\ \*"',
        r'http.request.headers["x-odd"][0] matches "^say \"[^"]+\" \\ \*$"',
        'concat(http.request.method, ":", ip.src.asnum, to_string(ssl)) eq "POST:64500true"',
        'substring(http.host, 4, -5) eq "example" and split(http.host, ".", 2)[1] eq "example.test"',
        r'remove_bytes(http.host, "\x2ew") eq "exampletest"',
        r'regex_replace(http.host, r"^(\w+)\.(\w+)", "${2}$$${1}") eq "example$www.test"',
        'wildcard_replace(http.host, "*.EXAMPLE.*", "${2}-${1}") eq "test-www"',
        'all(not len(http.request.uri.args["tag"][*])[*] in {1..4})',
        'any(starts_with(http.request.headers.names[*], "X-")[*])',
        "http.request.timestamp.sec eq 1800000000 and http.request.timestamp.msec eq 0xfa",
    ],
)
def test_fields_functions_and_literals_mean_what_the_manual_says(text):
    assert matches([compile_expression(text)], [FORM]) == [[True]]


def uri_values(prefix, path, argument):
    query = f"{argument}=1&&b&{argument}=x+%20="
    return {
        f"{prefix}.full_uri": f"https://www.example.test{path}?{query}",
        f"{prefix}.uri": f"{path}?{query}",
        f"{prefix}.uri.path": path,
        f"{prefix}.uri.query": query,
        f"{prefix}.uri.args": {argument: ["1", "x+%20="], "b": [""]},
        f"{prefix}.uri.args.names": [argument, "b", argument],
        f"{prefix}.uri.args.values": ["1", "", "x+%20="],
    }


HEADERS = [
    ("User-Agent", "one"),
    ("user-agent", "two"),
    ("Referer", "https://elsewhere.test/"),
    ("X-Forwarded-For", "192.0.2.7, 192.0.2.8"),
    ("Cookie", "a=1;; %61=%32 ;b+c"),
    ("Cookie", "d=e=f"),
    ("Accept-Language", "fr;q=0.45, *, de-CH, en; q=0.5, it"),
    ("Content-Type", "Application/X-WWW-Form-Urlencoded ; charset=utf-8"),
]
FULL = visit(
    "/x/../a%2eB?%61=1&&b&%61=x+%20=",
    HEADERS,
    method="PUT",
    host="WWW.example.test.:8443",
    client="::ffff:192.0.2.9",
    country="FR",
    continent="EU",
    as_number=4_200_000_000,
    threat_score=12,
    is_secure=True,
    ray=b"0123456789abcdef-edge-1",
    body=b"k=v+w&k=",
)
VALUES = {
    "ip.src": "192.0.2.9",
    "ip.src.country": "FR",
    "ip.src.continent": "EU",
    "ip.src.asnum": 4_200_000_000,
    "ip.src.is_in_european_union": True,
    "cf.threat_score": 12,
    "http.host": "www.example.test",
    "http.request.method": "PUT",
    "http.request.version": "HTTP/1.1",
    **uri_values("http.request", "/a.B", "a"),
    **uri_values("raw.http.request", "/x/../a%2eB", "%61"),
    "http.request.uri.path.extension": "b",
    "raw.http.request.uri.path.extension": "",
    "http.user_agent": "one, two",
    "http.referer": "https://elsewhere.test/",
    "http.x_forwarded_for": "192.0.2.7, 192.0.2.8",
    "http.cookie": "a=1;; %61=%32 ;b+c; d=e=f",
    "http.request.cookies": {"a": ["1", "%32"], "b+c": [""], "d": ["e=f"]},
    "http.request.headers": {"user-agent": ["one", "two"], "content-length": ["8"], "User-Agent": None},
    "http.request.headers.names": ["host", *(name for name, _ in HEADERS), "content-length"],
    "http.request.headers.values": ["www.example.test", *(value for _, value in HEADERS), "8"],
    "http.request.headers.truncated": False,
    "http.request.accepted_languages": ["de-CH", "it", "en", "fr"],
    "http.request.body.raw": "k=v+w&k=",
    "http.request.body.truncated": False,
    "http.request.body.size": 8,
    "http.request.body.mime": "application/x-www-form-urlencoded",
    "http.request.body.form": {"k": ["v+w", ""]},
    "http.request.body.form.names": ["k", "k"],
    "http.request.body.form.values": ["v+w", ""],
    "http.request.body.multipart": {"k": None},
    "http.request.timestamp.sec": 1_800_000_000,
    "http.request.timestamp.msec": 250,
    "cf.ray_id": "0123456789abcdef",
    "cf.edge.server_port": 443,
    "ssl": True,
}


def says(source, value):
    """A condition that the source has that value, of which None is the missing array."""
    match value:
        case None:
            return f"not len({source}) ge 0"
        case dict():
            return " and ".join(says(f'{source}["{key}"]', values) for key, values in value.items())
        case list():
            return f'join({source}, "|") eq "{"|".join(value)}"'
        case str() if source != "ip.src":
            return f'{source} eq "{value}"'
    return f'to_string({source}) eq "{str(value).lower()}"'


def untrue(texts, request):
    (answers,) = matches([compile_expression(text) for text in texts], [request])
    return [text for text, answer in zip(texts, answers, strict=True) if not answer]


def test_every_field_of_a_request_has_its_value():
    # A trial has no connection and no response. The edge's own tests give it those.
    assert VALUES.keys() == {name for name in FIELDS if not name.startswith(("cf.tls_", "http.response."))}
    assert untrue([says(name, value) for name, value in VALUES.items()], FULL) == []


def test_a_bare_request_has_empty_strings_and_missing_keys():
    empty = ("http.user_agent", "http.referer", "http.cookie", "http.request.uri.query", "http.request.body.raw")
    values = dict.fromkeys((*empty, "http.request.body.mime", "cf.tls_version", "cf.tls_client_auth.cert_serial"), "")
    values |= {"ip.src.country": "XX", "ip.src.asnum": 0, "ip.src.is_in_european_union": False}
    values |= {"len(http.request.uri.args.names)": 0, "http.request.body.size": 0, "http.request.cookies": {"": None}}
    assert untrue([says(name, value) for name, value in values.items()], visit()) == []


def test_a_multipart_form_gives_its_fields_and_the_names_of_its_files():
    parts = [("name=a", "1\r\n"), ('name="a"', "2"), ('name="upload"; filename="shell.php"', "content")]
    body = "".join(f"--cut\r\nContent-Disposition: form-data; {names}\r\n\r\n{value}\r\n" for names, value in parts)
    request = visit("/", {"Content-Type": "multipart/form-data; boundary=cut"}, body=f"{body}--cut--\r\n".encode())
    wanted = says("http.request.body.multipart", {"a": [r"1\x0d\x0a", "2"], "upload": ["shell.php"]})
    assert untrue([wanted, says("len(http.request.body.form.names)", 0)], request) == []


def test_an_extension_follows_the_last_dot_of_the_last_segment():
    extensions = {"/a": "", "/a.MP3": "mp3", "/.mp3": "", "/.a.mp3": "mp3", "/a.tar.bz2": "bz2", "/a.": "", "/a.b/": ""}
    for path, extension in extensions.items():
        assert untrue([says("http.request.uri.path.extension", extension)], visit(f"{path}?b.c")) == [], path


def test_alternatives_may_begin_with_the_same_byte_beyond_ascii():
    patterns = ("привет|пока", "^(привет|пока)$", r"\xd0\xbf\xd1|\xd0\xbf\xd0", r"\320\277x|\320\277\320")
    assert untrue([f'http.user_agent matches r"{one}"' for one in patterns], visit("/", {"User-Agent": "пока"})) == []


@pytest.mark.parametrize("flags", ["", ', "s"'])
def test_a_signed_link_is_valid_until_it_is_changed_or_expires(flags):
    def link(path="/a.pdf", age=60, key=b"key"):
        issued = 1_800_000_000 - age
        mac = hmac.digest(key, f"/a.pdf{issued}".encode(), "sha256")
        shown = base64.urlsafe_b64encode(mac).decode().rstrip("=") if flags else quote(base64.b64encode(mac), safe="")
        return visit(f"{path}?verify={issued}-{shown}")

    text = f'is_timed_hmac_valid_v0("key", http.request.uri, 60, http.request.timestamp.sec, 8{flags})'
    valid = [link(age=age) for age in range(61)]
    invalid = [link("/b.pdf"), link(age=61), link(key=b"other"), visit("/a.pdf"), visit("/a.pdf?verify=1800000000-")]
    assert matches([compile_expression(text)], valid + invalid) == [[True]] * len(valid) + [[False]] * len(invalid)


def test_the_manual_lists_every_field_and_function():
    manual = (Path(__file__).parents[4] / "docs" / "rules-language.md").read_text()
    shorter = {name.removeprefix("raw.").removesuffix(".names").removesuffix(".values") for name in FIELDS}
    wanted = [*shorter, *(function.signature for function in FUNCTIONS.values())]
    assert [name for name in wanted if f"`{name}`" not in manual] == []
