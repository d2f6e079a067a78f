import re
from argparse import ArgumentParser, ArgumentTypeError
from ipaddress import ip_address
from pathlib import Path

import idna
from publicsuffixlist import PublicSuffixList

from selvedge_deploy.api_flags import deferred
from selvedge_deploy.backups.arguments import add_revoked_edges

# Leaves room for the longest of the platform's own names, a challenge's under `dcv.`.
MAX_DOMAIN_LENGTH = 200


def add_install_command(parser: ArgumentParser) -> None:
    parser.set_defaults(run=deferred("install", "install"))
    parser.epilog = "Run it again to upgrade, or to change an option. It remembers the others."
    parser.add_argument("--domain", type=_domain, metavar="NAME", help="the platform zone; the dashboard is dash.NAME")
    parser.add_argument(
        "--preview-domain", type=_domain, metavar="NAME", help="another registered domain, for previews of apps"
    )
    parser.add_argument(
        "--email", type=_email, metavar="ADDRESS", help="the first operator's, and the certificate authority's contact"
    )
    parser.add_argument(
        "--address",
        type=_address,
        action="append",
        metavar="IP",
        help="where visitors reach this machine; may be repeated (default: its public addresses)",
    )
    parser.add_argument("--restore", type=Path, metavar="FILE", help="start from this backup, and take its domains")
    add_revoked_edges(parser)


def _domain(text: str) -> str:
    try:
        name = idna.encode(text.strip().removesuffix("."), uts46=True).decode()
    except idna.IDNAError:
        name = ""
    if not 0 < len(name) <= MAX_DOMAIN_LENGTH or name.rpartition(".")[2].isdigit():
        raise ArgumentTypeError(f"{text!r} is not a domain such as example.net, of up to {MAX_DOMAIN_LENGTH} letters")
    if not PublicSuffixList().privatesuffix(name):
        raise ArgumentTypeError(f"{name} is a public suffix")
    return name


def _email(text: str) -> str:
    if not re.fullmatch(r"[\w.%+-]+@[\w-]+(\.[\w-]+)+", text, re.ASCII):
        raise ArgumentTypeError(f"{text!r} is not a mail address")
    return text.lower()


def _address(text: str) -> str:
    try:
        address = ip_address(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not an IP address") from None
    if address.is_loopback or address.is_unspecified or address.is_multicast or address.is_link_local or "%" in text:
        raise ArgumentTypeError(f"no visitor can reach {text}")
    return str(address)
