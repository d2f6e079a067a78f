"""The parameters of Cloudflare's two audit APIs, which name the same filters differently."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial, reduce
from typing import Any, ClassVar, NamedTuple
from uuid import UUID

from django.db.models import F, Lookup, Q, Value
from rest_framework import serializers

from selvedge.accounts.ranges import RangeField
from selvedge.api.fields import IdField, TimeField
from selvedge.api.queries import PagedQuery, Query, direction_field
from selvedge.changes.actors import Via
from selvedge.changes.kinds import registered
from selvedge.history.audit.log import Log, Place, positions_of
from selvedge.zones.names import to_ascii

MAX_VALUES = 50
MAX_LIMIT = 1000
CONTEXTS = {Via.DASHBOARD: "dash", Via.TOKEN: "api_token", Via.KEY: "api_key", Via.SYSTEM: "system"}
_EPOCH = datetime.fromtimestamp(0, UTC)

_OF_A_USER = Q(scope__kind="user")
_BY_THE_SYSTEM = Q(actor_via=Via.SYSTEM.value)
_BY_AN_ACCOUNT = Q(actor_id=None, actor_token_id__isnull=False)
_ACTOR_TYPES = {"system": _BY_THE_SYSTEM, "account": _BY_AN_ACCOUNT, "user": ~_BY_THE_SYSTEM & ~_BY_AN_ACCOUNT}
_SCOPES = {"user": _OF_A_USER, "zones": Q(scope__kind="zone"), "accounts": Q(scope__kind="organization")}
_RESULTS = {"success": Q(succeeded=True), "failure": Q(succeeded=False)}


class _Within(Lookup[Any]):
    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        (address, _), (network, parameters) = compiler.compile(self.lhs), compiler.compile(self.rhs)
        return f"coalesce({address} <<= {network}::inet, false)", list(parameters)


def _zone_named(name: str) -> Q:
    try:
        return Q(zone_id__isnull=False, scope_name=to_ascii(name.lower().removesuffix(".")))
    except ValueError:
        return Q(pk__in=[])


def _of_product(product: str) -> Q:
    return Q(kind__in=[kind.name for kind in registered().values() if kind.model._meta.app_label == product])


class Filter(NamedTuple):
    field: Callable[..., serializers.Field[Any, Any, Any, Any]]
    condition: Callable[[Any], Q]
    is_on_edits: bool = False


def _choice(conditions: Mapping[str, Q]) -> Filter:
    return Filter(partial(serializers.ChoiceField, list(conditions)), conditions.__getitem__)


_text = partial(serializers.CharField, max_length=300)
FILTERS = {
    "action_result": _choice(_RESULTS),
    "action_type": Filter(_text, lambda action: Q(action=action), is_on_edits=True),
    "actor_context": _choice({context: Q(actor_via=via.value) for via, context in CONTEXTS.items()}),
    "actor_email": Filter(_text, lambda email: Q(actor_email=email.lower())),
    "actor_id": Filter(IdField, lambda key: Q(actor_id=key)),
    "actor_ip_address": Filter(RangeField, lambda network: Q(_Within(F("actor_ip"), Value(network)))),
    "actor_token_id": Filter(IdField, lambda key: Q(actor_token_id=key)),
    "actor_token_name": Filter(_text, lambda name: Q(actor_token_name=name)),
    "actor_type": _choice(_ACTOR_TYPES),
    "raw_method": Filter(_text, lambda method: Q(request_line__startswith=f"{method.upper()} ")),
    "raw_uri": Filter(_text, lambda uri: Q(request_line__endswith=f" {uri}")),
    "resource_id": Filter(IdField, lambda key: Q(object_id=key), is_on_edits=True),
    "resource_product": Filter(_text, _of_product, is_on_edits=True),
    "resource_scope": _choice(_SCOPES),
    "resource_type": Filter(_text, lambda kind: Q(kind=kind), is_on_edits=True),
    "zone_id": Filter(IdField, lambda key: Q(zone_id=key)),
    "zone_name": Filter(_text, _zone_named),
}
# The first version's name for each filter that it has.
_DOTTED = {
    "action.result": "action_result",
    "action.type": "action_type",
    "actor.email": "actor_email",
    "actor.ip": "actor_ip_address",
    "actor.token_id": "actor_token_id",
    "resource.id": "resource_id",
    "resource.type": "resource_type",
    "zone.id": "zone_id",
    "zone.name": "zone_name",
}


class CursorField(serializers.CharField):
    def to_internal_value(self, data: Any) -> Any:
        try:
            microseconds, change_id, lines_read = (int(part, 16) for part in str(data).split("-"))
            return Place(_EPOCH + timedelta(microseconds=microseconds), UUID(int=change_id), lines_read)
        except (ValueError, OverflowError):
            raise serializers.ValidationError("This is not a cursor that this route gave.") from None

    def run_validators(self, value: Any) -> None:
        """Those of a CharField are for text."""

    @staticmethod
    def write(place: Place) -> str:
        microseconds = (place.created_on - _EPOCH) // timedelta(microseconds=1)
        return f"{microseconds:x}-{place.change_id.hex}-{place.lines_read:x}"


class AuditQuery(PagedQuery):
    default_per_page: ClassVar[int] = 100

    id = IdField(required=False)
    since = TimeField(required=False, help_text="A time, or a date in UTC.")
    before = TimeField(required=False)
    direction = direction_field("desc")
    export = serializers.BooleanField(default=False, help_text="Every matching line, as CSV.")
    hide_user_logs = serializers.BooleanField(default=False, help_text="Leaves out members' sign-ins and profiles.")

    def get_fields(self) -> dict[str, Any]:
        dotted = {name: FILTERS[key].field(required=False, source=key) for name, key in _DOTTED.items()}
        return super().get_fields() | dotted

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        return super().validate({key: [value] if key in (*FILTERS, "id") else value for key, value in attrs.items()})


class AuditCursorQuery(Query):
    since = TimeField(help_text="A time, or a date in UTC.")
    before = TimeField()
    direction = direction_field("desc")
    limit = serializers.IntegerField(min_value=1, default=100)
    cursor = CursorField(required=False)

    def get_fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = super().get_fields()
        children = {key: each.field for key, each in FILTERS.items()} | {"id": IdField, "audit_log_id": IdField}
        for key, child in children.items():
            values = partial(serializers.ListField, required=False, max_length=MAX_VALUES)
            fields |= {key: values(child=child()), f"{key}.not": values(child=child(), source=f"{key}__not")}
        return fields

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        return {**attrs, "limit": min(attrs["limit"], MAX_LIMIT)}


def filtered(log: Log, query: Mapping[str, Any]) -> Log:
    """A line must match one value of each filter, and no value of a `.not`."""
    on_changes, on_edits = [Q()], [Q()]
    for key, (_, condition, is_on_edits) in FILTERS.items():
        conditions = on_edits if is_on_edits else on_changes
        if wanted := query.get(key):
            conditions.append(_any([condition(value) for value in wanted]))
        conditions += (~condition(value) for value in query.get(f"{key}__not", ()))
    for key in ("id", "audit_log_id"):
        if query.get(key):
            positions = positions_of(query[key])
            on_changes.append(Q(id__in=[change_id for change_id, _ in positions]))
            on_edits.append(_at(positions))
        if positions := positions_of(query.get(f"{key}__not", ())):
            on_edits.append(~_at(positions))
    if since := query.get("since"):
        on_changes.append(Q(created_on__gte=since))
    if before := query.get("before"):
        on_changes.append(Q(created_on__lt=before))
    if query.get("hide_user_logs"):
        on_changes.append(~_OF_A_USER)
    log = log.narrowed(reduce(operator.and_, on_changes), reduce(operator.and_, on_edits))
    return replace(log, newest_first=query["direction"] == "desc")


def _at(positions: Sequence[tuple[UUID, int]]) -> Q:
    return _any([Q(change_id=change_id, position=position) for change_id, position in positions])


def _any(conditions: Sequence[Q]) -> Q:
    return reduce(operator.or_, conditions, Q())
