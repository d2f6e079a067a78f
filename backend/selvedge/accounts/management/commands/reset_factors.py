from argparse import ArgumentParser
from typing import Any

from selvedge.accounts.actions.factors import reset_factors
from selvedge.accounts.actions.users import find_user
from selvedge.api.commands import ActionCommand
from selvedge.changes.actors import SYSTEM


class Command(ActionCommand):
    help = "Removes a user's security keys, authenticator app and recovery codes, and ends their sign-ins."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")

    def handle(self, *args: Any, **options: Any) -> None:
        user = find_user(options["email"])
        reset_factors(user, actor=SYSTEM)
        self.stdout.write(f"{user.email} has no second factor now, and is signed out everywhere.")
