"""ASGI's types, and the limit on bodies, which must act before Django spools one to disk."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from selvedge.api.envelope import failure
from selvedge.api.errors import TooLarge

Scope = dict[str, Any]
Event = Mapping[str, Any]
Receive = Callable[[], Awaitable[Event]]
Send = Callable[[Event], Awaitable[None]]
Application = Callable[[Scope, Receive, Send], Awaitable[None]]


def header(event: Event, name: bytes) -> str:
    """A request's or response's header, with repeats joined."""
    return ", ".join(value.decode("latin-1") for key, value in event["headers"] if key.lower() == name)


def limit_bodies(application: Application, limit: int) -> Application:
    async def refuse(send: Send) -> None:
        body = failure(TooLarge(f"A request's body may have at most {limit >> 20} MiB.")).content
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": TooLarge.status, "headers": headers})
        await send({"type": "http.response.body", "body": body})

    async def limited(scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def receive_within_limit() -> Event:
            nonlocal received
            event = await receive()
            received += len(event.get("body", b""))
            if received <= limit:
                return event
            await refuse(send)
            return {"type": "http.disconnect"}

        if int(header(scope, b"content-length") or 0) > limit:
            await refuse(send)
        else:
            await application(scope, receive_within_limit, send)

    return limited
