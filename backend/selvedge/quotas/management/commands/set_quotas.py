from argparse import ArgumentParser
from typing import Any
from uuid import UUID

from selvedge.api.commands import ActionCommand
from selvedge.api.errors import Invalid
from selvedge.changes.actors import SYSTEM
from selvedge.changes.recording import changing
from selvedge.changes.scopes import PLATFORM, Scoped
from selvedge.organizations.actions import find_organization
from selvedge.quotas.actions import quotas_set_for, set_quotas, usage_of
from selvedge.quotas.resources import RESOURCES


class Command(ActionCommand):
    help = f"Changes the named quotas, and shows all. They are {', '.join(RESOURCES)}."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("quotas", nargs="*", metavar="NAME=VALUE", help="a number, unlimited, or default")
        parser.add_argument("--account", type=UUID, metavar="ID", help="one organization's, instead of the defaults")

    def handle(self, *args: Any, **options: Any) -> None:
        organization = find_organization(options["account"]) if options["account"] else None
        owner: Scoped = organization or PLATFORM
        with changing(owner, actor=SYSTEM):
            limits = quotas_set_for(owner)
            for assignment in options["quotas"]:
                _assign(limits, assignment)
            set_quotas(owner, limits, actor=SYSTEM)
        if organization:
            lines = [f"{each.name}: {each.used:,} of {_spoken(each.limit)}" for each in usage_of(organization)]
        else:
            lines = [f"{name}: {_spoken(limits.get(name))}" for name in RESOURCES]
        self.stdout.write("\n".join(lines))


def _assign(limits: dict[str, int | None], assignment: str) -> None:
    name, _, value = assignment.partition("=")
    if value == "default" and name in RESOURCES:
        limits.pop(name, None)
        return
    try:
        limits[name] = None if value in ("unlimited", "default") else int(value)
    except ValueError:
        raise Invalid(f"Write NAME=NUMBER, NAME=unlimited or NAME=default, not {assignment!r}.") from None


def _spoken(limit: int | None) -> str:
    return "unlimited" if limit is None else f"{limit:,}"
