from argparse import ArgumentParser
from typing import Any

from selvedge.api.commands import ActionCommand
from selvedge.changes.actors import SYSTEM
from selvedge.fleet.actions import find_group
from selvedge.joining.actions.invitations import USUAL_MINUTES, invite_edge, join_command


class Command(ActionCommand):
    help = "Prints a token with which one machine can join as this edge. What to do with it goes to standard error."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="such as ams-1")
        parser.add_argument("--group", help="the group that it joins")
        parser.add_argument("--minutes", type=int, default=USUAL_MINUTES, help="how long it lasts (default: 60)")

    def handle(self, *args: Any, **options: Any) -> None:
        group = find_group(options["group"]) if options["group"] else None
        invitation, token = invite_edge(options["name"], group, options["minutes"], actor=SYSTEM)
        advice = f"By {invitation.expires_on:%Y-%m-%d %H:%M} UTC, run `{join_command()}` on the edge, with this token:"
        self.stderr.write(advice, style_func=str)
        self.stdout.write(token)
