"""Requests and replies over mutual TLS, framed as edge.proto says."""

import asyncio
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from google.protobuf.message import DecodeError

from selvedge.fleet.actions import split_control_address
from selvedge_workers.proto import edge_pb2

CONNECT_SECONDS = 5
MAX_MESSAGE_BYTES = 256 << 20


class ProtocolError(Exception):
    pass


def tls_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    try:
        context.load_verify_locations(settings.FLEET_CA)
        context.load_cert_chain(settings.FLEET_CERT, settings.FLEET_KEY)
    except OSError as error:
        raise ImproperlyConfigured(
            f"SELVEDGE_FLEET_CA, SELVEDGE_FLEET_CERT and SELVEDGE_FLEET_KEY must name PEM files: {error}"
        ) from error
    return context


class Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def exchange(self, request: bytes) -> edge_pb2.Reply:
        """`request` is serialized already, as one is often sent to many edges."""
        self._writer.write(len(request).to_bytes(4) + request)
        await self._writer.drain()
        try:
            if (length := int.from_bytes(await self._reader.readexactly(4))) > MAX_MESSAGE_BYTES:
                raise ProtocolError(f"it announced a reply of {length} bytes")
            return edge_pb2.Reply.FromString(await self._reader.readexactly(length))
        except asyncio.IncompleteReadError:
            raise ProtocolError("it closed the connection") from None
        except DecodeError:
            raise ProtocolError("its reply is not a Reply") from None


@asynccontextmanager
async def connect(name: str, address: str, context: ssl.SSLContext) -> AsyncIterator[Connection]:
    async with asyncio.timeout(CONNECT_SECONDS):
        host, port = split_control_address(address)
        reader, writer = await asyncio.open_connection(host, port, ssl=context, server_hostname=name)
    try:
        yield Connection(reader, writer)
    finally:
        writer.transport.abort()  # a polite close would wait for an edge that may be gone
