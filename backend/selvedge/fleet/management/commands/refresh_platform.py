from typing import Any

from selvedge.api.commands import ActionCommand
from selvedge.fleet.actions import refresh_platform


class Command(ActionCommand):
    help = "Sends the edges the present SELVEDGE_OWN_RANGES and SELVEDGE_RESERVED_PORTS."

    def handle(self, *args: Any, **options: Any) -> None:
        refresh_platform()
