from argparse import ArgumentParser
from typing import Any

from selvedge.api.commands import ActionCommand
from selvedge.changes.actors import SYSTEM
from selvedge.fleet.actions import set_edge


class Command(ActionCommand):
    help = "Puts an edge in service, or changes its addresses."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="as in its certificate")
        parser.add_argument("--control", required=True, metavar="HOST:PORT", help="where the workers reach it")
        parser.add_argument("--public", required=True, nargs="+", metavar="ADDRESS", help="where visitors reach it")

    def handle(self, *args: Any, **options: Any) -> None:
        edge = set_edge(options["name"], options["control"], options["public"], actor=SYSTEM)
        self.stdout.write(f"{edge.name} is in service.")
