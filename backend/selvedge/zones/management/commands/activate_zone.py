from argparse import ArgumentParser
from typing import Any
from uuid import UUID

from selvedge.api.commands import ActionCommand
from selvedge.api.errors import NotFound
from selvedge.changes.actors import SYSTEM
from selvedge.zones.actions import activate
from selvedge.zones.models import Zone


class Command(ActionCommand):
    help = "Serves a zone on the operator's word, without proof in the DNS."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("zone_id", type=UUID, help="an id, since several organizations may claim one name")

    def handle(self, *args: Any, **options: Any) -> None:
        if not (zone := Zone.objects.filter(id=options["zone_id"]).first()):
            raise NotFound("There is no such zone.")
        activate(zone, actor=SYSTEM)
        self.stdout.write(f"{zone.name} is active for {zone.organization.name}.")
