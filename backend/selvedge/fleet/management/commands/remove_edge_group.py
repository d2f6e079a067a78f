from argparse import ArgumentParser
from typing import Any

from selvedge.api.commands import ActionCommand
from selvedge.changes.actors import SYSTEM
from selvedge.fleet.actions import delete_group, find_group


class Command(ActionCommand):
    help = "Removes a group that has no edges."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, *args: Any, **options: Any) -> None:
        group = find_group(options["name"])
        delete_group(group, actor=SYSTEM)
        self.stdout.write(f"{group.name} is removed.")
