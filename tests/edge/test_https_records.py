"""TLS in shapes that the usual clients cannot be made to send."""

import socket
import ssl
from contextlib import suppress

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDFExpand

from tests.edge.http_peers import HOST, head
from tests.edge.secure_proxy import TLS_1_3

pytest_plugins = ["tests.edge.http_fixtures"]

HANDSHAKE, DATA = b"\x16", b"\x17"
KEY_UPDATE = b"\x18\x00\x00\x01\x00"
MAX_RECORD = 1 << 14
REQUEST = head("GET / HTTP/1.1", "Host: nowhere.site.test")


def record_header(kind, length):
    return kind + b"\x03\x03" + length.to_bytes(2)


class RecordWriter:
    """Takes over the sending side of a new connection (RFC 8446, 5.2 and 7)."""

    def __init__(self, secure, folder):
        client = secure.client(TLS_1_3)
        client.keylog_filename = log = folder / "secrets"
        self.visitor = secure.visit(client=client)
        line = next(line for line in log.read_text().splitlines() if line.startswith("CLIENT_TRAFFIC_SECRET_0"))
        self._secret, self._count = bytes.fromhex(line.split()[-1]), 0

    def _derive(self, label, length):
        label = b"tls13 " + label
        return HKDFExpand(SHA256(), length, length.to_bytes(2) + bytes([len(label)]) + label + b"\0").derive(
            self._secret
        )

    def seal(self, content, kind=DATA, padding=0):
        plain = content + kind + bytes(padding)
        header = record_header(DATA, len(plain) + 16)
        nonce = (int.from_bytes(self._derive(b"iv", 12)) ^ self._count).to_bytes(12)
        self._count += 1
        return header + AESGCM(self._derive(b"key", 16)).encrypt(nonce, plain, header)

    def update_key(self):
        record = self.seal(KEY_UPDATE, HANDSHAKE)
        self._secret, self._count = self._derive(b"traffic upd", 32), 0
        return record

    def send(self, records):
        socket.socket.sendall(self.visitor.socket, b"".join(records))


def test_keys_may_be_updated_but_not_in_a_flood(secure, tmp_path):
    writer = RecordWriter(secure, tmp_path)
    for _ in range(40):
        writer.send([writer.update_key(), writer.seal(REQUEST)])
        assert writer.visitor.read_message().status == 404
    writer.send(
        [
            record
            for byte in REQUEST
            for record in (*(writer.update_key() for _ in range(5)), writer.seal(bytes([byte])))
        ]
    )
    with pytest.raises((ssl.SSLError, ConnectionResetError)):
        writer.visitor.read(1)


def test_a_request_in_records_that_are_nearly_all_padding_is_answered(secure, tmp_path):
    writer = RecordWriter(secure, tmp_path)
    writer.send([writer.seal(bytes([byte]), padding=MAX_RECORD - 1) for byte in REQUEST])
    assert writer.visitor.read_message().status == 404


def test_a_large_hello_may_come_in_many_records(secure):
    client = secure.client(protocols=[*(f"unheard-of-{number}".ljust(200, "x") for number in range(20)), "h2"])
    incoming, outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
    tls = client.wrap_bio(incoming, outgoing, server_hostname=HOST)
    with pytest.raises(ssl.SSLWantReadError):
        tls.do_handshake()
    hello, connection = outgoing.read()[5:], secure.dial()
    for start in range(0, len(hello), 100):
        piece = hello[start : start + 100]
        connection.sendall(record_header(HANDSHAKE, len(piece)) + piece)
    while not tls.version():
        assert incoming.write(connection.recv(1 << 16)), "the edge closed the connection"
        with suppress(ssl.SSLWantReadError):
            tls.do_handshake()
    assert tls.selected_alpn_protocol() == "h2"
