from argparse import ArgumentParser
from typing import Any

from selvedge.api.commands import ActionCommand
from selvedge.fleet.actions import confirm_removals, find_edge


class Command(ActionCommand):
    help = "Lets an edge drop the many zones that it holds and the database lacks."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, *args: Any, **options: Any) -> None:
        edge = find_edge(options["name"])
        confirm_removals(edge)
        self.stdout.write(f"{edge.name} will drop {edge.withheld_removals} zones.")
