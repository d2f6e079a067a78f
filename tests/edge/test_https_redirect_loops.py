"""Flexible mode, before an origin that redirects an address to itself."""

from tests.edge.http_peers import HOST

pytest_plugins = ["tests.edge.http_fixtures"]

TO_ITSELF = (f"Location: https://{HOST}/", "Set-Cookie: session=new", "Cache-Control: max-age=60")
COOKIE = "Cookie: session=old"


def redirect(secure, visitor, *fields):
    return secure.pass_through(visitor, *fields, status="301 Go", answer=TO_ITSELF)[1]


def test_flexible_explains_an_origin_that_redirects_to_the_same_address(secure):
    def answer(status, location, *fields, method="GET", visitor=None):
        visitor = visitor or secure.visit(f"{HOST}:8443", sni=HOST)
        answered = (f"Location: {location}", *fields)
        return secure.pass_through(visitor, line=f"{method} /a?b HTTP/1.1", status=f"{status} Go", answer=answered)[1]

    same = f"https://{HOST}/a?b"
    page = answer(301, same)
    assert (page.status, page["Location"]) == (508, None)
    assert b"Flexible" in page.body
    assert answer(302, f"HTTPS://{HOST.upper()}:8443/a?b").status == 508
    assert answer(308, f"https://{HOST}:443/a?b", method="POST").status == 508

    for other in (f"{same}c", f"https://{HOST}:4430/a?b", f"https://{HOST}.test/a?b", f"http://{HOST}/a?b", "/"):
        assert answer(301, other).status == 301, other
    assert answer(303, same, method="POST").status == 303
    assert answer(302, same, "Set-Cookie: seen=1").status == 302
    assert answer(201, same).status == 201
    assert answer(301, same, visitor=secure.plain.visit()).status == 301


def test_a_redirect_that_sets_a_cookie_is_a_loop_once_returning_it_has_not_helped(secure):
    visitor = secure.visit()
    assert redirect(secure, visitor)["Cache-Control"] == "no-store"
    for _ in range(2):
        for _ in range(4):
            assert redirect(secure, visitor, COOKIE).status == 301
            assert secure.pass_through(visitor, line="GET /icon HTTP/1.1")[1].status == 200
        page = redirect(secure, visitor, COOKIE)
        assert (page.status, b"Flexible" in page.body) == (508, True)


def test_a_cookie_that_is_renewed_now_and_then_or_never_returned_is_no_loop(secure):
    visitor = secure.visit()
    for _ in range(6):
        assert redirect(secure, visitor, COOKIE).status == 301
        assert secure.pass_through(visitor, COOKIE)[1].status == 200
    assert [redirect(secure, visitor).status for _ in range(6)] == [301] * 6


def test_streams_count_towards_a_loop_one_after_another_but_not_side_by_side(secure):
    visitor = secure.visit_over_http2()

    def statuses(count):
        streams = [visitor.ask(COOKIE.split(": ")) for _ in range(count)]
        for link in [secure.origin.take_request() for _ in streams]:
            link.respond(b"", "Connection: close", *TO_ITSELF, line="HTTP/1.1 302 Go")
        return {visitor.read_response(stream).status for stream in streams}

    assert [statuses(count) for count in (8, 1, 1, 1, 1)] == [{302}] * 4 + [{508}]
