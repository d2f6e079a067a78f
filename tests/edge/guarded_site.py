"""An organization and a zone whose firewalls a test sets, on a running edge."""

import itertools
import os
import socket
import ssl
import threading
from collections import defaultdict
from contextlib import closing, suppress

from selvedge.contract import events_pb2
from tests.edge import scopes
from tests.edge.firewall_scopes import firewall
from tests.edge.harness import LOOPBACK
from tests.edge.http2_peers import Http2Visitor
from tests.edge.http_peers import Origin, Visitor, Wire
from tests.edge.tls_scopes import Ca, certified, send_keyring

TRUSTED_RANGE, TRUSTED_PROXY = "127.9.0.0/24", "127.9.0.1"


class AnsweringOrigin(Origin):
    """Remembers each request, and answers with the status in its X-Status and the field in its X-Field."""

    def __init__(self):
        super().__init__()
        self.requests = []
        self.listen().socket.settimeout(None)
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    @property
    def targets(self):
        return [request.line.split()[1] for request in self.requests]

    def close(self):
        self.socket.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        super().close()

    def _serve(self):
        with suppress(OSError):
            while True:
                with closing(Wire(self.socket.accept()[0])) as link:
                    self.requests.append(request := link.read_message())
                    line = f"HTTP/1.1 {request['X-Status'] or 200} Answered"
                    link.respond(b"origin", "Connection: close", *request.values("X-Field"), line=line)


class Platform:
    def __init__(self, edge):
        self.edge, self.ca = edge, Ca()
        self.scope = scopes.platform(allowed=["127.0.0.0/8"])
        self.numbers = itertools.count()
        self._collected = events_pb2.Collected()
        self._events = defaultdict(list)
        self._worker = edge.connect()
        send_keyring(edge)
        self.push(self.scope)

    def close(self):
        self._worker.__exit__()

    def push(self, *updates):
        assert [result.reason for result in self._worker.offer(*updates) if result.outcome != result.APPLIED] == []

    def change(self, entries):
        self.push(self.scope.delta(entries))

    def events(self, response):
        while True:
            after = events_pb2.Collect(run=self._collected.run, positions=self._collected.positions)
            self._collected = self._worker.call(collect=after).collected
            for records in self._collected.records:
                for event in events_pb2.Records.FromString(records).events:
                    self._events[event.visit.ray.decode()].append(event)
            if not self._collected.has_more:
                return self._events[response["CF-Ray"]]


class Site:
    def __init__(self, platform, cleanup, protocol, organization=None):
        self.platform, self.edge, self.protocol, self._cleanup = platform, platform.edge, protocol, cleanup
        self.host = f"www.site{next(platform.numbers)}.test"
        self.origin = self.keep(AnsweringOrigin())
        self.organization = organization or scopes.organization(organization_id=os.urandom(16))
        self.zone = scopes.zone(self.host.removeprefix("www."), organization_id=self.organization.id)
        self.zone.entries |= scopes.proxied(self.host, self.origin.record)
        self.zone.entries |= certified(self.zone.id, platform.ca.issue(self.host))
        self._http2_visitors = {}
        platform.push(self.organization, self.zone)

    def keep(self, peer):
        return self._cleanup.enter_context(closing(peer))

    def neighbour(self, *, is_sibling=False):
        return Site(self.platform, self._cleanup, self.protocol, self.organization if is_sibling else None)

    def change(self, entries):
        self.platform.push(self.zone.delta(entries))

    def change_organization(self, entries):
        self.platform.push(self.organization.delta(entries))

    def set(self, *rules, **more):
        self.change(firewall(*rules, **more))

    def use_manual_origin(self):
        """One that the test drives step by step."""
        self.origin = self.keep(Origin().listen())
        self.change(scopes.proxied(self.host, self.origin.record))
        return self.origin

    def dial(self, address, source=LOOPBACK):
        return self.keep(socket.create_connection(address, source_address=(source, 0)))

    def visit(self, source=LOOPBACK):
        return self.keep(Visitor(self.dial(self.edge.http, source), self.host))

    def client(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(cadata=self.platform.ca.pem)
        context.set_alpn_protocols(["h2"])
        return context

    def visit_over_http2(self, source=LOOPBACK, client=None):
        connection = (client or self.client()).wrap_socket(
            self.dial(self.edge.https, source), server_hostname=self.host
        )
        return self.keep(Http2Visitor(connection, self.host))

    def fetch(self, target="/", *fields, method=None, body=b"", source=LOOPBACK, host=None):
        """Over HTTP/1.1 on a new connection, which either core may get."""
        method = method or ("POST" if body else "GET")
        fields = (*fields, f"Content-Length: {len(body)}") if body else fields
        if self.protocol == "h1":
            with closing(self.visit(source)) as visitor:
                visitor.host = host or self.host
                visitor.ask(*fields, line=f"{method} {target} HTTP/1.1", body=body)
                return visitor.read_head() if method == "HEAD" else visitor.read_message()
        if source not in self._http2_visitors:
            self._http2_visitors[source] = self.visit_over_http2(source)
        visitor = self._http2_visitors[source]
        pairs = [field.split(": ", 1) for field in fields]
        stream = visitor.ask(*pairs, ends=not body, method=method, path=target, authority=host or self.host)
        visitor.upload(stream, body)
        return visitor.read_response(stream)

    def status(self, *request, **options):
        return self.fetch(*request, **options).status

    def went(self, *request, **options):
        response = self.fetch(*request, **options)
        return response.status, response["Location"]

    def statuses(self, *targets):
        return [self.status(target) for target in targets]

    def verdicts(self, response):
        return [event.verdict for event in self.platform.events(response)]

    def rules_hit(self, *request, **options):
        return [verdict.rule_id for verdict in self.verdicts(self.fetch(*request, **options))]
