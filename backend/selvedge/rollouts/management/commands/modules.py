from argparse import ArgumentParser
from typing import Any

from selvedge.api.commands import ActionCommand
from selvedge.api.errors import NotFound
from selvedge.changes.actors import SYSTEM
from selvedge.fleet.actions import find_group
from selvedge.rollouts.actions.switches import switch_off, switch_on
from selvedge.rollouts.models import OffSwitch
from selvedge.rollouts.modules import MODULES


class Command(ActionCommand):
    help = "Lists the edges' modules, and switches one off or on again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        verbs = parser.add_subparsers(dest="verb", required=True)
        verbs.add_parser("list")
        off, on = verbs.add_parser("off"), verbs.add_parser("on")
        for verb in (off, on):
            verb.add_argument("module", choices=list(MODULES))
            verb.add_argument("--group", help="only for this group of edges")
        off.add_argument("--accept-exposure", action="store_true", help="needed for a module that fails open")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["verb"] == "list":
            self._list()
            return
        module = MODULES[options["module"]]
        group = None if options["group"] is None else find_group(options["group"])
        if options["verb"] == "off":
            switch_off(module, group, accepts_exposure=options["accept_exposure"], actor=SYSTEM)
        elif switch := OffSwitch.objects.filter(module=module.name, group=group).first():
            switch_on(switch, actor=SYSTEM)
        else:
            raise NotFound(f"{module.name} has no off switch for {group.name if group else 'the whole fleet'}.")

    def _list(self) -> None:
        switches = OffSwitch.objects.select_related("group").order_by("created_on")
        for name in MODULES:
            places = [each.group.name if each.group else "every edge" for each in switches if each.module == name]
            self.stdout.write(f"{name} off: {', '.join(places)}" if places else f"{name} on")
