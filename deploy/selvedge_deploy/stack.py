"""`selvedge up`: all of Selvedge on one machine, on loopback."""

import os
import shutil
import signal
import socket
import ssl
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from functools import partial

import django
import dns.exception
import dns.message
import dns.query

from selvedge_deploy import banner, demo, programs
from selvedge_deploy.errors import StackError
from selvedge_deploy.folder import DataFolder, State, write_json
from selvedge_deploy.ports import PLATFORM_ZONE, Ports, endpoint, loopback_addresses
from selvedge_deploy.postgres import Postgres
from selvedge_deploy.processes import Child, stop_together
from selvedge_deploy.redis import Redis
from selvedge_deploy.sockets import answers_http, make_socket_folder
from selvedge_deploy.supervisor import Supervisor
from selvedge_deploy.takeovers import Takeovers

TEND_SECONDS = 0.1
CATCH_UP_SECONDS = 20.0
# Meant for other servers, and stronger than our own settings.
FOREIGN_VARIABLES = ("PG", "CELERY_", "SELVEDGE_RESOLVER", "SELVEDGE_FLEET_")


class Interrupted(BaseException):
    """Unwinds whatever the stack was doing, so that what it has started is stopped in order."""


class LocalStack:
    def __init__(self, folder: DataFolder, ports: Ports, edge_options: programs.EdgeOptions) -> None:
        self.folder = folder
        self.ports = ports
        self.edge_options = edge_options
        self.resolver = edge_options.resolver
        self._children: dict[str, Child] = {}
        self._settings: dict[str, str] = {}
        self._teardown = ExitStack()
        self._is_stopping = False
        self._wants_upgrade = False

    def run(self) -> None:
        """Serve until Ctrl-C, SIGTERM or the end of the terminal."""
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if (number, signal.getsignal(number)) != (signal.SIGHUP, signal.SIG_IGN):  # as under nohup
                signal.signal(number, self._interrupt)
        signal.signal(signal.SIGUSR2, self._ask_for_upgrade)
        with self.folder.claimed(), self._teardown:
            try:
                self._serve()
            except Interrupted:
                print("\nStopping…", file=sys.stderr)
            finally:
                self._is_stopping = True
                self.folder.withdraw()

    def _interrupt(self, *_: object) -> None:
        if not self._is_stopping:
            self._is_stopping = True
            raise Interrupted

    def _ask_for_upgrade(self, *_: object) -> None:
        self._wants_upgrade = True

    def _serve(self) -> None:
        self.ports.refuse_busy()
        print(f"Starting Selvedge in {self.folder.path}", flush=True)
        state = self.folder.load_state()
        self._start_services(state)

        # Django reads its settings from the environment when it is first imported.
        django.setup()
        from selvedge.fleet.receipts import everything_is_live
        from selvedge_deploy import identities, provision
        from selvedge_deploy.demo import firewall as demo_firewall
        from selvedge_deploy.demo import visitors as demo_visitors
        from selvedge_deploy.demo import zone as demo_zone
        from selvedge_workers.managed.refreshing import refresh_managed_sets

        provision.prepare(state, self.ports)
        self.folder.save_state(state)
        identities.publish_local_ca(self.folder)
        self._start(
            programs.edge(name, self.folder, self.ports.edges[name], identity, self.edge_options)
            for name, identity in identities.certify_edges(self.folder).items()
        )
        provision.publish_the_platform()
        self._start(programs.control_plane(self.folder, self.ports, os.environ).values())
        refresh_managed_sets()  # while the workers start
        is_demo_new = bool(self.ports.demo_origin) and not state.has_demo_rules
        if is_demo_new:
            demo_firewall.create()
            state.has_demo_rules = True
            self.folder.save_state(state)
        self._wait_until_ready(provision.edges_hold_the_platform)
        has_demo = bool(self.ports.demo_origin) and demo_zone.is_served()
        secure = self.ports.edges.values() if has_demo and demo_zone.expects_a_local_certificate() else ()
        self._catch_up(lambda: everything_is_live() and all(_has_certificate(edge.https, demo.HOST) for edge in secure))
        provision.disconnect()
        if has_demo and is_demo_new:
            demo_visitors.send(self.ports.first_edge.dns)

        self._describe(state)
        print(banner.render(self.folder, self.ports, state, has_demo=has_demo), flush=True)
        supervisor = Supervisor(self._children.values())
        takeovers = self._teardown.enter_context(closing(Takeovers()))
        while not self._is_stopping:
            if supervisor.tend():
                self._describe(state)
            if self._wants_upgrade:
                self._upgrade_edges(takeovers, state)
            takeovers.tend()
            time.sleep(TEND_SECONDS)

    def _upgrade_edges(self, takeovers: Takeovers, state: State) -> None:
        self._wants_upgrade = False
        for name in self.ports.edges:
            try:
                takeovers.replace(self._children[name])
            except StackError as error:
                print(error, file=sys.stderr)
                return
            self._describe(state)
            print(f"{name} was upgraded", flush=True)

    def _start_services(self, state: State) -> None:
        """Start all that needs no Django, and put the settings of the rest into the environment."""
        for name in [name for name in os.environ if name.startswith(FOREIGN_VARIABLES)]:
            del os.environ[name]
        programs.edge_binary()  # a missing one is reported before anything starts
        sockets = make_socket_folder()
        self._teardown.callback(shutil.rmtree, sockets, ignore_errors=True)
        postgres = Postgres(self.folder.path / "postgres", sockets, self.folder.log("postgres"))
        redis = Redis(sockets, self.folder.log("redis"))
        self._settings = {
            "DJANGO_SETTINGS_MODULE": "selvedge.settings",
            "SELVEDGE_LOCAL": "1",
            "SELVEDGE_DATABASE_URL": postgres.url,
            "SELVEDGE_REDIS_URL": redis.url,
            "SELVEDGE_SECRET_KEY": state.secret_key,
            "SELVEDGE_WRAPPING_KEY_FILE": str(self.folder.key_file),
            "SELVEDGE_URL": f"http://localhost:{self.ports.api}",
            "SELVEDGE_DASHBOARD_DIR": str(programs.dashboard()),
            "SELVEDGE_EDGE_BINARY": str(programs.edge_binary()),
            "SELVEDGE_SMTP_URL": f"smtp+plain://127.0.0.1:{self.ports.smtp}",
            "SELVEDGE_MAIL_FROM": f"Selvedge <no-reply@{PLATFORM_ZONE}>",
            "SELVEDGE_PLATFORM_ZONE": PLATFORM_ZONE,
            "SELVEDGE_OWN_RANGES": "127.0.0.0/8,::1/128",
            "SELVEDGE_RESERVED_PORTS": ",".join(map(str, self.ports.reserved)),
            "SELVEDGE_DNS_PORT": str(self.ports.first_edge.dns),
            "SELVEDGE_HTTP_PORT": str(self.ports.first_edge.http),
            "SELVEDGE_HTTPS_PORT": str(self.ports.first_edge.https),
            **{name: value for name, value in os.environ.items() if name.startswith("SELVEDGE_ACME_")},
            **({"SELVEDGE_RESOLVER": self.resolver} if self.resolver else {}),
        }
        os.environ.update(self._settings)
        for service in (postgres, redis):
            self._teardown.callback(service.stop)
            server = service.start()
            self._children[server.name] = server
        self._start([programs.mailbox(self.folder, self.ports.smtp)])
        if self.ports.demo_origin:
            self._start([programs.demo_origin(self.folder, self.ports.demo_origin)])

    def _start(self, children: Iterable[Child]) -> None:
        group = list(children)
        self._teardown.callback(stop_together, group)
        for child in group:
            child.start()
            self._children[child.name] = child

    def _wait_until_ready(self, edges_are_fed: Callable[[], bool]) -> None:
        others = list(self._children.values())
        self._children["api"].wait_until(partial(answers_http, self.ports.api, "/healthz"), relying_on=others)
        if self.ports.demo_origin:
            self._children["demo-origin"].wait_until(partial(answers_http, self.ports.demo_origin, "/"))
        self._children["mailbox"].wait_until(partial(_listens, self.ports.smtp))
        self._children["push"].wait_until(edges_are_fed, relying_on=others)
        for name, ports in self.ports.edges.items():
            self._children[name].wait_until(partial(_serves_platform, ports.dns), relying_on=others)

    def _catch_up(self, is_live: Callable[[], bool]) -> None:
        """A broken zone must not keep its owner from the dashboard, where it can be put right."""
        deadline = time.monotonic() + CATCH_UP_SECONDS
        while not is_live():
            if time.monotonic() > deadline:
                print(f"Some changes are not live yet. See the dashboard, and {self.folder.logs}", file=sys.stderr)
                break
            time.sleep(TEND_SECONDS / 2)

    def _describe(self, state: State) -> None:
        pids = {"stack": os.getpid(), **{name: child.pid for name, child in self._children.items()}}
        write_json(self.folder.processes_file, {"pids": pids, "environment": self._settings})
        host = loopback_addresses()[0]
        edges = [
            {
                "name": name,
                "pid": pids[name],
                "dns": endpoint(host, ports.dns),
                "http": endpoint(host, ports.http),
                "https": endpoint(host, ports.https),
                "spectrum": {"address": ports.spectrum_addresses[0], "ports": list(ports.spectrum)},
            }
            for name, ports in self.ports.edges.items()
        ]
        description = {
            "dashboard": self._settings["SELVEDGE_URL"],
            "api": f"http://{endpoint(host, self.ports.api)}/client/v4",
            "email": state.email,
            "password": state.password,
            "token": state.token,
            "ca": str(self.folder.local_ca),
            "edges": edges,
            "mail": str(self.folder.mail),
            "teammates": [
                {"email": email, "role": role, "password": state.password_of(email)}
                for email, role in (demo.TEAMMATES.items() if state.has_teammates else ())
            ],
        }
        write_json(self.folder.stack_file, description)


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _has_certificate(port: int, host: str) -> bool:
    """Any will do, since a member may have uploaded one."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    try:
        context.wrap_socket(socket.create_connection(("127.0.0.1", port), 5), server_hostname=host).close()
    except OSError:
        return False
    return True


def _serves_platform(port: int) -> bool:
    try:
        return bool(dns.query.udp(dns.message.make_query(PLATFORM_ZONE, "SOA"), "127.0.0.1", 1, port).answer)
    except (OSError, dns.exception.DNSException):
        return False
