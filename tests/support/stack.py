"""A real `selvedge up`, seen from outside as its users see it, with the means to break its parts."""

import http.client
import json
import os
import random
import secrets
import signal
import socket
import ssl
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import dns.exception
import dns.message
import dns.query
import dns.rdatatype
import httpx
import psycopg
from cryptography import x509

from selvedge_deploy.errors import StackError
from selvedge_deploy.mailbox import Mailbox
from selvedge_deploy.ports import MOST_EDGES, Ports
from selvedge_deploy.processes import Child
from tests.support.waiting import PATIENCE_SECONDS, wait_for

SELVEDGE = Path(sys.executable).with_name("selvedge")
CONTROL_PLANE = ("api", "publish", "slow", "mail", "certificates", "push", "beat")


def free_port_base():
    """Below the kernel's own range, so that no outgoing connection takes a port from an edge that is restarting."""
    while True:
        base = random.SystemRandom().randrange(10_000, 32_000)
        with suppress(StackError):
            Ports.plan(base, MOST_EDGES, demo=True).refuse_busy()
            return base


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def name_of(pid):
    try:
        return Path(f"/proc/{pid}/comm").read_text().strip()
    except (FileNotFoundError, ProcessLookupError):
        return None


def descendants(pid):
    found = []
    for task in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(FileNotFoundError, ProcessLookupError):
            for child in map(int, task.read_text().split()):
                found += [child, *descendants(child)]
    return found


class Edge:
    def __init__(self, entry, ca):
        self.name, self.ca = entry["name"], ca
        self.dns_port, self.http_port, self.https_port = (
            int(entry[key].rpartition(":")[2]) for key in ("dns", "http", "https")
        )

    def ask(self, name, rtype="A", address="127.0.0.1"):
        query = dns.message.make_query(name, rtype, use_edns=0)
        return dns.query.udp_with_fallback(query, address, timeout=10, port=self.dns_port)[0]

    def values(self, name, rtype="A"):
        """The answer's records of that type as text, or None if the edge does not answer."""
        try:
            answer = self.ask(name, rtype).answer
        except (OSError, EOFError, dns.exception.Timeout):
            return None
        return {str(rdata) for rrset in answer if rrset.rdtype == dns.rdatatype.from_text(rtype) for rdata in rrset}

    def fetch(self, host, path="/", address="127.0.0.1"):
        """The status and the body."""
        with closing(http.client.HTTPConnection(address, self.http_port, timeout=PATIENCE_SECONDS)) as connection:
            connection.request("GET", path, headers={"Host": host})
            response = connection.getresponse()
            return response.status, response.read()

    def connect(self, host, context=None, session=None):
        """A TLS connection. By default it trusts the local CA alone."""
        context = context or ssl.create_default_context(cafile=self.ca)
        plain = socket.create_connection(("127.0.0.1", self.https_port), timeout=PATIENCE_SECONDS)
        return context.wrap_socket(plain, server_hostname=host, session=session)

    def certificate(self, host, context=None):
        """The one that it shows, or None if the handshake fails."""
        with suppress(ssl.SSLError, ConnectionError), self.connect(host, context) as connection:
            return x509.load_der_x509_certificate(connection.getpeercert(binary_form=True))

    def fetch_securely(self, host, path="/", context=None):
        """The status and the body."""
        with closing(http.client.HTTPConnection(host)) as connection:
            connection.sock = self.connect(host, context)
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read()


class Stack:
    def __init__(self, data_dir, resolver, settings=None, program=SELVEDGE):
        self.program = program
        self.settings = settings or {}
        self.data_dir = data_dir
        self.resolver = resolver
        self.port_base = free_port_base()
        self.process = self.client = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def command(self, *options):
        place = ["--data-dir", self.data_dir, "--port-base", str(self.port_base)]
        return [self.program, "up", *place, "--resolver", self.resolver.address, *options]

    def launch(self, *options):
        log = self.data_dir.with_suffix(".log")
        log.unlink(missing_ok=True)
        self.process = Child("selvedge up", self.command(*options), log, outside_environment() | self.settings)
        self.process.start()

    def start(self, *options):
        self.launch(*options)
        self.process.wait_until(lambda: "Ctrl-C stops it" in self.output)
        self.edges = [Edge(entry, self.info["ca"]) for entry in self.info["edges"]]
        self.client = httpx.Client(
            base_url=self.info["api"],
            headers={"Authorization": f"Bearer {self.info['token']}"},
            # The server closes an idle connection after five seconds, and a request sent just then would be lost.
            limits=httpx.Limits(max_connections=None, keepalive_expiry=2),
            timeout=3 * PATIENCE_SECONDS,
            trust_env=False,
        )
        self.account = self.api("GET", "/accounts")[0]["id"]
        return self

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        if self.client:
            self.client.close()
        if not (self.process and self.process.pid):
            return None
        self.process.stop_signal = how
        self.process.ask_to_stop()
        wait_for(lambda: not self.process.is_running, "the stack to stop")
        return self.process.reap()

    @property
    def output(self):
        return self.process.log.read_text()

    @property
    def info(self):
        return json.loads((self.data_dir / "stack.json").read_text())

    @property
    def pids(self):
        return self._running()["pids"]

    @property
    def environment(self):
        return self._running()["environment"]

    def _running(self):
        return json.loads((self.data_dir / "processes.json").read_text())

    # The API

    def call(self, method, path, body=None, *, wait=PATIENCE_SECONDS, **options):
        """A request that must succeed. A write waits for the edges unless `wait` is 0."""
        headers = {"Prefer": f"wait={wait}"} if wait else {}
        response = self.client.request(method, path, json=body, headers=headers, **options)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text[:500]}"
        return response

    def api(self, method, path, body=None, **options):
        return self.call(method, path, body, **options).json()["result"]

    def add_zone(self, name=None, **options):
        name = name or f"z{secrets.token_hex(4)}.test"
        return self.api("POST", "/zones", {"name": name, "account": {"id": self.account}}, **options)

    def add_record(self, zone, name, content, rtype="A", *, wait=PATIENCE_SECONDS, **fields):
        """Returns the response, whose headers are the receipt."""
        record = {"name": name, "type": rtype, "content": content, **fields}
        return self.call("POST", f"/zones/{zone['id']}/dns_records", record, wait=wait)

    def change(self, response):
        return self.api("GET", f"/accounts/{self.account}/changes/{response.headers['Selvedge-Change']}")

    def edge_states(self, response):
        return {edge["name"]: edge["state"] for edge in self.change(response)["edges"]}

    def answers(self, name, rtype="A"):
        """What each edge says now."""
        return [edge.values(name, rtype) for edge in self.edges]

    def wait_until_served(self, name, *values, rtype="A"):
        wait_for(lambda: self.answers(name, rtype) == [set(values)] * len(self.edges), f"{name} {rtype} {values}")

    def wait_until_secure(self, host, context=None):
        wait_for(lambda: all(edge.certificate(host, context) for edge in self.edges), f"a certificate for {host}")

    def wait_until_whole(self):
        """Until a change reaches every edge again."""

        def makes_a_change():
            with suppress(httpx.TransportError):
                body = {"name": f"z{secrets.token_hex(4)}.test", "account": {"id": self.account}}
                response = self.client.post("/zones", json=body, headers={"Prefer": "wait=1"})
                if response.is_success:
                    self.call("DELETE", f"/zones/{response.json()['result']['id']}")
                return response.headers.get("Selvedge-Live") == f"{len(self.edges)}/{len(self.edges)}"

        wait_for(makes_a_change, "a change to reach every edge")

    def mail_to(self, recipient, mentioning=""):
        """Waits for a mail whose text holds `mentioning`, and returns the text of the newest."""

        def newest():
            texts = (mail.get_content() for mail in Mailbox(Path(self.info["mail"])).newest_first(recipient))
            return next((text for text in texts if mentioning in text), None)

        return wait_for(newest, f"a mail to {recipient}")

    # The operator's side

    def manage(self, *arguments):
        command = [self.program, "manage", "--data-dir", self.data_dir, *arguments]
        done = subprocess.run(command, env=outside_environment(), capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def sql(self, statement, *values):
        """The rows, or how many there were if they have no columns."""
        with psycopg.connect(self.environment["SELVEDGE_DATABASE_URL"], autocommit=True) as connection:
            cursor = connection.execute(statement, values or None)
            return cursor.fetchall() if cursor.description else cursor.rowcount

    # Faults. The names are those of processes.json: api, publish, slow, push, beat, postgres, redis, edge-1…

    def crash(self, *names):
        """Kill these, and return when the stack has started them again."""
        with self.down(*names):
            pass

    @contextmanager
    def down(self, *names):
        """Kill these and keep them dead, by pausing the process that would restart them."""
        before = self.pids
        victims = [pid for name in names for pid in (before[name], *descendants(before[name]))]
        os.kill(before["stack"], signal.SIGSTOP)
        try:
            _signal_all(victims, signal.SIGKILL)
            wait_for(lambda: not any(map(is_alive, victims)), f"{names} to die")
            yield
        finally:
            os.kill(before["stack"], signal.SIGCONT)
            wait_for(lambda: all(self.pids[name] not in (before[name], None) for name in names), f"{names} to restart")

    @contextmanager
    def frozen(self, name):
        """Its connections stay open, but it says nothing."""
        pid = self.pids[name]
        family = [pid, *descendants(pid)]
        _signal_all(family, signal.SIGSTOP)
        try:
            yield
        finally:
            _signal_all(family, signal.SIGCONT)

    @contextmanager
    def edge_down(self, name):
        with self.down(name):
            yield
        self.wait_until_whole()


def outside_environment():
    """Ours, without the settings of the unit tests."""
    kept = ("SELVEDGE_EDGE_BINARY", "SELVEDGE_DASHBOARD_DIR")
    return {name: value for name, value in os.environ.items() if name in kept or not name.startswith("SELVEDGE_")}


def _signal_all(pids, number):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


def refusal(command):
    """What a command that must fail says."""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode != 0
    assert "Traceback" not in done.stderr
    return done.stderr
