"""Cookies for a dashboard that lies in the platform zone, and that is also reached by plain HTTP on loopback.

Members choose where the names under `cdn.` in that zone lead, and a page there could set cookies for the whole zone.
Browsers let no other host set one whose name begins with `__Host-`, so over HTTPS only those count.
"""

from selvedge.api.asgi import Application, Event, Receive, Scope, Send

PREFIX = b"__Host-"


def confine_cookies(application: Application) -> Application:
    async def confined(scope: Scope, receive: Receive, send: Send) -> None:
        is_secure = scope["scheme"] == "https"
        rewrite = _for_this_host if is_secure else _for_loopback

        async def send_rewritten(event: Event) -> None:
            if event["type"] == "http.response.start":
                headers = [(name, rewrite(v) if name.lower() == b"set-cookie" else v) for name, v in event["headers"]]
                event = {**event, "headers": headers}
            await send(event)

        if is_secure:
            headers = [(name, _own(value) if name == b"cookie" else value) for name, value in scope["headers"]]
            scope = {**scope, "headers": headers}
        await application(scope, receive, send_rewritten)

    return confined


def _own(header: bytes) -> bytes:
    """Only spaces are stripped: browsers do not see the prefix behind other white space, so they do not guard it."""
    cookies = (cookie.lstrip(b" ") for cookie in header.split(b";"))
    return b"; ".join(cookie.removeprefix(PREFIX) for cookie in cookies if cookie.startswith(PREFIX))


def _for_loopback(cookie: bytes) -> bytes:
    return b";".join(part for part in cookie.strip().split(b";") if part.strip() != b"Secure")


def _for_this_host(cookie: bytes) -> bytes:
    return PREFIX + _for_loopback(cookie) + b"; Secure"
