from argparse import ArgumentParser
from typing import Any

from selvedge.accounts.actions.passwords import issue_reset_link, may_be_anothers
from selvedge.accounts.actions.users import find_user
from selvedge.api.commands import ActionCommand
from selvedge.changes.actors import SYSTEM


class Command(ActionCommand):
    help = "Prints a link with which a user sets a new password, once, within 24 hours."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument(
            "--hand-over",
            action="store_true",
            help="using the link also removes the second factors, API keys, linked identities and memberships",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        user = find_user(options["email"])
        if may_be_anothers(user) and not options["hand_over"]:
            self.stderr.write(
                f"Someone other than the owner of {user.email} may have made this account. Their keys and tokens will "
                "keep working. If the link is not for whoever made it, issue one with --hand-over instead."
            )
        self.stdout.write(issue_reset_link(user, hands_over=options["hand_over"], actor=SYSTEM))
