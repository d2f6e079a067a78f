from argparse import ArgumentParser
from typing import Any
from uuid import UUID

from selvedge.api.commands import ActionCommand
from selvedge.changes.actors import SYSTEM
from selvedge.organizations.actions import allow_origins, find_organization


class Command(ActionCommand):
    help = "Sets the private address ranges in which an organization's origins may be. Without ranges, clears them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("account_id", type=UUID)
        parser.add_argument("ranges", nargs="*")

    def handle(self, *args: Any, **options: Any) -> None:
        organization = find_organization(options["account_id"])
        allow_origins(organization, options["ranges"], actor=SYSTEM)
        self.stdout.write(
            f"Allowed for {organization.name}: {', '.join(organization.allowed_origin_ranges) or 'none'}."
        )
