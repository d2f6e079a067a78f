from argparse import ArgumentParser
from typing import Any

from selvedge.api.commands import ActionCommand
from selvedge.changes.actors import SYSTEM
from selvedge.changes.recording import changing
from selvedge.changes.scopes import PLATFORM
from selvedge.fleet.actions import find_edge, find_group, set_group_of, set_probe_address


class Command(ActionCommand):
    help = "Moves an edge to a group, or says where the other edges probe it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--group", help="'' for none")
        parser.add_argument("--probe", metavar="ADDRESS:PORT", help="'' for the HTTP port of its public addresses")

    def handle(self, *args: Any, **options: Any) -> None:
        with changing(PLATFORM, actor=SYSTEM):
            edge = find_edge(options["name"])
            if options["group"] is not None:
                set_group_of(edge, find_group(options["group"]) if options["group"] else None, actor=SYSTEM)
            if options["probe"] is not None:
                set_probe_address(edge, options["probe"], actor=SYSTEM)
        group = edge.group.name if edge.group else "no group"
        self.stdout.write(f"{edge.name} is in {group}, and is probed at {edge.probe_address or 'its own addresses'}.")
