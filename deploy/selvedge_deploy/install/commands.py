import fcntl
import os
import secrets
import shutil
import socket
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

from selvedge.marketplace.preview.domain import preview_domain
from selvedge_deploy import programs
from selvedge_deploy.backups import archive
from selvedge_deploy.backups.commands import restore_to
from selvedge_deploy.backups.sites import Installation
from selvedge_deploy.errors import StackError
from selvedge_deploy.install import layout, machine, services, summary
from selvedge_deploy.install.plan import EDGE_PORTS, Plan
from selvedge_deploy.processes import START_SECONDS
from selvedge_deploy.sockets import answers_http
from selvedge_deploy.whereabouts import django_with

LOCK = Path("/run/selvedge-install.lock")
OWN_SETTINGS = """\
# Your own settings, as NAME=value. docs/configuration.md lists them. After a change, run `selvedge install`.
#SELVEDGE_SMTP_URL=smtp://USER:PASSWORD@mail.example.com
#SELVEDGE_MAIL_FROM=Selvedge <no-reply@example.com>
"""


def install(options: Namespace) -> None:
    machine.refuse_unfit()
    _forget_callers_settings()
    programs.dashboard()  # a missing one is reported before anything changes
    os.umask(0o022)
    with _sole_install(), ExitStack() as stack:
        saved = stack.enter_context(archive.reading(options.restore)) if options.restore else None
        plan = _plan(options, saved.manifest if saved else None)
        _refuse_busy_ports(plan)
        _prepare_machine(plan)
        with Installation().to_restore(saved.keys.files if saved else {}) as settings, django_with(settings):
            _start(plan, saved, options.without_edge)


def _forget_callers_settings() -> None:
    """The services would not have them. Old keys are for a backup, and are needed only here."""
    for name in sorted(name for name in os.environ if name.startswith(("SELVEDGE_", "PG"))):
        if name != "SELVEDGE_OLD_SECRET_KEYS":
            print(f"Ignoring ${name}. Settings belong in {layout.OWN_SETTINGS}.", file=sys.stderr)
            del os.environ[name]


@contextmanager
def _sole_install() -> Iterator[None]:
    with LOCK.open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise StackError("Another `selvedge install` is running.") from None
        yield


def _plan(options: Namespace, saved: archive.Manifest | None) -> Plan:
    if options.without_edge and not saved:
        raise StackError("--without-edge goes with --restore.")
    if layout.PLAN.exists():
        plan = Plan.load()
    elif saved:
        plan = Plan(saved.platform_zone, saved.preview_domain)
    elif options.domain:
        plan = Plan(options.domain)
    else:
        raise StackError("Name the platform zone, as in: selvedge install --domain example.net")
    if options.domain not in (None, plan.domain):
        raise StackError(f"The platform zone is {plan.domain}. It cannot change, since every delegation depends on it.")
    chosen = {"preview_domain": options.preview_domain, "email": options.email, "public": options.address}
    plan = replace(plan, **{name: value for name, value in chosen.items() if value})
    try:
        preview_domain(plan.preview_url, dashboard_url=plan.dashboard_url)
    except ImproperlyConfigured:
        raise StackError(
            f"--preview-domain must be a registered domain of its own, apart from {plan.domain}."
        ) from None
    return plan.placed(machine.own_addresses())


def _refuse_busy_ports(plan: Plan) -> None:
    """The edge binds with SO_REUSEPORT, and might otherwise share a port with another server."""
    if not services.is_running(services.EDGE):
        machine.refuse_busy("127.0.0.1", layout.CONTROL_PORT)
        for address in plan.listening:
            machine.refuse_busy(address, EDGE_PORTS["--dns"], socket.SOCK_DGRAM)
            for port in EDGE_PORTS.values():
                machine.refuse_busy(address, port)
    if not services.is_running(services.API):
        machine.refuse_busy("127.0.0.1", layout.API_PORT)


def _prepare_machine(plan: Plan) -> None:
    machine.install_packages()
    machine.add_users()
    port = machine.start_postgres()
    for folder in (layout.FOLDER, layout.STATE):
        folder.mkdir(mode=0o700, exist_ok=True)
    layout.share_with_service(layout.FOLDER)
    shutil.chown(layout.STATE, layout.USER, layout.USER)
    if not layout.SECRETS.exists():
        if machine.has_database():
            raise StackError(f"PostgreSQL has a database {layout.DATABASE}, but its key, {layout.SECRETS}, is missing.")
        made = {"SELVEDGE_SECRET_KEY": secrets.token_urlsafe(48), "PGPASSWORD": secrets.token_hex(24)}
        layout.write_settings(layout.SECRETS, "Made once. The database's secrets are lost without it.", made)
    machine.make_database(layout.read_settings(layout.SECRETS).get("PGPASSWORD", ""))
    if not layout.OWN_SETTINGS.exists():
        layout.OWN_SETTINGS.write_text(OWN_SETTINGS)
    layout.share_with_service(layout.OWN_SETTINGS)
    layout.write_settings(layout.MADE_SETTINGS, "`selvedge install` writes this anew.", plan.settings(port))
    plan.save()
    services.install_programs()


def _start(plan: Plan, saved: archive.Backup | None, revoked_edges: list[str]) -> None:
    from selvedge.own_hosts.actions import certificate_problems
    from selvedge_deploy.install import provision

    print("Preparing the database and the edge", flush=True)
    if saved:
        print(saved.manifest, flush=True)
        restore_to(Installation(), saved, revoked_edges, may_replace=False)
    else:
        services.stop_control_plane()
        try:
            provision.prepare(plan)
        finally:
            services.start_control_plane()
    _wait_for(partial(answers_http, layout.API_PORT, "/healthz"), "The API does not answer", services.API)
    _wait_for(partial(provision.edge_serves, provision.awaited_versions()), "The edge is not fed", services.PUSH)
    print(summary.render(plan, provision.add_first_operator(plan.operator_email), certificate_problems()))


def _wait_for(is_done: Callable[[], bool], complaint: str, unit: str) -> None:
    deadline = time.monotonic() + START_SECONDS
    while not is_done():
        if time.monotonic() > deadline:
            raise services.failure(f"{complaint} after {START_SECONDS:.0f} s", unit)
        time.sleep(0.2)
