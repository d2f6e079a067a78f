import getpass
import sys
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from selvedge.api.errors import ApiError


def read_password() -> str:
    return getpass.getpass() if sys.stdin.isatty() else sys.stdin.readline().rstrip("\r\n")


class ActionCommand(BaseCommand):
    """An operator's command. A refusal ends it with the message and no traceback."""

    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except ApiError as refusal:
            raise CommandError(refusal.message) from refusal
