"""A visitor that speaks HTTP/2, step by step. It checks what it receives, and sends whatever a test likes."""

import socket
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

import h2.config
import h2.connection
import h2.errors
import h2.events
import h2.exceptions
from h2.settings import SettingCodes

from tests.edge.http_peers import Message
from tests.support.waiting import PATIENCE_SECONDS

AS_GIVEN = h2.config.H2Configuration(
    header_encoding="latin-1", validate_outbound_headers=False, normalize_outbound_headers=False
)


@dataclass
class Stream:
    heads: list = field(default_factory=list)
    body: bytearray = field(default_factory=bytearray)
    has_ended: bool = False
    reset_code: int | None = None


class Http2Visitor:
    def __init__(self, connection, host, window=None):
        connection.settimeout(PATIENCE_SECONDS)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.socket, self.host = connection, host
        self.streams = defaultdict(Stream)
        self.unread = set()  # Streams whose window it does not open again.
        self.goaway = None
        self.pings_answered = 0
        self.h2 = h2.connection.H2Connection(AS_GIVEN)
        self.h2.initiate_connection()
        if window is not None:
            self.h2.update_settings({SettingCodes.INITIAL_WINDOW_SIZE: window})
        self.flush()

    def close(self):
        self.socket.close()

    def flush(self):
        if data := self.h2.data_to_send():
            self.socket.sendall(data)

    def head(self, *fields, **pseudo):
        """A pseudo-field that is None is left out."""
        pseudo = {"method": "GET", "scheme": "https", "authority": self.host, "path": "/"} | pseudo
        listed = [(f":{name}", value) for name, value in pseudo.items() if value is not None]
        return listed + [(name.lower(), value) for name, value in fields]

    def ask(self, *fields, ends=True, **pseudo):
        """Returns the stream's id."""
        stream = self.h2.get_next_available_stream_id()
        self.h2.send_headers(stream, self.head(*fields, **pseudo), end_stream=ends)
        self.flush()
        return stream

    def post(self, *fields, **pseudo):
        return self.ask(*fields, method="POST", ends=False, **pseudo)

    def upload(self, stream, data, *, ends=True):
        while data:
            self.wait_until(lambda: self._room(stream))
            room = self._room(stream)
            self.h2.send_data(stream, data[:room], end_stream=ends and len(data) <= room)
            data = data[room:]
            self.flush()

    def fill_window(self, stream):
        """Send zeros for as long as the edge takes any, and return how many it did."""
        sent = 0
        while room := self._room(stream) or (self.synchronize() and self._room(stream)):
            self.upload(stream, bytes(room), ends=False)
            sent += room
            assert sent < 64 << 20, "there is no back-pressure"
        return sent

    def cancel(self, stream):
        self.h2.reset_stream(stream, h2.errors.ErrorCodes.CANCEL)
        self.flush()

    def synchronize(self):
        """Wait until the edge has read all that was sent, and acted on it."""
        for _ in range(2):
            self.h2.ping(bytes(8))
            self.flush()
            self.wait_until(lambda answered=self.pings_answered: self.pings_answered > answered)
        return True

    def wait_until(self, condition):
        while not condition():
            data = self.socket.recv(1 << 16)
            assert data, f"the edge closed the connection, after {self.goaway}"
            for event in self.h2.receive_data(data):
                self._note(event)
            if not self.goaway:
                self.flush()

    def read_head(self, stream):
        """The next one, interim or final."""
        self.wait_until(lambda: self.streams[stream].heads or self.streams[stream].reset_code is not None)
        assert self.streams[stream].heads, f"the stream was reset: {self.streams[stream].reset_code!r}"
        return self.streams[stream].heads.pop(0)

    def read_response(self, stream):
        response, state = self.read_head(stream), self.streams[stream]
        self.wait_until(lambda: state.has_ended or state.reset_code is not None)
        assert state.has_ended, f"the stream was reset: {state.reset_code!r}"
        response.body = bytes(state.body)
        return response

    def status(self, *fields, **request):
        return self.read_response(self.ask(*fields, **request)).status

    def read_reset(self, stream):
        self.wait_until(lambda: self.streams[stream].reset_code is not None)
        return self.streams[stream].reset_code

    def read_goaway(self):
        """Also sees that the connection is then closed."""
        self.wait_until(lambda: self.goaway)
        with suppress(ConnectionResetError):
            while self.socket.recv(1 << 16):
                pass
        return self.goaway

    def _room(self, stream):
        return min(self.h2.local_flow_control_window(stream), self.h2.max_outbound_frame_size)

    def _note(self, event):
        match event:
            case h2.events.ResponseReceived() | h2.events.InformationalResponseReceived():
                (_, status), *fields = event.headers
                self.streams[event.stream_id].heads.append(Message(f"HTTP/2 {status}", fields))
            case h2.events.DataReceived():
                self.streams[event.stream_id].body += event.data
                self._make_room(event.stream_id, event.flow_controlled_length)
            case h2.events.StreamEnded():
                self.streams[event.stream_id].has_ended = True
            case h2.events.StreamReset():
                self.streams[event.stream_id].reset_code = event.error_code
            case h2.events.PingAckReceived():
                self.pings_answered += 1
            case h2.events.ConnectionTerminated():
                self.goaway = event

    def _make_room(self, stream, count):
        with suppress(h2.exceptions.ProtocolError, KeyError):  # The same read may have closed either.
            if count:
                self.h2.increment_flow_control_window(count)
            if count and stream not in self.unread:
                self.h2.increment_flow_control_window(count, stream)


def complete(visitor, stream, link):
    """Answer the request that is on its way, see that the answer arrives, and return the request."""
    request = link.read_message()
    link.respond()
    response = visitor.read_response(stream)
    assert (response.status, response.body) == (200, b"origin")
    return request
