"""A live HTTPS site at another DNS host, with a visitor who never stops asking for it."""

import http.client
import secrets
import socket
import ssl
import threading
from collections import Counter
from contextlib import closing, contextmanager
from itertools import count

import dns.message
import dns.query

from tests.support.certificates import authority, leaf, server_context
from tests.support.waiting import PATIENCE_SECONDS, wait_for
from tests.support.web import serving

ORIGIN = "127.0.0.9"
PLATFORM = ".selvedge.localhost."
PAUSE_SECONDS = 0.02


class LiveSite:
    """The stack's resolver is its old DNS host. Nothing is cached, so every answer on the way is put to use."""

    def __init__(self, stack, name, ports, trust):
        self.stack, self.old_host, self.name, self.ports = stack, stack.resolver, name, ports
        self.hosts = [name, f"www.{name}"]
        self.is_delegated = False
        self.failures = []
        # By who gave the address, "old host" or "ours", and who then answered, "origin" or "edge".
        self.ways = Counter()
        self._trust = trust
        self.old_host.set(name, "NS", "ns.old-host.test.")
        for host in self.hosts:
            self.old_host.set(host, "A", ORIGIN)

    def add_zone(self, **fields):
        """With its records, and the SSL mode that the probe proposes."""
        self.zone = self.stack.api(
            "POST", "/zones", {"name": self.name, "account": {"id": self.stack.account}, **fields}
        )
        for host in self.hosts:
            self.stack.add_record(self.zone, host, ORIGIN, proxied=True, settings=self.ports)
        self.api("PATCH", "/settings/ssl", {"value": self.api("GET", "/ssl/origin_probe")["mode"]})

    def api(self, method, path="", body=None):
        return self.stack.api(method, f"/zones/{self.zone['id']}{path}", body)

    def add_at_old_host(self, purpose):
        def safe_records():
            records = [record for record in self.api("GET", "/move")["records"] if record["purpose"] == purpose]
            return all(record["is_safe"] for record in records) and records

        for record in wait_for(safe_records, f"the {purpose} records to be safe"):
            self.old_host.set(record["name"], record["type"], record["content"])
            if purpose == "traffic":
                self.old_host.set(record["name"], "A")

    def prove(self):
        self.add_at_old_host("proof")
        self._wait_for_proof("txt")
        wait_for(lambda: all(self.stack.answers(self.hosts[-1])), "the edges to serve the zone")

    def switch_name_servers(self):
        self.is_delegated = True
        self.old_host.set(self.name, "NS", *(f"{server}." for server in self.zone["name_servers"]))

    def _wait_for_proof(self, proof):
        self.api("PUT", "/activation_check")
        wait_for(lambda: self.api("GET")["proof"] == proof, f"proof by {proof}")

    def wait_until_moved(self):
        self._wait_for_proof("delegation")
        wait_for(lambda: not self.api("GET")["awaits_certificate"], "the move to end")

    def wait_for_visits(self, way):
        """Enough for each host on each edge."""
        enough = self.ways[way] + len(self.hosts) * len(self.stack.edges)
        wait_for(lambda: self.failures or self.ways[way] >= enough, f"visits by way of {way}")
        assert not self.failures, self.failures

    def keep_visiting(self, stop):
        edges = self.stack.edges
        for turn in count():
            if stop.wait(PAUSE_SECONDS):
                return
            host, edge = self.hosts[turn % len(self.hosts)], edges[turn // len(self.hosts) % len(edges)]
            try:
                self.ways[self._visit(host, edge)] += 1
            except Exception as error:
                self.failures.append(f"{host}: {error!r}")

    def _visit(self, host, edge):
        source, address = self._look_up(host, edge)
        # Each has its own port in place of 443.
        place = (ORIGIN, self.ports["origin_tls_port"]) if address == ORIGIN else ("127.0.0.1", edge.https_port)
        with closing(http.client.HTTPConnection(host)) as connection:
            plain = socket.create_connection(place, timeout=PATIENCE_SECONDS)
            connection.sock = self._trust.wrap_socket(plain, server_hostname=host)
            connection.request("GET", "/")
            response = connection.getresponse()
            assert (response.status, response.read()) == (200, b"open for business"), response.status
            return source, "edge" if response.getheader("CF-Ray") else "origin"

    def _look_up(self, name, edge):
        if not self.is_delegated:
            query = dns.message.make_query(name, "A")
            found = dns.query.udp(query, self.old_host.host, PATIENCE_SECONDS, self.old_host.port).answer[0][0]
            if not (name := str(found)).endswith(PLATFORM):
                return "old host", name
        return "ours", min(edge.values(name))


@contextmanager
def live_site(stack, roots):
    """Its origin insists on HTTPS. `roots` is the PEM of the CA that signs the edges' certificates."""
    name, ca = f"m{secrets.token_hex(4)}.com", authority("The origin's CA")
    holder, trust = leaf(name, f"www.{name}", issuer=ca), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trust.load_verify_locations(cadata=ca.pem + roots)
    with (
        serving(lambda request: (301, {"Location": f"https://{request.headers['Host']}/"}, b""), None, ORIGIN) as port,
        serving(lambda _: (200, {}, b"open for business"), server_context(holder.pem, holder.key), ORIGIN) as tls_port,
    ):
        site, stop = LiveSite(stack, name, {"origin_port": port, "origin_tls_port": tls_port}, trust), threading.Event()
        visitor = threading.Thread(target=site.keep_visiting, args=[stop])
        visitor.start()
        try:
            site.wait_for_visits(("old host", "origin"))
            yield site
        finally:
            stop.set()
            visitor.join()
    assert not site.failures, site.failures
