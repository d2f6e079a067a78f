from argparse import ArgumentParser
from typing import Any

from selvedge.api.commands import ActionCommand
from selvedge.changes.actors import SYSTEM
from selvedge.fleet.actions import find_edge
from selvedge.joining.actions.revoking import remedies, revoke


class Command(ActionCommand):
    help = "Shuts an edge out, bars its key from joining again, and says what it held."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, *args: Any, **options: Any) -> None:
        gone = revoke(find_edge(options["name"]), actor=SYSTEM)
        self.stdout.write(
            f"{gone.name} is shut out. It held zones: {gone.zones:,}; certificates' keys: {gone.certificate_keys:,}; "
            f"zone-signing keys: {gone.signed_zones:,}."
        )
        if steps := remedies(gone):
            self.stdout.write("\n- ".join(["If the machine may be in other hands:", *steps]))
