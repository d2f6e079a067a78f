from argparse import ArgumentParser
from typing import Any
from uuid import UUID

from django.db import transaction

from selvedge.accounts.actions.users import create_user
from selvedge.accounts.models import User
from selvedge.api.commands import ActionCommand, read_password
from selvedge.api.errors import Invalid
from selvedge.changes.actors import SYSTEM
from selvedge.organizations.actions import Terms, add_member, create_organization, find_organization
from selvedge.organizations.roles import BUILT_IN, SUPER_ADMINISTRATOR

ROLES = {role.name: role for role in BUILT_IN.values()}


class Command(ActionCommand):
    help = "Puts a user in a new or an existing organization. A new user's password is read from standard input."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        where = parser.add_mutually_exclusive_group(required=True)
        where.add_argument("--new-organization", metavar="NAME")
        where.add_argument("--join", metavar="ACCOUNT_ID", type=UUID)
        parser.add_argument("--role", choices=ROLES, help="with --join; the default is Super Administrator")

    @transaction.atomic
    def handle(self, *args: Any, **options: Any) -> None:
        user = User.objects.filter(email=options["email"].lower()).first()
        if user is None:
            user = create_user(options["email"], read_password(), actor=SYSTEM)
        elif not user.email_verified or user.managed_by:
            raise Invalid(f"Someone else may hold the account {user.email}. Have its owner reset the password first.")
        if options["join"]:
            organization = find_organization(options["join"])
            add_member(organization, user, Terms.of(ROLES.get(options["role"], SUPER_ADMINISTRATOR)), actor=SYSTEM)
        else:
            organization = create_organization(options["new_organization"], owner=user, actor=SYSTEM)
        self.stdout.write(f"{user.email} is a member of {organization.name} ({organization.id.hex}).")
