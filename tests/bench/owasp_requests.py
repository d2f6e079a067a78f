"""Requests for the OWASP benchmark, as they go over the wire. Each is drawn from a `random.Random`."""

import json
import string
from base64 import b64encode, urlsafe_b64encode
from urllib.parse import urlencode

from tests.bench.proxy import HOST

TEXT = """Please leave the parcel with a neighbour if nobody answers. We ordered two wool blankets, a grey cotton shirt
and some seeds for the winter garden, but it's the lamp that matters most: it is a gift (for Friday), so wrap it well.
From then on, select any size you like, or order by phone when the shop is open; time and money are both short."""
WORDS = TEXT.split()
# The rules take a few jumbles with "is" or "and" for SQL, and a blocked request would cost less.
PLAIN_WORDS = [word for word in WORDS[:40] if word.isalpha() and word not in ("is", "and")]
# What rules look for, so that the prefilter can rule out few of them.
SUSPECT_TEXT = """select union from where having like between insert into update delete exec sleep benchmark case when
script iframe onload style import href src javascript eval alert document cookie window system passwd etc bin cat ping
java lang runtime process class php file http ftp data and or not null 0x1f 1 %27 %u0041 &lt; &#39; \\x41 /* */ --"""
BAIT = [*SUSPECT_TEXT.split(), "../", "é", *string.punctuation]


def words(chance, count, source=PLAIN_WORDS):
    return " ".join(chance.choices(source, k=count))


def _written(chance, line, accepted, fields=(), body=""):
    version = chance.randint(120, 140)
    # ModSecurity would take two dashes for the start of an SQL comment.
    session = urlsafe_b64encode(chance.randbytes(33)).decode().replace("--", "aa")
    visitor = f"GA1.2.{chance.randrange(10**10)}.{chance.randrange(10**10)}"
    lines = [
        f"{line} HTTP/1.1",
        f"Host: {HOST}",
        "User-Agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) "
        f"Chrome/{version}.0.0.0 Safari/537.36",
        f"Accept: {accepted}",
        "Accept-Encoding: gzip, deflate, br, zstd",
        "Accept-Language: en-GB,en;q=0.9",
        f"Referer: http://{HOST}/articles/{words(chance, 2).replace(' ', '-')}?page={chance.randint(1, 9)}",
        f'Sec-CH-UA: "Google Chrome";v="{version}", "Chromium";v="{version}", "Not_A Brand";v="24"',
        "Sec-CH-UA-Mobile: ?0",
        "Sec-Fetch-Dest: document",
        "Sec-Fetch-Mode: navigate",
        "Sec-Fetch-Site: same-origin",
        f"Cookie: session={session}; _ga={visitor}; theme=dark; csrftoken={chance.randbytes(16).hex()}",
        *fields,
    ]
    return "\r\n".join([*lines, "", body]).encode()


def posting(chance, body, content_type="application/json"):
    fields = [f"Content-Type: {content_type}", f"Content-Length: {len(body.encode())}"]
    return _written(chance, "POST /api/orders", "application/json, text/plain, */*", fields, body)


def _posting_form(chance, body):
    return posting(chance, body, "application/x-www-form-urlencoded")


def _filled(size, make_piece, separator):
    """Pieces, made from their numbers, that come to just over `size` bytes."""
    pieces = []
    while size > 0:
        pieces.append(make_piece(len(pieces)))
        size -= len((pieces[-1] + separator).encode())
    return separator.join(pieces)


def _item(chance):
    item = {"sku": f"AB-{chance.randrange(10**4)}", "title": words(chance, 5), "quantity": chance.randint(1, 9)}
    return json.dumps(item | {"price": chance.randrange(10**4) / 100, "gift": chance.random() < 0.2})


def browsing(chance):
    query = urlencode({"q": words(chance, 2), "page": chance.randint(1, 50), "sort": "price", "utm_source": "mail"})
    accepted = "text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,*/*;q=0.8"
    return _written(chance, f"GET /shop/{chance.randrange(10**5)}/search?{query}", accepted)


def ordering(chance, size=2000):
    customer = {"id": chance.randbytes(8).hex(), "name": "Maeve O'Brien", "email": "maeve@example.test"}
    start = f'{{"customer": {json.dumps(customer)}, "note": "{words(chance, 25)}", "items": ['
    return posting(chance, start + _filled(size - len(start), lambda _: _item(chance), ", ") + "]}")


def long_form(chance, size):
    return _posting_form(chance, _filled(size, lambda n: urlencode({f"rows[{n}][note]": words(chance, 4, WORDS)}), "&"))


def blog_post(chance, size):
    def paragraph(number):
        link = f'<a href="https://{HOST}/{number}?from=blog&amp;to=shop">{words(chance, 2)}</a>'
        return urlencode({"": f"<p>{words(chance, 40, WORDS)} “{link}” … {words(chance, 20, WORDS)}</p>\r\n"})[1:]

    return _posting_form(chance, "title=Winter&content=" + _filled(size, paragraph, ""))


def encoded_file(chance, size):
    return posting(chance, json.dumps({"picture": b64encode(chance.randbytes(size * 3 // 4)).decode()}))


def many_arguments(chance, size):
    return _posting_form(
        chance, _filled(size, lambda _: "".join(chance.choices(string.ascii_letters, k=4)) + "=1", "&")
    )


def deep_json(chance, size):
    depth = size // 250
    levels = "".join(f'{{"note": "{words(chance, 80)[:225]}", "next": ' for _ in range(depth))
    return posting(chance, levels + "0" + "}" * depth)


def long_headers(chance, size):
    """A quarter of the size, since a head may have only 32 KB."""
    fields = [
        f"{name}: {words(chance, size, WORDS)[: size // 16]}" for name in ("User-Agent", "Referer", "Cookie", "X")
    ]
    return "\r\n".join(["GET / HTTP/1.1", f"Host: {HOST}", "Accept: */*", *fields, "", ""]).encode()


def long_bait(chance, size):
    return posting(chance, '["' + _filled(size, lambda _: json.dumps(chance.choice(BAIT))[1:-1], " ") + '"]')


def many_baits(chance, size):
    return posting(chance, "[" + _filled(size, lambda _: json.dumps(words(chance, 12, BAIT)), ",") + "]")


SHAPES = {
    "A JSON order": ordering,
    "A form": long_form,
    "A blog post": blog_post,
    "A file in Base64": encoded_file,
    "Many short arguments": many_arguments,
    "Deep JSON": deep_json,
    "Long headers": long_headers,
    "One value that defeats the prefilter": long_bait,
    "Many values that defeat the prefilter": many_baits,
}
