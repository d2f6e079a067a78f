from argparse import ArgumentParser
from typing import Any
from uuid import UUID

from selvedge.api.commands import ActionCommand
from selvedge.api.errors import NotFound
from selvedge.changes.actors import SYSTEM
from selvedge.operators.actions.suspensions import hosted_zones, lift, suspend
from selvedge.organizations.actions import find_organization
from selvedge.zones.models import Zone
from selvedge.zones.names import clean_zone_name


class Command(ActionCommand):
    help = "Stops the DNS and traffic of a zone, or of all an organization's zones, and tells the members why."

    def add_arguments(self, parser: ArgumentParser) -> None:
        subject = parser.add_mutually_exclusive_group(required=True)
        subject.add_argument("--zone", metavar="NAME", help="a served zone's name, or any zone's id")
        subject.add_argument("--account", type=UUID, metavar="ID")
        verdict = parser.add_mutually_exclusive_group(required=True)
        verdict.add_argument("--reason", help="which the members see")
        verdict.add_argument("--lift", action="store_true", help="end the suspension")

    def handle(self, *args: Any, **options: Any) -> None:
        subject = find_organization(options["account"]) if options["account"] else _find_zone(options["zone"])
        if options["lift"]:
            lift(subject, actor=SYSTEM)
        else:
            suspend(subject, options["reason"], actor=SYSTEM)
        reason = subject.suspension if isinstance(subject, Zone) else subject.suspended_for
        self.stdout.write(f"{subject.name} is suspended: {reason}" if reason else f"{subject.name} is not suspended.")


def _find_zone(text: str) -> Zone:
    try:
        zones = hosted_zones().filter(id=UUID(text))
    except ValueError:
        zones = hosted_zones().filter(name=clean_zone_name(text), is_served=True)
    if zone := zones.first():
        return zone
    raise NotFound(f"There is no served zone called {text}, and none with that id.")
