"""Requests and replies over mutual TLS, framed as edge.proto says."""

import asyncio
import ssl
from collections.abc import Awaitable, Callable

from cryptography import x509
from google.protobuf.message import DecodeError

from selvedge.contract import edge_pb2
from selvedge.fleet.actions import split_control_address

CONNECT_SECONDS = 5
MAX_MESSAGE_BYTES = 256 << 20

Exchange = Callable[[bytes], Awaitable[edge_pb2.Reply]]


class ProtocolError(Exception):
    pass


class Connection:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, context: ssl.SSLContext) -> None:
        self._reader, self._writer = reader, writer
        self.context = context
        # The edge's.
        self.certificate = x509.load_der_x509_certificate(writer.get_extra_info("ssl_object").getpeercert(True))

    def close(self) -> None:
        self._writer.transport.abort()  # a polite close would wait for an edge that may be gone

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


async def connect(name: str, address: str, context: ssl.SSLContext) -> Connection:
    async with asyncio.timeout(CONNECT_SECONDS):
        host, port = split_control_address(address)
        reader, writer = await asyncio.open_connection(host, port, ssl=context, server_hostname=name)
    return Connection(reader, writer, context)


async def sole_result(exchange: Exchange, request: edge_pb2.Request) -> edge_pb2.Result:
    results = (await exchange(request.SerializeToString())).results.results
    if len(results) != 1:
        raise ProtocolError(f"it sent {len(results)} results for one {request.WhichOneof('body')}")
    return results[0]
