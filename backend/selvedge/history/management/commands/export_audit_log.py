from argparse import ArgumentParser
from typing import Any
from uuid import UUID

from selvedge.api.commands import ActionCommand
from selvedge.api.errors import NotFound
from selvedge.changes.models import Change
from selvedge.history.audit.log import Log, shared_with
from selvedge.history.audit.readable import Reader
from selvedge.history.audit.spreadsheet import chunks
from selvedge.organizations.models import Organization
from selvedge.zones.models import Zone


class Command(ActionCommand):
    help = "Writes an organization's audit log as CSV, oldest line first. The organization may have been deleted."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("account_id", type=UUID)

    def handle(self, *args: Any, **options: Any) -> None:
        account_id = options["account_id"]
        own = Change.objects.filter(organization_id=account_id)
        if not (newest := own.filter(scope_id=account_id).order_by("version").last()):
            raise NotFound("There has never been such an account.")
        organization = Organization(id=account_id, name=newest.scope_name)
        reader = Reader(Zone.objects.filter(organization_id=account_id), organization)
        for chunk in chunks(Log(own | shared_with(account_id), newest_first=False), reader):
            self.stdout.write(chunk.decode(), ending="")
