import asyncio

from selvedge.own_hosts.cookies import confine_cookies


def exchange(scheme, sent, *to_set):
    """The Cookie header that the application sees, and the Set-Cookie headers that the browser does."""
    seen, events = [], []

    async def application(scope, receive, send):
        seen.extend(value for _, value in scope["headers"])
        await send({"type": "http.response.start", "headers": [(b"Set-Cookie", cookie) for cookie in to_set]})

    async def send(event):
        events.append(event)

    asyncio.run(confine_cookies(application)({"scheme": scheme, "headers": [(b"cookie", sent)]}, None, send))
    return seen[0], [value for _, value in events[0]["headers"]]


def test_over_https_only_cookies_that_no_other_host_can_set_count():
    sent = b"id=planted; __Host-id=ours;__Host-csrf=too; \xa0__Host-id=planted; x__Host-id=planted; id=planted"
    assert exchange("https", sent, b" id=new; Path=/; Secure", b'old=""; Max-Age=0; Path=/') == (
        b"id=ours; csrf=too",
        [b"__Host-id=new; Path=/; Secure", b'__Host-old=""; Max-Age=0; Path=/; Secure'],
    )


def test_by_loopback_cookies_work_without_https():
    assert exchange("http", b"id=ours", b"id=Secure; Secure; HttpOnly") == (b"id=ours", [b"id=Secure; HttpOnly"])
