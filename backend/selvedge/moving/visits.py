"""One request to an origin, made as an edge would make it. Only the head of the answer is read."""

import asyncio
import http.client
import io
import re
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from selvedge.outbound.guard import Address

VISIT_SECONDS = 4.0
ALERT_SECONDS = 2.0
MAX_HEAD_BYTES = 64 << 10
# As in the edge's src/http/origin/session.c.
_CIPHERS = "DEFAULT:!kDHE:!aDSS:!PSK:!SRP"
_LEGACY_SERVER_CONNECT = 0x4  # Python names it from 3.12 on.
_STATUS_LINE = re.compile(rb"HTTP/1\.[01] ([1-5][0-9][0-9])\b")


class VisitFailed(Exception):
    """Its message completes "The port …", and repeats nothing that the server sent."""


class Untrusted(VisitFailed):
    def __init__(self, error: ssl.SSLCertVerificationError) -> None:
        super().__init__("has a certificate that is not trusted")
        self.code, self.cause = error.verify_code, error.verify_message


@dataclass(frozen=True)
class Visit:
    # None if the server wants a client certificate, which only the edges have.
    status: int | None
    location: str = ""
    certificate: bytes = b""


def tls_context(*, verifies: bool) -> ssl.SSLContext:
    """Not Python's default one, whose checks differ by version and from the edges'."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.hostname_checks_common_name = False
    context.set_ciphers(f"{_CIPHERS}:@SECLEVEL={2 if verifies else 1}")
    if verifies:
        context.set_default_verify_paths()
    else:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        context.options |= _LEGACY_SERVER_CONNECT
    return context


async def visit(address: Address, port: int, host: str, path: str = "/", tls: ssl.SSLContext | None = None) -> Visit:
    """The guard must have allowed the address."""
    try:
        async with asyncio.timeout(VISIT_SECONDS):
            try:
                async with _connection(address, port, host, tls) as (reader, writer):
                    writer.write(_request(host, path))
                    return await _answer(reader, writer)
            except (EOFError, BrokenPipeError, ConnectionResetError):
                # A reset can fail the write before an alert about a client certificate is read. So only listen.
                if tls:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(ALERT_SECONDS), _connection(address, port, host, tls) as streams:
                            return await _answer(*streams)
                raise
    except TimeoutError:
        raise VisitFailed("did not answer in time") from None
    except ConnectionRefusedError:
        raise VisitFailed("refused the connection") from None
    except ssl.SSLCertVerificationError as error:
        raise Untrusted(error) from None
    except ssl.SSLError:
        raise VisitFailed("completed no handshake of TLS 1.2 or 1.3") from None
    except (EOFError, ConnectionError):
        raise VisitFailed("closed the connection without an answer") from None
    except (asyncio.LimitOverrunError, http.client.HTTPException):
        raise VisitFailed("did not answer in HTTP") from None
    except OSError:
        raise VisitFailed("cannot be reached") from None


@asynccontextmanager
async def _connection(
    address: Address, port: int, host: str, tls: ssl.SSLContext | None
) -> AsyncIterator[tuple[asyncio.StreamReader, asyncio.StreamWriter]]:
    reader, writer = await asyncio.open_connection(
        str(address), port, ssl=tls, server_hostname=host if tls else None, limit=MAX_HEAD_BYTES
    )
    try:
        yield reader, writer
    finally:
        writer.transport.abort()


def _request(host: str, path: str) -> bytes:
    # An origin that heeds X-Forwarded-Proto does not redirect a visitor who came over HTTPS.
    fields = f"Host: {host}\r\nUser-Agent: Selvedge\r\nAccept: */*\r\nX-Forwarded-Proto: https\r\nConnection: close"
    return f"GET {path} HTTP/1.1\r\n{fields}\r\n\r\n".encode()


async def _answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> Visit:
    session = writer.get_extra_info("ssl_object")
    certificate = session.getpeercert(binary_form=True) if session else b""
    try:
        status, headers = await _read_head(reader)
        while status < http.client.OK:
            status, headers = await _read_head(reader)
    except ssl.SSLError as error:
        if "CERTIFICATE_REQUIRED" not in str(error):
            raise
        return Visit(None, certificate=certificate)
    return Visit(status, str(headers.get("Location", "")), certificate)


async def _read_head(reader: asyncio.StreamReader) -> tuple[int, http.client.HTTPMessage]:
    first, _, rest = (await reader.readuntil(b"\r\n\r\n")).partition(b"\r\n")
    if not (found := _STATUS_LINE.match(first)):
        raise http.client.HTTPException
    return int(found[1]), http.client.parse_headers(io.BytesIO(rest))
