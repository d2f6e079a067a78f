from argparse import ArgumentParser
from typing import Any

from selvedge.api.commands import ActionCommand
from selvedge.changes.actors import SYSTEM
from selvedge.fleet.actions import create_group, edit_group
from selvedge.fleet.models import EdgeGroup


class Command(ActionCommand):
    help = "Adds a group of edges, or changes its addresses."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--public", nargs="*", metavar="ADDRESS", help="these stand in for its edges' own")

    def handle(self, *args: Any, **options: Any) -> None:
        name, addresses = options["name"], options["public"]
        if not (group := EdgeGroup.objects.filter(name=name).first()):
            group = create_group(name, addresses or [], actor=SYSTEM)
        elif addresses is not None:
            edit_group(group, name, addresses, actor=SYSTEM)
        reached_at = ", ".join(group.public_addresses) or "their own addresses"
        self.stdout.write(f"Visitors reach the edges of {name} at {reached_at}.")
