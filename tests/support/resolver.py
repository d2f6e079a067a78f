"""A DNS server on loopback that stands in for a recursive resolver and says what a test tells it to."""

import errno
import socketserver
import threading

import dns.exception
import dns.message
import dns.name
import dns.rcode
import dns.rdatatype
import dns.rrset

LONGEST_CHAIN = 16


class Resolver:
    """Answers over UDP and TCP from the records given to `set`, following CNAMEs. Other names do not exist.

    with Resolver() as resolver:
        resolver.set("origin.example.net", "A", "127.0.0.1", ttl=1)
        start_something("--resolver", resolver.address)

    `script`, if set, sees each query first and returns a dns.message.Message, or None to leave it to the records.
    """

    def __init__(self):
        self.queries = []  # (name without the final dot, type), oldest first
        self.script = None
        self._records = {}
        self._faults = {}
        self._lock = threading.Lock()
        self._servers = _listen()
        self.host, self.port = self._servers[0].server_address
        self.address = f"{self.host}:{self.port}"

    def __enter__(self):
        for server in self._servers:
            server.resolver = self
            threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        return self

    def __exit__(self, *_):
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def set(self, name, rtype, *values, ttl=60):
        """Replace a record set, or remove it if there are no values. Ends any fault of that name."""
        owner, rdtype = dns.name.from_text(name), dns.rdatatype.from_text(rtype)
        with self._lock:
            self._faults.pop(owner, None)
            self._records.pop((owner, rdtype), None)
            if values:
                rrset = dns.rrset.from_text_list(
                    owner, ttl, "IN", rdtype, values, origin=dns.name.root, relativize=False
                )
                self._records[owner, rdtype] = rrset

    def fail(self, name, rcode="SERVFAIL"):
        self._faults[dns.name.from_text(name)] = dns.rcode.from_text(rcode)

    def ignore(self, name):
        """Leave queries for this name unanswered."""
        self._faults[dns.name.from_text(name)] = None

    def reply(self, wire, *, over_udp):
        try:
            query = dns.message.from_wire(wire)
            (question,) = query.question
        except (dns.exception.DNSException, ValueError):
            return None
        self.queries.append((question.name.to_text(omit_final_dot=True).lower(), question.rdtype.name))
        response = (self.script and self.script(query)) or self._look_up(query, question.name, question.rdtype)
        limit = max(query.payload, 512) if over_udp else 65535
        return response and response.to_wire(max_size=limit, prefer_truncation=True)

    def _look_up(self, query, name, rdtype):
        response = dns.message.make_response(query, recursion_available=True)
        with self._lock:
            for _ in range(LONGEST_CHAIN):
                if name in self._faults:
                    if self._faults[name] is None:
                        return None
                    response.set_rcode(self._faults[name])
                    return response
                rrset = self._records.get((name, rdtype)) or self._records.get((name, dns.rdatatype.CNAME))
                if not rrset:
                    if not any(owner.is_subdomain(name) for owner, _ in self._records):
                        response.set_rcode(dns.rcode.NXDOMAIN)
                    return response
                response.answer.append(rrset)
                if rrset.rdtype == rdtype:
                    return response
                name = rrset[0].target
        response.answer.clear()
        response.set_rcode(dns.rcode.SERVFAIL)
        return response


class _Datagram(socketserver.BaseRequestHandler):
    def handle(self):
        wire, server_socket = self.request
        if reply := self.server.resolver.reply(wire, over_udp=True):
            server_socket.sendto(reply, self.client_address)


class _Stream(socketserver.StreamRequestHandler):
    def handle(self):
        while length := int.from_bytes(self.rfile.read(2)):
            if reply := self.server.resolver.reply(self.rfile.read(length), over_udp=False):
                self.wfile.write(len(reply).to_bytes(2) + reply)


def _listen():
    """A UDP and a TCP server on the same free port."""
    while True:
        tcp = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Stream)
        try:
            udp = socketserver.ThreadingUDPServer(tcp.server_address, _Datagram)
        except OSError as error:
            tcp.server_close()
            if error.errno != errno.EADDRINUSE:
                raise
        else:
            udp.daemon_threads = tcp.daemon_threads = True
            return udp, tcp
