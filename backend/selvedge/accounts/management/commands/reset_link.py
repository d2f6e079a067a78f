from argparse import ArgumentParser
from typing import Any

from selvedge.accounts.actions.passwords import issue_reset_link
from selvedge.accounts.actions.users import find_user
from selvedge.api.commands import ActionCommand
from selvedge.changes.actors import SYSTEM


class Command(ActionCommand):
    help = "Prints a link with which a user sets a new password, once, within 24 hours. Their second factors stay."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(issue_reset_link(find_user(options["email"]), actor=SYSTEM))
