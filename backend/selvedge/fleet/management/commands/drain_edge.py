from argparse import ArgumentParser
from typing import Any

from selvedge.api.commands import ActionCommand
from selvedge.changes.actors import SYSTEM
from selvedge.fleet.actions import find_edge, set_drained


class Command(ActionCommand):
    help = "Takes an edge out of proxied answers and fails its health endpoint. It still serves whoever comes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--resume", action="store_true", help="lead visitors to it again")

    def handle(self, *args: Any, **options: Any) -> None:
        edge = find_edge(options["name"])
        set_drained(edge, not options["resume"], actor=SYSTEM)
        self.stdout.write(f"{edge.name} is {'drained' if edge.is_drained else 'no longer drained'}.")
