"""A control plane with production's settings and the manual's commands, three edges, and one tenant's website."""

import json
import secrets
import shutil
import ssl
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress

import httpx
import psycopg

from selvedge_deploy.postgres import Postgres
from selvedge_deploy.processes import Child, stop_together
from selvedge_deploy.redis import Redis
from selvedge_deploy.sockets import make_socket_folder
from tests.faults.disks import Disk
from tests.faults.edges import CONTROL_PORT, Edge
from tests.faults.network import INTERNET, ORIGIN, Network
from tests.support.stack import outside_environment
from tests.support.waiting import PATIENCE_SECONDS, wait_for
from tests.support.web import serving

ZONES = ("site.test", "ledger-1.test", "ledger-2.test")
HOST = f"www.{ZONES[0]}"


def _worker(name, queues, *options, app="selvedge_workers"):
    return ["celery", "--quiet", "-A", app, "worker", "-Q", queues, "-n", name, "--without-mingle", *options]


def _programs(folder):
    pushing = {"app": "selvedge_workers.push.app"}
    return {
        "api": ["uvicorn", "selvedge.asgi:application", "--no-access-log", "--timeout-graceful-shutdown=1"],
        "worker": _worker("worker", "publish,slow,mail,lookups,certificates", "--pool=threads", "-c", "6"),
        "push-1": _worker("push-1", "push", "--pool=solo", **pushing),
        "push-2": _worker("push-2", "push", "--pool=solo", **pushing),
        "beat": ["celery", "--quiet", "-A", "selvedge_workers", "beat", "--schedule", folder / "beat"],
    }


def page(path):
    return path.encode() * 100


def _answer(request):
    return 200, {"Content-Type": "text/plain"}, page(request.path)


class Site:
    """Logs are left in `folder`. Start and stop processes from the thread that made it."""

    def __init__(self, folder):
        self.folder = folder
        self.processes = {}
        self._namespaces = {}

    @contextmanager
    def running(self):
        with ExitStack() as self._teardown:
            self.network = self._closing(Network(edges=3))
            self.edges = [Edge(f"edge-{n}", host, self.folder) for n, host in enumerate(self.network.hosts, 1)]
            self._start_databases()
            self._provision()
            self._start_programs()
            self._open_website()
            yield self

    def _closing(self, thing):
        self._teardown.callback(thing.close)
        return thing

    def _start_databases(self):
        sockets = make_socket_folder()
        self._teardown.callback(shutil.rmtree, sockets)
        self.database_disk = self._closing(Disk(512))
        postgres = Postgres(self.database_disk.path / "postgres", sockets, self.folder / "postgres.log")
        redis = Redis(sockets, self.folder / "redis.log")
        for server in (postgres, redis):
            self._teardown.callback(server.stop)
            with self.network.control.entered():
                process = server.start()
            self.processes[process.name] = process
        self.environment = outside_environment() | {
            "DJANGO_SETTINGS_MODULE": "selvedge.settings",
            "SELVEDGE_DATABASE_URL": postgres.url,
            "SELVEDGE_REDIS_URL": redis.url,
            "SELVEDGE_SECRET_KEY": secrets.token_hex(32),
            "SELVEDGE_URL": "http://localhost:8000",
            "SELVEDGE_PLATFORM_ZONE": "platform.test",
            "SELVEDGE_ACME_DIRECTORY": "local",
            "SELVEDGE_RESOLVER": "127.0.0.1:9",
        }

    def _provision(self):
        edges = {e.name: (f"{e.host.control_address}:{CONTROL_PORT}", e.host.public_address) for e in self.edges}
        order = {"folder": str(self.folder), "origins": INTERNET, "zones": ZONES, "edges": edges}
        command = [sys.executable, "-m", "tests.faults.provision"]
        with self.network.control.entered():
            done = subprocess.check_output(command, input=json.dumps(order).encode(), env=self.environment)
        tenant = json.loads(done)
        self.account, self.zones = tenant["account"], tenant["zones"]
        self.tls = ssl.create_default_context(cadata=tenant["ca"])
        self._client = self._closing(
            httpx.Client(
                base_url="http://127.0.0.1:8000/client/v4",
                headers={"Authorization": f"Bearer {tenant['token']}"},
                limits=httpx.Limits(keepalive_expiry=2),
                timeout=PATIENCE_SECONDS,
                trust_env=False,
            )
        )

    def _start_programs(self):
        programs = [
            Child(name, [sys.executable, "-m", *command], self.folder / f"{name}.log", self.environment)
            for name, command in _programs(self.folder).items()
        ]
        for edge in self.edges:
            self._closing(edge.disk)
            self._namespaces[edge.name] = edge.host.namespace
            programs.append(edge.process)
        self._teardown.callback(lambda: stop_together(self.processes[program.name] for program in programs))
        for program in programs:
            self.processes[program.name] = program
            self.start(program.name)

    def _open_website(self):
        with self.network.internet.entered():
            port = self._teardown.enter_context(serving(_answer, address=ORIGIN))
        zone = f"/zones/{self.zones[ZONES[0]]}"
        wait_for(lambda: self.call("GET", zone), "the API", seconds=2 * PATIENCE_SECONDS, pause=0.2)
        record = {"name": HOST, "type": "A", "content": ORIGIN, "proxied": True, "settings": {"origin_port": port}}
        assert self.call("POST", f"{zone}/dns_records", record)
        assert self.call("PATCH", f"{zone}/settings/ssl", {"value": "flexible"})

    def start(self, name):
        with self._namespaces.get(name, self.network.control).entered():
            self.processes[name].start()

    def revive(self):
        """As systemd would. PostgreSQL ends by itself on a full disk, and will not start beside its own remains."""
        if not self.processes["postgres"].is_running:
            self.processes["postgres"].reap()
            self.start("postgres")

    def call(self, method, path, body=None, *, wait=0):
        """The response to a call that succeeded. None if the control plane was in no state to say."""
        with self.network.control.entered(), suppress(httpx.TransportError):
            response = self._client.request(method, path, json=body, headers={"Prefer": f"wait={wait}"} if wait else {})
            assert not response.is_client_error, f"{method} {path}: {response.text}"
            if response.is_success:
                return response
        return None

    def sql(self, statement):
        with psycopg.connect(self.environment["SELVEDGE_DATABASE_URL"], autocommit=True) as connection:
            return connection.execute(statement).fetchall()
