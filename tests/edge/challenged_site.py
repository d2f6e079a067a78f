"""A zone that challenges every request, on a running edge."""

import os
import select
import socket
import time
from contextlib import closing

from selvedge.contract import edge_pb2 as pb
from selvedge.contract import firewall_pb2
from tests.edge import scopes
from tests.edge.challenges import TOKEN, Blinded, challenge_keys, puzzle_in, stamp
from tests.edge.harness import LOOPBACK
from tests.edge.http_peers import HOST, Visitor
from tests.edge.tls_scopes import send_keyring
from tests.support.waiting import PATIENCE_SECONDS

AGENT = "A browser"


class ChallengedSite:
    def __init__(self, edge, origin, *, host=HOST, zone_id=None):
        self.edge, self.origin, self.host = edge, origin, host
        self.zone = scopes.zone(host.partition(".")[2], entries=scopes.proxied(host, origin.record))
        self.zone.id = zone_id or os.urandom(16)
        send_keyring(edge)
        self.use_keys()
        self.set()

    def use_keys(self, *keys):
        platform = scopes.platform(allowed=["127.0.0.0/8"])
        platform.entries |= challenge_keys(*keys)
        self.edge.push(platform)

    def set(self, **settings):
        chosen = firewall_pb2.FirewallSettings(under_attack_until=2**64 - 1, **settings)
        self.zone.delta({bytes([pb.FIREWALL]): firewall_pb2.Firewall(settings=chosen).SerializeToString()})
        self.edge.push(self.zone)

    def send(self, *fields, path="/", body=None, agent=AGENT, source=LOOPBACK):
        """On a new connection, which any core may get."""
        visitor = Visitor(socket.create_connection(self.edge.http, source_address=(source, 0)), self.host)
        fields = (f"User-Agent: {agent}", *fields, *([] if body is None else [f"Content-Length: {len(body)}"]))
        return visitor.ask(*fields, line=f"{'GET' if body is None else 'POST'} {path} HTTP/1.1", body=body or b"")

    def fetch(self, *fields, **request):
        """The origin answers with the names of the fields that it got."""
        with closing(self.send(*fields, **request)) as visitor:
            if self.origin.socket in select.select([self.origin.socket, visitor.socket], [], [], PATIENCE_SECONDS)[0]:
                link = self.origin.accept()
                link.respond(" ".join(name for name, _ in link.read_message().fields).encode(), "Connection: close")
            return visitor.read_message()

    def status(self, *fields, **request):
        return self.fetch(*fields, **request).status

    def stamp(self, purpose, *, age=0, **more):
        address = socket.inet_aton(LOOPBACK)
        return stamp(purpose, self.zone.id, int(time.time()) - age, address=address, agent=AGENT.encode(), **more)

    def cookie(self, **options):
        """As if a puzzle had been solved, without the work."""
        return f"Cookie: cf_clearance={self.stamp('clearance', **options).hex()}"

    def start_earning(self):
        """Turns Privacy Pass on, and returns a Cookie field that earns tokens."""
        self.set(accepts_privacy_pass=True)
        return self.cookie(issuer=puzzle_in(self.fetch().body)[4:8])

    def blind(self, challenge=None):
        return Blinded(self.fetch()["WWW-Authenticate"], challenge)

    def earn(self, cookie, challenge=None):
        """Returns an Authorization field."""
        blinded = self.blind(challenge)
        response = self.fetch(cookie, path=TOKEN, body=blinded.request)
        assert response.status == 200, response.body
        return f"Authorization: {blinded.finish(response.body)}"


def cookie_from(response):
    return f"Cookie: {response['Set-Cookie'].partition(';')[0]}"
