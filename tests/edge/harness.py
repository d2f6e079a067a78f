"""The real edge binary on free loopback ports, with a worker's side of the control connection."""

import random
import socket
import ssl
from contextlib import suppress
from pathlib import Path

import dns.message
import dns.query

from selvedge.contract import edge_pb2 as pb
from selvedge_deploy.pki import Authority
from selvedge_deploy.ports import endpoint, loopback_addresses
from selvedge_deploy.processes import Child
from selvedge_deploy.programs import edge_binary
from tests.edge.scopes import Scope
from tests.support.stack import descendants
from tests.support.waiting import PATIENCE_SECONDS

LOOPBACK = "127.0.0.1"
_ports_given = set()


def free_port():
    """Below the kernel's own range, so that no outgoing connection takes it meanwhile."""
    while True:
        port = random.SystemRandom().randrange(10_000, 32_000)
        with suppress(OSError), socket.socket() as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
            tcp.bind((LOOPBACK, port))
            udp.bind((LOOPBACK, port))
            if port not in _ports_given:
                _ports_given.add(port)
                return port


def accepts(port):
    with socket.socket() as connection:
        return connection.connect_ex((LOOPBACK, port)) == 0


def ask(port, name, kind="A", *, tcp=False, address=LOOPBACK, **options):
    query = dns.message.make_query(name, kind, **options)
    return (dns.query.tcp if tcp else dns.query.udp)(query, address, port=port, timeout=PATIENCE_SECONDS)


class Worker:
    """One control connection."""

    def __init__(self, address, context):
        connection = socket.create_connection(address, PATIENCE_SECONDS)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.socket = context.wrap_socket(connection)
        self._input = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._input.close()
        self.socket.close()

    def send(self, **body):
        self.socket.sendall(framed(**body))

    def receive(self):
        length = self._input.read(4)
        if len(length) < 4:
            raise ConnectionResetError("the edge closed the connection")
        return pb.Reply.FromString(self._input.read(int.from_bytes(length)))

    def call(self, **body):
        self.send(**body)
        return self.receive()

    def offer(self, *updates):
        """Send updates, or scopes whole, and return their results."""
        updates = [update.whole() if isinstance(update, Scope) else update for update in updates]
        return list(self.call(updates=pb.Updates(updates=updates)).results.results)


def framed(**body):
    request = pb.Request(**body).SerializeToString()
    return len(request).to_bytes(4) + request


class Edge:
    """Runs inside `with`. `prefix` is a program that starts it, such as prlimit."""

    def __init__(
        self, folder, *, flags=(), cores=1, resolver=None, binary=None, prefix=(), addresses=None, has_https=True
    ):
        self.folder = Path(folder)
        self.store = self.folder / "store"
        self.authority = Authority(self.folder / "pki")
        self.identity = self.authority.issue_edge("edge-1")
        self.workers_identity = self.authority.issue_workers()
        self.dns, self.http, self.https, self.control = ((LOOPBACK, free_port()) for _ in range(4))

        command = [*prefix, binary or edge_binary(), "--name", "edge-1", "--store", self.store, "--cores", str(cores)]
        for address in addresses or loopback_addresses():
            command += ["--dns", endpoint(address, self.dns[1]), "--http", endpoint(address, self.http[1])]
            command += ["--https", endpoint(address, self.https[1])] if has_https else []
        command += ["--control", endpoint(*self.control), "--resolver", resolver or endpoint(LOOPBACK, free_port())]
        command += ["--ca", self.identity.ca, "--cert", self.identity.certificate, "--key", self.identity.key, *flags]
        self.process = Child("the edge", command, self.folder / "edge.log")

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def pid(self):
        return self.process.pid

    @property
    def log(self):
        return self.process.log.read_text()

    def start(self):
        self.process.start()
        self.process.wait_until(self._answers_workers)

    def stop(self):
        self.process.stop()

    def _answers_workers(self):
        with suppress(OSError), self.connect() as worker:
            return worker.call(ping=pb.Ping()).HasField("ping")
        return False

    def children(self):
        """Their ids by name: control, server-0, …"""
        found = {}
        for pid in descendants(self.pid):
            with suppress(FileNotFoundError, ProcessLookupError):
                found[Path(f"/proc/{pid}/comm").read_text().strip()] = pid
        return found

    def tls(self, identity=None):
        context = ssl.create_default_context(cafile=self.identity.ca)
        context.check_hostname = False
        if identity:
            context.load_cert_chain(identity.certificate, identity.key)
        return context

    def connect(self):
        return Worker(self.control, self.tls(self.workers_identity))

    def offer(self, *updates):
        with self.connect() as worker:
            return worker.offer(*updates)

    def push(self, *updates):
        results = self.offer(*updates)
        assert [result.outcome for result in results] == [pb.Result.APPLIED] * len(updates), results

    def inventory(self):
        with self.connect() as worker:
            return {scope.id: scope for scope in worker.call(hello=pb.Hello()).inventory.scopes}

    def ask(self, name, kind="A", **options):
        return ask(self.dns[1], name, kind, **options)

    def values(self, name, kind="A", **options):
        return [record.to_text() for records in self.ask(name, kind, **options).answer for record in records]
