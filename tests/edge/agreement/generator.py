"""Requests as browsers, programs and attackers send them. Each follows from its number alone."""

import json
import random
import re
from dataclasses import dataclass, field
from urllib.parse import quote, quote_plus
from xml.sax.saxutils import escape, quoteattr

from tests.edge.agreement import grammar
from tests.edge.http_peers import HOST, head

PLACES = ["query"] * 4 + ["form", "JSON"] * 3 + ["multipart", "XML", "cookie", "header"] * 2 + ["path", "name"]
NAMES = ["q", "id", "page", "note", "email", "next", "user[name]", "items[]", "sort", "token", "comment", "lang"]
BROWSERS = [
    "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Safari/537.36",
    "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148",
    "ShopApp/4.2 (Android 14)",
]
ACCEPTS = ["*/*", "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8", "application/json, text/plain"]
PATHS = ["/", "/search", "/api/v2/orders/«n»", "/blog/«word»-«word»", "/static/app.«n».js", "/«word»/index.php"]
# Each scores a little, so that two or three together come near the threshold. None removes a header.
ODD_HEADERS = [
    *[("Accept", value) for value in (None, "", "text/html; charset=utf-7")],
    *[("User-Agent", value) for value in (None, "", "curl/8.5.0", "python-requests/2.32", "sqlmap/1.8", "Nikto")],
    *[("Range", value) for value in ("bytes=0-99", "bytes=90-10", "bytes=0-1,2-3,4-5,6-7,8-9,10-11,12-13")],
    *[("Referer", value) for value in ("https://elsewhere.example/", f"https://{HOST}/basket")],
    ("User-Agent", "Mozilla/5.0 (compatible; MJ12bot/v1.4.8)"),
    ("Accept-Charset", "utf-8"),
    ("X-Filename", "photo.php"),
    ("X-Scanner", "1"),
    ("X-Note", "a&#13;&#10;b"),
]
# What always gets another verdict, for a known reason, is sent only this often. Its share would say nothing new.
RARELY = 1 / 5000
DROPPED_HEADERS = [("Connection", "keep-alive, keep-alive"), ("Proxy", "http://192.0.2.9")]
ODD_TYPES = [
    "text/plain",
    "text/plain; charset=utf-8; charset=utf-7",
    "text/plain; type=application/json",
    "application/octet-stream",
    "application/x-www-form-urlencoded; charset=ibm037",
    "a/b;c",
    None,
]
ODD_PATHS = [
    "/db.sql",
    "/.git/HEAD",
    "/index.php.bak",
    "/a%25zz",
    "/report.pdf",
    "/x.js~",
    "/%25uff0e",
    "/.env",
    "/nessustest",
    "/a%0ab",
]
ODD_ARGUMENTS = [
    *("&PHPSESSID=1", "&off=50%", "&flag", "&=x", "&a=%2541", "&a=%ff%fe", "&a=%ac%ed%00%05"),
    "&mosConfig_absolute_path=http://cdn.example.test/",
]
ODD_PARTS = [
    'name="_charset_"\r\n\r\nUTF-8',
    'name="_charset_"\r\n\r\nutf-7',
    'name="note"\r\nContent-Transfer-Encoding: base64\r\n\r\naGk=',
]
FILE_NAMES = ["photo.jpg", "Résumé 2026.pdf", "it's mine.png", "shell.php", "a.php.jpg", ".htaccess", "a;b=c.txt"]
NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f]")


@dataclass
class Request:
    number: int
    is_hostile: bool
    place: str
    method: str = "GET"
    path: str = "/"
    query: str = ""
    headers: dict = field(default_factory=dict)
    body: bytes = b""

    @property
    def target(self):
        return f"{self.path}?{self.query}" if self.query else self.path

    @property
    def fields(self):
        length = {"Content-Length": str(len(self.body))} if self.body or self.method == "POST" else {}
        fields = {"Host": HOST, **self.headers, **length}
        return [(name, value) for name, value in fields.items() if value is not None]

    def __bytes__(self):
        return head(f"{self.method} {self.target} HTTP/1.1", *map(": ".join, self.fields)) + self.body


def generate(number):
    chance = random.Random(number)
    request = Request(number, is_hostile=chance.random() < 0.5, place=chance.choice(PLACES))
    request.path = quote(grammar.fill(chance, chance.choice(PATHS)))
    request.headers = {"User-Agent": chance.choice(BROWSERS), "Accept": chance.choice(ACCEPTS)}
    if chance.random() < 0.4:
        request.headers["Cookie"] = f"session={grammar.token(chance)}; _ga=GA1.2.{chance.getrandbits(30)}"
    value = (grammar.hostile if request.is_hostile else grammar.harmless)(chance)
    pairs = [(chance.choice(NAMES), grammar.harmless(chance)) for _ in range(chance.choice([0, 0, 1, 2]))]
    pairs.append((value, "1") if request.place == "name" else (chance.choice(NAMES), value))
    chance.shuffle(pairs)
    _place(chance, request, value, pairs)
    if chance.random() < 0.2:
        for _ in range(chance.randint(1, 3)):
            _add_oddity(chance, request)
    if chance.random() < RARELY:
        request.headers.update([chance.choice(DROPPED_HEADERS)])
    return request


def _place(chance, request, value, pairs):
    match request.place:
        case "query" | "name":
            request.query = _urlencoded(chance, pairs)
        case "path":
            request.path = f"{request.path.rstrip('/')}/{quote(value, safe=chance.choice(['', '/', '/()=;:,']))}"
        case "cookie":
            text = quote(value) if chance.random() < 0.5 else _for_header(value)
            request.headers["Cookie"] = f"{chance.choice(['pref', '__utmz', '_pk_ref.1'])}={text}; theme=dark"
        case "header":
            request.headers[chance.choice(["Referer", "User-Agent", "X-Note"])] = _for_header(value)
        case _:
            request.method = "POST"
            request.headers["Content-Type"], text = BODIES[request.place](chance, pairs)
            request.body = text.encode()


def _add_oddity(chance, request):
    match chance.randrange(12):
        case 0:
            request.method = chance.choice(["PUT", "DELETE", "OPTIONS", "PROPFIND", "GET", "POST"])
        case 1:
            request.path = chance.choice(ODD_PATHS)
        case 2 if request.body:
            request.headers["Content-Type"] = chance.choice(ODD_TYPES)
        case 3 if request.body:
            request.body = request.body[: chance.randrange(len(request.body))]
        case 4:
            request.query += chance.choice(ODD_ARGUMENTS)
        case _:
            request.headers.update([chance.choice(ODD_HEADERS)])


def _for_header(value):
    return re.sub("[\0-\x1f\x7f]", lambda control: quote(control[0]), value).strip(" ")


def _urlencoded(chance, pairs):
    encode, safe = chance.choice([quote, quote_plus]), chance.choice(["", "", "/:@,;()'*!$[]<>\"`{}|\\"])
    return "&".join(f"{encode(name, safe)}={encode(value, safe)}" for name, value in pairs)


def _form(chance, pairs):
    return "application/x-www-form-urlencoded" + chance.choice(["", "; charset=UTF-8"]), _urlencoded(chance, pairs)


def _json(chance, pairs):
    document = chance.choice(
        [
            dict(pairs),
            {"order": {"lines": [{name: value} for name, value in pairs], "paid": True, "total": 12.5, "gift": None}},
            [value for _, value in pairs],
            {value: name for name, value in pairs},
        ]
    )
    return "application/json", json.dumps(document, ensure_ascii=chance.random() < 0.5, indent=chance.choice([None, 2]))


def _xml(chance, pairs):
    def element(name, value):
        text = NOT_IN_XML.sub("", value)
        spellings = [
            f"<field name={quoteattr(name)}>{escape(text)}</field>",
            f"<field value={quoteattr(text)}/>",
            f"<field><![CDATA[{text.replace(']]>', '')}]]></field>",
            f"<field>{''.join(f'&#{ord(character)};' for character in text)}</field>",
        ]
        return chance.choice(spellings)

    prologue = chance.choice(["", '<?xml version="1.0" encoding="UTF-8"?>\n'])
    elements = chance.choice(["", "\n  "]).join(element(*pair) for pair in pairs)
    return chance.choice(
        ["application/xml", "text/xml", "application/soap+xml"]
    ), f"{prologue}<order>{elements}</order>"


def _multipart(chance, pairs):
    boundary = f"----Boundary{chance.getrandbits(64):x}"
    parts = [f'name="{name}"\r\n\r\n{value}' for name, value in pairs]
    if chance.random() < 0.05:
        parts.append(chance.choice(ODD_PARTS))
    if chance.random() < 0.4:
        file_name = chance.choice([*FILE_NAMES, _for_header(pairs[0][1]).replace('"', "%22")])
        kind = chance.choice(["image/jpeg", "application/pdf", "text/plain", "text/plain; charset=utf-7"])
        if chance.random() < 25 * RARELY:  # of the one request in 25 that has a file
            kind = "text/plain; charset=utf-8"
        parts.append(f'name="upload"; filename="{file_name}"\r\nContent-Type: {kind}\r\n\r\n{grammar.harmless(chance)}')
    body = "".join(f"--{boundary}\r\nContent-Disposition: form-data; {part}\r\n" for part in parts)
    return f"multipart/form-data; boundary={boundary}", f"{body}--{boundary}--\r\n"


BODIES = {"form": _form, "JSON": _json, "XML": _xml, "multipart": _multipart}
