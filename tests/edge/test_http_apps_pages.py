"""Which responses get the tag, and what becomes of their framing and their validators."""

import pytest

from tests.edge.app_scopes import APPS_KEY, SCRIPT, apps, file_key, tag
from tests.edge.app_site import HTML, NAVIGATION, PAGE, tagged, with_apps
from tests.edge.http_peers import CHUNKED, LAST_CHUNK, OK, chunk, head

pytest_plugins = ["tests.edge.firewall_fixtures"]

DATE = "Sun, 06 Nov 1994 08:49:37 GMT"
NOT_MODIFIED = "HTTP/1.1 304 Not Modified"


@pytest.fixture
def shop(one_site):
    return with_apps(one_site)


def conditions(request):
    return request["If-None-Match"], request["If-Modified-Since"]


def test_a_page_gains_the_tag_and_loses_what_described_its_old_bytes(site):
    page = PAGE + b"<p>more" * 20_000
    outdated = ("Accept-Ranges", "Content-Digest", "Repr-Digest", "Digest", "Content-MD5")
    with_apps(site).origin.answer(page, *(f"{name}: a" for name in outdated), "Vary: Cookie")
    response = site.fetch()
    assert (response.body, response["Content-Length"]) == (tagged(page), str(len(tagged(page))))
    assert [name for name in outdated if response[name]] == []
    assert response["Vary"] == "Cookie, Sec-Fetch-Dest, Accept-Encoding"
    assert site.fetch(method="HEAD")["Content-Length"] is None
    assert site.fetch(body=b"a=form").body == tagged(page)


def test_the_length_is_true_or_absent_whatever_the_body_turns_out_to_be(site):
    long_comment = b"<!--" + b"-" * 5000 + b">" + PAGE
    origin = with_apps(site).origin
    for page, expected, has_length in [
        (b"", b"", True),
        (b'{"not": "<head>"}', b'{"not": "<head>"}', True),
        (tagged(script=b"of another edge", more=' nonce="YQ"'), tagged(), True),
        (PAGE.decode().encode("utf-16"), tagged().decode().encode("utf-16"), True),
        (long_comment, tagged(long_comment), False),
    ]:
        origin.answer(page)
        response = site.fetch()
        assert (response.body, response["Content-Length"]) == (expected, str(len(expected)) if has_length else None)


def test_error_pages_and_every_charset_get_the_tag(shop):
    shop.origin.answer(line="HTTP/1.1 404 Not Found")
    assert shop.fetch().body == tagged()
    for label, codec in [("Shift_JIS", "shift_jis"), ('"UTF-16"', "utf-16le"), ("utf-16be", "utf-16be")]:
        shop.origin.answer(
            f"<!-- 表示 -->{PAGE.decode()}".encode(codec), kind=f"Content-Type: TEXT/html;charset={label}"
        )
        assert shop.fetch().body.decode(codec) == f"<!-- 表示 -->{tagged().decode()}"


def test_everything_else_passes_as_it_is(shop):
    for fields, options in [
        ((), {"kind": "Content-Type: application/xhtml+xml"}),
        ((), {"kind": "Content-Type: text/plain; note=text/html"}),
        ((), {"kind": "X-Untyped: yes"}),
        ((), {"line": "HTTP/1.1 302 Found"}),
        (("Content-Range: bytes 0-86/100",), {"line": "HTTP/1.1 206 Partial Content"}),
        (("Cache-Control: private", "Cache-Control: max-age=0, No-Transform"), {}),
        (('Content-Disposition: attachment; filename="a.html"',), {}),
        (("Content-Encoding: dcb",), {}),
        (("Content-Encoding: gzip", "Content-Encoding: br"), {}),
    ]:
        shop.origin.answer(PAGE, 'ETag: "v1"', "Accept-Ranges: bytes", *fields, **options)
        response = shop.fetch("/", *NAVIGATION)
        assert (response.body, response["ETag"], response["Accept-Ranges"]) == (PAGE, '"v1"', "bytes"), (
            fields,
            options,
        )


def test_only_what_will_be_shown_gets_the_tag(shop):
    for fields, expected, varies_by in [
        (NAVIGATION, tagged(), "Sec-Fetch-Dest"),
        (("Sec-Fetch-Dest: iframe",), tagged(), "Sec-Fetch-Dest"),
        (("Sec-Fetch-Dest: empty", "Sec-Fetch-Mode: navigate"), tagged(), "Sec-Fetch-Dest"),
        (("Sec-Fetch-Dest: empty", "Accept: text/html"), PAGE, "Sec-Fetch-Dest"),
        (("X-Requested-With: XMLHttpRequest",), PAGE, "X-Requested-With"),
        (("Cache-Control: no-transform",), PAGE, "Cache-Control"),
    ]:
        response = shop.fetch("/", *fields)
        assert (response.body, response["Vary"]) == (expected, varies_by), fields
    shop.origin.answer(b"Bare text")
    assert (shop.fetch().body, shop.fetch("/", *NAVIGATION).body) == (b"Bare text", tag() + b"Bare text")


@pytest.mark.parametrize(
    ("validators", "asked"),
    [
        (('ETag: "v,1"', f"Last-Modified: {DATE}"), ('"v,1"', None)),
        (('ETag: W/"v1"',), ('W/"v1"', None)),
        ((f"Last-Modified: {DATE}",), (None, DATE)),
    ],
)
def test_revalidation_saves_the_body_only_while_the_tag_is_current(shop, validators, asked):
    shop.origin.answer(PAGE, *validators)
    first = shop.fetch()
    assert (first["ETag"].startswith('W/"'), first["Last-Modified"]) == (True, None)
    held = f'If-None-Match: "untagged", {first["ETag"]}'

    shop.origin.answer(b"", *validators, line=NOT_MODIFIED)
    again = shop.visit().ask(held).read_head()
    assert conditions(shop.origin.requests[-1]) == asked
    assert (again.status, again["ETag"], again["Last-Modified"]) == (304, first["ETag"], None)
    assert again["Vary"] is None
    shop.origin.answer(b"", *validators, "Vary: Cookie", line=NOT_MODIFIED)
    assert shop.visit().ask(held).read_head()["Vary"] == "Cookie, Sec-Fetch-Dest, Accept-Encoding"

    shop.origin.answer(PAGE, *validators)
    shop.change(apps(b"edited"))
    assert shop.fetch("/", held).body == tagged(script=b"edited")
    assert conditions(shop.origin.requests[-1]) == (None, None)

    shop.change(dict.fromkeys([APPS_KEY, file_key(SCRIPT), file_key(b"edited")]))
    assert shop.fetch("/", held).body == PAGE
    assert conditions(shop.origin.requests[-1]) == (held.partition(": ")[2], None)


@pytest.mark.parametrize("held", ['If-None-Match: "v1"', f"If-Modified-Since: {DATE}"])
def test_a_copy_from_before_the_install_is_revived_only_if_it_is_no_page(site, held):
    validators = ('ETag: "v1"', f"Last-Modified: {DATE}")
    with_apps(site).origin.answer(PAGE, *validators)
    assert site.fetch("/", held).body == site.fetch("/a.b", held, *NAVIGATION).body == tagged()
    site.origin.answer(b"%PDF", *validators, kind="Content-Type: application/pdf")
    assert [site.status("/", held), site.status("/", held.replace("1", "2"))] == [304, 200]
    assert {conditions(request) for request in site.origin.requests} == {(None, None)}

    for request in [("/a.json",), ("/", "Accept: application/json"), ("/", "Sec-Fetch-Dest: image")]:
        site.fetch(*request, held)
        assert held.partition(": ")[2] in conditions(site.origin.requests[-1])


def test_a_page_streams_and_http_1_0_gets_it_too(shop):
    origin = shop.use_manual_origin()
    visitor, link = shop.visit().ask(line="GET / HTTP/1.0"), origin.take_request()
    link.send(head(OK, HTML, CHUNKED))
    assert visitor.read_head()["Content-Length"] is None
    link.send(chunk(PAGE[:40]))
    assert visitor.read(len(tagged(PAGE[:40]))) == tagged(PAGE[:40])
    link.send(chunk(PAGE[40:]) + LAST_CHUNK)
    assert visitor.read() == PAGE[40:]


def test_an_origin_that_hangs_up_before_the_head_element_gets_the_blame(shop):
    origin = shop.use_manual_origin()
    visitor, link = shop.visit().ask(), origin.take_request()
    link.send(head(OK, HTML, "Content-Length: 100") + b"<!doctype")
    link.close()
    response = visitor.read_message()
    assert (response.status, b"/cdn-cgi/apps/" in response.body) == (520, False)
