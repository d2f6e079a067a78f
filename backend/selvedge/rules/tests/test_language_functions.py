"""The functions that make values, beside Python's own libraries, on generated bodies. None is a missing value."""

import base64
import json
import re
from ipaddress import ip_address, ip_network
from random import Random
from urllib.parse import unquote_to_bytes

import pytest

from selvedge.rules.language import compile_expression
from selvedge.rules.tests.trying import matches, visit
from tests.support.conformance import IS_THOROUGH

SAMPLES = 5000 if IS_THOROUGH else 200


def made_of(*pieces):
    return lambda chance: "".join(chance.choices(pieces, k=chance.randint(0, 8))).encode()


def url_decode(text):
    return unquote_to_bytes(text.replace(b"+", b" "))


def url_decode_unicode(text):
    def decode(found):
        if not found[1]:
            return url_decode(found[0])
        return bytes.fromhex(found[1].replace(b"%u", b"").decode()).decode("utf-16-be").encode()

    return re.sub(rb"(%ud[89ab]..%ud[c-f]..|%u(?!d[89a-f])[0-9a-f]{4})|%[0-9a-fA-F]{2}|\+", decode, text)


def repeatedly(function):
    def until_settled(text):
        return text if (changed := function(text)) == text else until_settled(changed)

    return until_settled


def base64_text(chance):
    text = chance.choice([base64.b64encode, base64.urlsafe_b64encode])(chance.randbytes(chance.randint(0, 9)))
    return chance.choice([text, text.rstrip(b"="), text + b"!", b"= " + text, text.rstrip(b"=")[:-1]])


def decode_base64(text):
    digits = re.fullmatch(rb"([\w+/-]*)={0,2}", text)
    return base64.urlsafe_b64decode(digits[1] + b"==") if digits and len(digits[1]) % 4 != 1 else None


def json_text(chance):
    def value(depth):
        if depth == 0 or chance.random() < 0.15:
            return chance.choice([7, -(2**63), 2**63, 42.0, "", 'é\n"]},\\', "😀", None, True])
        return chance.choice([{name: value(depth - 1) for name in chance.sample("aéb", 2)}, [[], value(depth - 1)]])

    document = {"é": value(1), "a": chance.choice([value(1), [value(2), value(1)]])}
    return json.dumps(document, ensure_ascii=chance.random() < 0.5, indent=chance.choice([None, 1])).encode()


def lookup(kind, *keys):
    def look_up(text):
        found = json.loads(text)
        for key in keys:
            members = dict(enumerate(found)) if isinstance(found, list) else found
            found = members.get(key) if isinstance(members, dict) else None
        return str(found).encode() if type(found) is kind and found != 2**63 else None

    return look_up


def replaced(pattern, replacement, flags=0):
    return lambda text: re.sub(pattern, replacement, text, count=1, flags=flags | re.DOTALL)


LETTERS = made_of("a", "A", "b", "ab", ",", "/", "é", "Z@[`{")
ESCAPES = made_of("%", "%2", "%25", "25", "41", "%2B", "+", "%c3%A9", "%00", "g")
WIDE_ESCAPES = made_of("%u2601", "%ud83d", "%ude00", "%u0025", "%u00e9", "%41", "41", "+", "%u26g")
CASES = {
    "lower(@)": (LETTERS, bytes.lower),
    "upper(@)": (LETTERS, bytes.upper),
    'concat(@, "-", len(@), -5)': (LETTERS, lambda text: b"%s-%d-5" % (text, len(text))),
    'concat(http.request.headers["absent"][0], @)': (LETTERS, bytes),
    'to_string(@ contains "aab")': (LETTERS, lambda text: b"true" if b"aab" in text else b"false"),
    "substring(@, 2, -2)": (LETTERS, lambda text: text[2:-2]),
    "substring(@, -9223372036854775808, 5)": (LETTERS, lambda text: text[:5]),
    'remove_bytes(@, "é,")': (LETTERS, lambda text: text.translate(None, "é,".encode())),
    'join(split(@, "ab"), "<>")': (LETTERS, lambda text: text.replace(b"ab", b"<>")),
    'split(@, "a", 3)[2]': (LETTERS, lambda text: dict(enumerate(text.split(b"a", 2))).get(2)),
    'join(upper(split(@, ",")[*]), "")': (LETTERS, lambda text: text.upper().replace(b",", b"")),
    "url_decode(@)": (ESCAPES, url_decode),
    'url_decode(@, "r")': (ESCAPES, repeatedly(url_decode)),
    'url_decode(@, "u")': (WIDE_ESCAPES, url_decode_unicode),
    'url_decode(@, "ur")': (WIDE_ESCAPES, repeatedly(url_decode_unicode)),
    "decode_base64(@)": (base64_text, decode_base64),
    'lookup_json_string(@, "é", 1)': (json_text, lookup(str, "é", 1)),
    'lookup_json_string(@, "a", 1, "é")': (json_text, lookup(str, "a", 1, "é")),
    'to_string(lookup_json_integer(@, "é", "b"))': (json_text, lookup(int, "é", "b")),
    'regex_replace(@, "(a+)(b)?", "${2}$$${1}")': (LETTERS, replaced(rb"(a+)(b)?", rb"\2$\1")),
    'regex_replace(@, "b*$", "!")': (LETTERS, replaced(rb"b*$", b"!")),
    'wildcard_replace(@, "*a*b*", "${3}|${2}|${1}")': (LETTERS, replaced(rb"(?i)^(.*?)a(.*?)b(.*)$", rb"\3|\2|\1")),
    'wildcard_replace(@, "*aab*", "${2}|${1}", "s")': (
        made_of("a", "aa", "A", "b"),
        replaced(rb"^(.*?)aab(.*)$", rb"\2|\1"),
    ),
}


def check(source, cases):
    """Each case is a visit's members and the value. The value travels in a header, which brackets keep untrimmed."""
    conditions = [f"len({source}) ge 0", f'has_value(http.request.headers["wanted"], concat("[", {source}, "]"))']
    visits = [visit(**members) for members, _ in cases]
    for one, (_, value) in zip(visits, cases, strict=True):
        one.headers.add(name=b"wanted", value=b"[%s]" % (value or b""))
    answers = matches([compile_expression(text) for text in conditions], visits)
    assert [case for case, answer in zip(cases, answers, strict=True) if answer != [case[1] is not None, True]] == []
    assert len({value for _, value in cases}) > 1


@pytest.mark.parametrize("form", CASES)
def test_a_function_of_the_body_agrees_with_python(form):
    (make_body, function), chance = CASES[form], Random(1)
    bodies = [make_body(chance) for _ in range(SAMPLES)]
    check(form.replace("@", "http.request.body.raw"), [({"body": body}, function(body)) for body in bodies])


@pytest.mark.parametrize(
    ("call", "bits"),
    [("cidr(ip.src, 1, 128)", (1, 128)), ("cidr(ip.src, 21, 59)", (21, 59)), ("cidr6(ip.src, 24)", (32, 24))],
)
def test_a_network_agrees_with_python(call, bits):
    chance = Random(1)
    clients = [ip_address(chance.randbytes(chance.choice([4, 16]))) for _ in range(SAMPLES)]
    networks = {client: ip_network((client, bits[client.version == 6]), strict=False) for client in clients}
    check(f"to_string({call})", [({"client": one}, str(networks[one][0]).encode()) for one in clients])


def test_no_flaw_in_a_json_document_hides_a_value():
    documents = {
        '{"role": "guest", "role": "admin"}': b"admin",
        r'{"r\u006fle": "\u0061dmin"}': b"admin",
        '\ufeff {"role": "admin",}': b"admin",
        '{"n": NaN, "role": "admin", "cut": [{"': b"admin",
        '{"role": "adm': b"adm",
        '{"other": {"role": "admin"}}': None,
        '["role", "admin"]': None,
        "": None,
    }
    cases = [({"body": text.encode()}, value) for text, value in documents.items()]
    check('lookup_json_string(http.request.body.raw, "role")', cases)
