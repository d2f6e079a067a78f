from argparse import ArgumentParser
from typing import Any

from selvedge.api.commands import ActionCommand
from selvedge.changes.actors import SYSTEM
from selvedge.fleet.actions import find_edge, remove_edge


class Command(ActionCommand):
    help = "Takes an edge out of service and out of proxied answers. It keeps what it holds."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, *args: Any, **options: Any) -> None:
        edge = find_edge(options["name"])
        remove_edge(edge, actor=SYSTEM)
        self.stdout.write(f"{edge.name} is out of service.")
