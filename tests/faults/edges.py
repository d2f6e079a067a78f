"""An edge on a machine of its own, with a disk of its own."""

import http.client
import shutil
import signal
import subprocess
from contextlib import contextmanager

import dns.exception
import dns.message
import dns.query
import dns.rcode

from selvedge_deploy.processes import Child
from selvedge_deploy.programs import edge_binary
from tests.faults.disks import Disk

CONTROL_PORT = 7443
REPLY_SECONDS = 10
FAILURES = (OSError, EOFError, http.client.HTTPException, dns.exception.DNSException)


class Edge:
    def __init__(self, name, host, folder):
        self.name, self.host, self.disk = name, host, Disk(96)
        self.store = self.disk.path / "store"
        self._copy = folder / f"{name}.mdb"
        command = [edge_binary(), "--name", name, "--store", self.store, "--cores", "1", "--resolver", "127.0.0.1:9"]
        command += ["--dns", "0.0.0.0:53", "--http", "0.0.0.0:80", "--https", "0.0.0.0:443"]
        command += ["--control", f"{host.control_address}:{CONTROL_PORT}", "--cache-memory", "4", "--cache-disk", "16"]
        command += ["--ca", folder / "ca.pem", "--cert", folder / f"{name}.pem", "--key", folder / f"{name}.key"]
        self.process = Child(name, command, folder / f"{name}.log", {}, orphan_signal=signal.SIGTERM)
        # Raised when harm begins and when it ends, so it is odd meanwhile.
        self.harms = 0

    @contextmanager
    def harmed(self):
        self.harms += 1
        yield
        self.harms += 1

    def was_spared_since(self, harms):
        return self.harms == harms and harms % 2 == 0

    def ask(self, name, rtype, seconds=REPLY_SECONDS, *, tcp=False):
        """The answer's records as text. Asks once, from the namespace that the caller is in."""
        send = dns.query.tcp if tcp else dns.query.udp
        reply = send(dns.message.make_query(name, rtype, use_edns=0), self.host.public_address, seconds)
        if reply.rcode() not in (dns.rcode.NOERROR, dns.rcode.NXDOMAIN):
            raise dns.exception.DNSException(f"{name} {rtype}: {dns.rcode.to_text(reply.rcode())}")
        return {str(rdata).strip('"') for rrset in reply.answer for rdata in rrset}

    def connect(self, host, tls, seconds):
        connection = http.client.HTTPConnection(self.host.public_address, 443 if tls else 80, timeout=seconds)
        connection.connect()
        connection.auto_open = False  # A connection that the edge has dropped must show.
        if tls:
            connection.sock = tls.wrap_socket(connection.sock, server_hostname=host)
        return connection

    def table(self, name):
        """The store's rows, as LMDB's own tool reads them. None if the copy caught a commit half done."""
        shutil.copyfile(self.store / "data.mdb", self._copy)
        dump = subprocess.run(["mdb_dump", "-n", "-s", name, self._copy], capture_output=True, text=True, check=False)
        if dump.returncode:
            return None
        fields = [bytes.fromhex(line) for line in dump.stdout.splitlines() if line.startswith(" ")]
        return dict(zip(fields[::2], fields[1::2], strict=True))
