from typing import Any
from uuid import UUID

from django.core.management.base import CommandError, CommandParser

from selvedge.api.commands import ActionCommand
from selvedge.approvals.actions.rule import lift_rule
from selvedge.organizations.actions.lifecycle import find_organization


class Command(ActionCommand):
    help = "Takes all of an organization's zones out of the two-person rule, and tells every member."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("account_id", type=UUID)
        parser.add_argument("--reason", required=True, help="goes into the audit logs and the mail")

    def handle(self, *args: Any, account_id: UUID, reason: str, **options: Any) -> None:
        if not (reason := " ".join(reason.split())):
            raise CommandError("Give a reason.")
        organization = find_organization(account_id)
        lift_rule(organization, reason)
        self.stdout.write(f"Lifted the two-person rule of {organization.name}.")
