from argparse import ArgumentParser
from typing import Any

from selvedge.api.commands import ActionCommand
from selvedge.changes.actors import SYSTEM
from selvedge.fleet.actions import find_edge
from selvedge.tls.actions.edges import readmit_edge


class Command(ActionCommand):
    help = "Lets an edge that was away until its certificate expired come back, with the key that it had."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, *args: Any, **options: Any) -> None:
        edge = find_edge(options["name"])
        readmit_edge(edge, actor=SYSTEM)
        self.stdout.write(f"{edge.name} gets a new certificate if it can be reached within a day.")
