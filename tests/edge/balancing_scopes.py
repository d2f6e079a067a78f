"""Pools and balancers as the workers would send them, and origins that answer by themselves."""

import ipaddress
import socket
import threading
from contextlib import suppress

from selvedge.contract import balancing_pb2 as lb
from selvedge.contract import edge_pb2 as pb
from tests.edge import scopes
from tests.edge.harness import LOOPBACK
from tests.edge.http_peers import Origin, Wire
from tests.support.waiting import PATIENCE_SECONDS, wait_for


def identity(name):
    return name.encode().ljust(16)


def member(name, port, target=LOOPBACK, **fields):
    try:
        fields["address"] = ipaddress.ip_address(target).packed
    except ValueError:
        fields["hostname"] = target
    return lb.PoolOrigin(**{"id": name.encode(), "port": port, "tls_port": port, "weight": 1000} | fields)


def monitor(**fields):
    usual = {"interval_ms": 100, "timeout_ms": PATIENCE_SECONDS * 1000, "path": "/health"}
    return lb.Monitor(**usual | {"expected_statuses": [lb.StatusRange(first=200, last=299)]} | fields)


def pool(name, *members, **fields):
    return {bytes([pb.POOL]) + identity(name): lb.Pool(origins=members, **fields).SerializeToString()}


def choices(*names, **weights):
    return [lb.PoolChoice(id=identity(name), weight=weights.get(name, 1000)) for name in names]


def balancer(host, *pools, fallback=None, **fields):
    """With its name's entry. The last pool is the fallback, unless one is given."""
    usual = {"id": identity(host[:16]), "ttl": 30, "pools": choices(*pools)}
    message = lb.Balancer(**usual | {"fallback_pool": identity(fallback or pools[-1])} | fields)
    addresses = pb.Name.UNRESOLVED if message.is_dns_only else pb.Name.EDGES
    entry = {bytes([pb.BALANCER]) + scopes.wire(host): message.SerializeToString()}
    return entry | scopes.name_entry(host, addresses=addresses)


class Pools:
    """An organization's, on one edge."""

    def __init__(self, edge, organization_id=scopes.ORGANIZATION_ID):
        self.edge, self.scope = edge, scopes.organization(organization_id=organization_id)

    def set(self, name, *members, **fields):
        self.scope.delta(pool(name, *members, **fields))
        self.edge.push(self.scope)

    def report(self):
        with self.edge.connect() as worker:
            return worker.call(survey=lb.Survey(organization_ids=[self.scope.id])).health_report

    def health(self):
        """Of each origin, by name."""
        return {origin.id.decode(): origin for each in self.report().pools for origin in each.origins}

    def wait_until(self, **states):
        """Each is the name of a state. Returns the health of that moment."""

        def reached():
            health = self.health()
            return all(lb.OriginHealth.State.Name(health[name].state) == states[name] for name in states) and health

        return wait_for(reached, str(states))


class Responder(Origin):
    """Answers each request with its name, on a connection of its own. A `status` of None hangs up instead."""

    def __init__(self, name, address=LOOPBACK, port=0):
        super().__init__(address, port)
        self.name, self.address, self.status, self.requests = name, address, 200, []
        self._thread = threading.Thread(target=self._serve)
        self.listen()
        self._thread.start()

    def member(self, **fields):
        return member(self.name, self.port, self.address, **fields)

    def close(self):
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)
        self._thread.join()
        super().close()

    def _serve(self):
        with suppress(OSError):
            while True:
                link = Wire(self.socket.accept()[0])
                with suppress(OSError, AssertionError):  # A TCP monitor sends nothing.
                    self.requests.append(link.read_message())
                    if self.status:
                        link.respond(self.name.encode(), "Connection: close", line=f"HTTP/1.1 {self.status} Status")
                link.close()
