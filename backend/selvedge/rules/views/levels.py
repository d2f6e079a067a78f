"""Zones, organizations and the platform have the same routes for rulesets, under their own permissions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, ClassVar

from drf_spectacular.utils import extend_schema

from selvedge.accounts.permissions import Permission
from selvedge.api.schema import FailureSerializer
from selvedge.api.views import Handler, route
from selvedge.changes.scopes import PLATFORM, Scoped
from selvedge.rules.serializers.rulesets import DryRunQuery
from selvedge.zones.views.base import ZoneScopedView


@dataclass(frozen=True)
class Level:
    name: str
    path: str
    read: Permission
    write: Permission


ZONE = Level("zone", "zones/<id:zone_id>", Permission.FIREWALL_READ, Permission.FIREWALL_WRITE)
ORGANIZATION = Level(
    "account", "accounts/<id:account_id>", Permission.ORGANIZATION_FIREWALL_READ, Permission.ORGANIZATION_FIREWALL_WRITE
)
OPERATOR = Level("operator", "operator", Permission.OPERATE, Permission.OPERATE)


def operation(name: str, **options: Any) -> Callable[[Handler], Handler]:
    """`route`, once `at` has filled in the level. Without a `result`, the answer is 204."""

    def declare(handler: Handler) -> Handler:
        handler.operation = name, options  # type: ignore[attr-defined]
        return handler

    return declare


class LevelView(ZoneScopedView):
    level: ClassVar[Level]

    @classmethod
    def at(cls, level: Level, subject: str = "ruleset") -> Any:
        methods = [method for method in cls.http_method_names if hasattr(cls, method)]
        handlers = {method: _routed(getattr(cls, method), level, f"{level.name}_{subject}") for method in methods}
        return type(cls.__name__, (cls,), {"level": level, **handlers}).as_view()  # type: ignore[attr-defined]

    def owner(self) -> Scoped:
        if self.level is ZONE:
            return self.zone(self.kwargs["zone_id"])
        return self.organization(self.kwargs["account_id"]) if self.level is ORGANIZATION else PLATFORM


def _routed(handler: Any, level: Level, subject: str) -> Any:
    @wraps(handler)
    def copy(*arguments: Any, **ids: Any) -> Any:
        return handler(*arguments, **ids)

    name, options = handler.operation
    access = {"needs": level.read} if handler.__name__ == "get" else {"needs": level.write, "query": DryRunQuery}
    routed = route(name.format(subject), **{"result": None, **access, **options})(copy)
    return routed if "result" in options else extend_schema(responses={204: None, "4XX": FailureSerializer})(routed)
