"""The `selvedge` command."""

import argparse
import os
import socket
import sys
from collections.abc import Callable, Sequence
from dataclasses import astuple
from importlib import import_module
from ipaddress import ip_network
from itertools import islice
from pathlib import Path
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from selvedge_deploy import mailbox
from selvedge_deploy.apps.arguments import add_app_commands
from selvedge_deploy.backups.arguments import add_backup_commands
from selvedge_deploy.configuration.arguments import add_configuration_commands
from selvedge_deploy.errors import StackError
from selvedge_deploy.install.arguments import add_install_command
from selvedge_deploy.pki import Authority
from selvedge_deploy.ports import HIGHEST_BASE, MOST_EDGES, Ports, endpoint
from selvedge_deploy.programs import EdgeOptions
from selvedge_deploy.stack import LocalStack
from selvedge_deploy.whereabouts import local_folder, running_settings


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    try:
        options.run(options)
    except StackError as error:
        sys.exit(f"selvedge: {error}")


def _up(options: argparse.Namespace) -> None:
    ports = Ports.plan(options.port_base, options.edges, demo=not options.no_demo)
    folder = local_folder(options.data_dir)
    edge_options = EdgeOptions(options.edge_cores, options.resolver, options.geoip, options.trusted_proxy)
    LocalStack(folder, ports, edge_options).run()


def _manage(options: argparse.Namespace) -> None:
    os.environ.update(running_settings(options.data_dir), DJANGO_SETTINGS_MODULE="selvedge.settings")
    try:
        import_module("selvedge.settings")
    except ImproperlyConfigured as error:
        raise StackError(str(error)) from None
    execute_from_command_line(["selvedge manage", options.command, *options.arguments])


def _mail(options: argparse.Namespace) -> None:
    folder = local_folder(options.data_dir).mail
    if not (messages := list(islice(mailbox.Mailbox(folder).newest_first(options.to), options.last))):
        raise StackError(f"{folder} holds no mail{f' to {options.to}' if options.to else ''}.")
    print(*map(mailbox.render, reversed(messages)), sep="\n\n")


def _certify(options: argparse.Namespace) -> None:
    try:
        fleet = Authority(options.authority)
        identity = fleet.issue_edge(options.edge, options.out) if options.edge else fleet.issue_workers(options.out)
    except OSError as error:
        raise StackError(f"{error.filename}: {error.strerror}.") from None
    print(*astuple(identity), sep="\n")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="selvedge", description="Cloudflare's way of working, on your own servers.")
    commands = parser.add_subparsers(required=True, title="commands")
    located = argparse.ArgumentParser(add_help=False)
    located.add_argument(
        "--data-dir", type=Path, metavar="DIR", help="the stack's data (default: $SELVEDGE_DATA, or .selvedge)"
    )

    up = commands.add_parser("up", parents=[located], help="run all of Selvedge on this machine, on loopback")
    up.set_defaults(run=_up)
    up.add_argument(
        "--port-base",
        type=_number(1, HIGHEST_BASE),
        default=8000,
        metavar="N",
        help="the dashboard's port; DNS is at N+53, HTTP at N+80 and HTTPS at N+443 (default: 8000)",
    )
    up.add_argument("--edges", type=_number(1, MOST_EDGES), default=2, metavar="N", help="how many (default: 2)")
    up.add_argument(
        "--edge-cores",
        type=_number(1, len(os.sched_getaffinity(0))),
        default=1,
        metavar="N",
        help="server processes of each edge (default: 1)",
    )
    up.add_argument(
        "--resolver", type=_resolver, metavar="HOST:PORT", help="the DNS resolver to ask (default: the system's)"
    )
    up.add_argument(
        "--geoip",
        type=_file,
        action="append",
        default=[],
        metavar="FILE",
        help="countries or AS numbers for firewall rules, in MaxMind's format; may be repeated",
    )
    up.add_argument(
        "--trusted-proxy",
        type=_range,
        action="append",
        default=[],
        metavar="RANGE",
        help="addresses whose X-Forwarded-For the edges believe; may be repeated",
    )
    up.add_argument("--no-demo", action="store_true", help="neither create nor serve the demo site")

    manage = commands.add_parser(
        "manage", parents=[located], help="run an operator's command; `manage help` lists them"
    )
    manage.set_defaults(run=_manage)
    manage.add_argument("command")
    manage.add_argument("arguments", nargs=argparse.REMAINDER)

    add_install_command(commands.add_parser("install", help="set up or upgrade a control plane and an edge here"))
    add_backup_commands(commands.add_parser, located)
    add_app_commands(commands.add_parser("app", help="start, check and publish an app for the marketplace"))
    add_configuration_commands(commands.add_parser)

    mail = commands.add_parser("mail", parents=[located], help="print the latest mail that the local stack has sent")
    mail.set_defaults(run=_mail)
    mail.add_argument("--to", metavar="ADDRESS", help="only mail to this address")
    mail.add_argument("--last", type=_number(1, 1000), default=1, metavar="N", help="how many (default: 1)")

    certify = commands.add_parser("certify", help="issue a ten-year certificate; prefer `manage certify_edge`")
    certify.set_defaults(run=_certify)
    holder = certify.add_mutually_exclusive_group(required=True)
    holder.add_argument("--edge", metavar="NAME", help="for the edge of this name")
    holder.add_argument("--workers", action="store_true", help="for the push workers")
    certify.add_argument("--authority", type=Path, required=True, metavar="DIR", help="made there on first use")
    certify.add_argument("--out", type=Path, required=True, metavar="DIR", help="where the three PEM files go")
    return parser


def _number(lowest: int, highest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and len(text) < 10 and lowest <= int(text) <= highest):
            raise argparse.ArgumentTypeError(f"{text!r} is not a number from {lowest} to {highest}")
        return int(text)

    return parse


def _file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text!r} is not a file")
    return Path(text).absolute()


def _range(text: str) -> str:
    try:
        return str(ip_network(text))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not an address or a range, such as 127.0.0.0/8") from None


def _resolver(text: str) -> str:
    """Edges take an address, so a host name is looked up here, once."""
    try:
        parts = urlsplit(f"//{text}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise argparse.ArgumentTypeError(f"{text!r} is not HOST:PORT, as in 127.0.0.1:53 or [::1]:53")
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
    except (socket.gaierror, UnicodeError):
        raise argparse.ArgumentTypeError(f"{host} has no address") from None
    _, _, _, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return endpoint(str(address[0]), port)
