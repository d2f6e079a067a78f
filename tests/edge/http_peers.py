"""Both ends of a proxied request, on plain sockets that a test drives step by step."""

import select
import socket
import struct
from contextlib import suppress
from dataclasses import dataclass

from tests.edge import scopes
from tests.edge.harness import LOOPBACK
from tests.support.waiting import PATIENCE_SECONDS

HOST = "www.site.test"
OK = "HTTP/1.1 200 OK"
CHUNKED = "Transfer-Encoding: chunked"
LAST_CHUNK = b"0\r\n\r\n"
WEBSOCKET = ("Connection: Upgrade", "Upgrade: websocket")


def head(*lines):
    return "".join(f"{line}\r\n" for line in (*lines, "")).encode()


def chunk(data):
    return b"%x\r\n%b\r\n" % (len(data), data)


@dataclass
class Message:
    line: str
    fields: list
    body: bytes = b""

    @property
    def status(self):
        return int(self.line.split()[1])

    def values(self, name):
        return [value for key, value in self.fields if key.lower() == name.lower()]

    def __getitem__(self, name):
        return ", ".join(self.values(name)) or None


class Wire:
    def __init__(self, connection):
        connection.settimeout(PATIENCE_SECONDS)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.socket = connection
        self.send = connection.sendall
        self._input = connection.makefile("rb")

    def close(self):
        self._input.close()
        self.socket.close()

    def reset(self):
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close()

    def read(self, count=-1):
        return self._input.read(count)

    def read_head(self):
        lines = []
        while (line := self._input.readline()) != b"\r\n":
            assert line, "the connection ended before the head did"
            lines.append(line.decode("latin-1").removesuffix("\r\n"))
        return Message(lines[0], [tuple(line.split(": ", 1)) for line in lines[1:]])

    def read_chunk(self):
        data = self.read(int(self._input.readline(), 16))
        assert self.read(2) == b"\r\n"
        return data

    def read_message(self):
        message = self.read_head()
        if message["Transfer-Encoding"]:
            message.body = b"".join(iter(self.read_chunk, b""))
        else:
            message.body = self.read(int(message["Content-Length"] or 0))
        return message

    def respond(self, body=b"origin", *fields, line=OK):
        self.send(head(line, *fields, f"Content-Length: {len(body)}") + body)

    def is_closed(self):
        """Wait for the other side to close, and tell whether it said nothing more before."""
        with suppress(ConnectionResetError):
            return self.read() == b""
        return True

    def send_until_blocked(self):
        """Send zeros until nothing more is taken, and return how many were."""
        sent = 0
        while select.select([], [self.socket], [], 0.3)[1]:
            sent += self.socket.send(bytes(1 << 16))
            assert sent < 64 << 20, "there is no back-pressure"
        return sent


class Visitor(Wire):
    def __init__(self, connection, host):
        super().__init__(connection)
        self.host = host

    def ask(self, *fields, line="GET / HTTP/1.1", body=b""):
        self.send(head(line, f"Host: {self.host}", *fields) + body)
        return self

    def post(self, *fields, body=b""):
        return self.ask(*fields, line="POST / HTTP/1.1", body=body)


class Origin:
    """Holds a port, and refuses connections to it until `listen`."""

    def __init__(self, address=LOOPBACK, port=0):
        self.socket = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET)
        self.socket.bind((address, port))
        self.socket.settimeout(PATIENCE_SECONDS)
        self.port = self.socket.getsockname()[1]
        self.record = scopes.origin(address, self.port)
        self.links = []

    def close(self):
        for link in self.links:
            link.close()
        self.socket.close()

    def listen(self):
        self.socket.listen(128)
        return self

    def ignore_connections(self):
        """The kernel drops attempts once the backlog is full."""
        self.socket.listen(0)
        self.links.append(Wire(socket.create_connection(self.socket.getsockname()[:2])))
        return self

    def accept(self):
        self.links.append(Wire(self.socket.accept()[0]))
        return self.links[-1]

    def take_request(self):
        """Accept a connection and read a head from it."""
        link = self.accept()
        link.read_head()
        return link

    def has_caller(self):
        return bool(select.select([self.socket], [], [], 0)[0])


def first_called(origins):
    ready = select.select([origin.socket for origin in origins], [], [], PATIENCE_SECONDS)[0]
    return next(origin for origin in origins if origin.socket in ready)


def complete(visitor, link):
    """Answer the request that is on its way, see that the answer arrives, and return the request."""
    request = link.read_message()
    link.respond()
    response = visitor.read_message()
    assert (response.status, response.body) == (200, b"origin")
    return request
