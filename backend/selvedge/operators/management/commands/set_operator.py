from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from selvedge.accounts.actions.users import create_user
from selvedge.accounts.models import Factor, User
from selvedge.api.commands import ActionCommand, read_password
from selvedge.api.errors import NotFound
from selvedge.changes.actors import SYSTEM
from selvedge.operators.actions.operators import demote, promote


class Command(ActionCommand):
    help = "Makes a new or an existing user an operator. A new user's password is read from standard input."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--demote", action="store_true", help="take the role away instead")

    @transaction.atomic
    def handle(self, *args: Any, **options: Any) -> None:
        user = User.objects.filter(email=options["email"].lower()).first()
        if options["demote"]:
            if not (user and user.is_operator):
                raise NotFound(f"There is no operator {options['email']}.")
            demote(user, actor=SYSTEM)
            self.stdout.write(f"{user.email} is no longer an operator.")
            return
        user = user or create_user(options["email"], read_password(), actor=SYSTEM)
        promote(user, actor=SYSTEM)
        self.stdout.write(f"{user.email} is an operator.")
        if user.strongest_factor < Factor.CODE:
            self.stdout.write("Next, sign in and add a second factor under Security. The operator's pages need one.")
