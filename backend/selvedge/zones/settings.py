"""What features tell `zones` about their settings. A feature keeps them in one table, a row for each that was set."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import UUID, uuid4

from django.db import models
from django.utils import timezone
from rest_framework import serializers

from selvedge.accounts.permissions import Permission
from selvedge.api import sql
from selvedge.api.fields import OfferedChoiceField
from selvedge.changes.actors import Actor
from selvedge.zones.models import Zone

Values = Mapping[str, Any]
ValueField = serializers.Field[Any, Any, Any, Any]
# The zone itself shows how long this one still lasts.
DEVELOPMENT_MODE = "development_mode"


class StoredSetting(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    zone = models.ForeignKey(Zone, models.PROTECT, related_name="+", db_index=False)
    name = models.TextField()
    value = models.JSONField()
    modified_on = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True
        constraints = [models.UniqueConstraint(fields=["zone", "name"], name="one_%(class)s_per_name")]


@dataclass(frozen=True)
class Setting:
    name: str
    default: Any
    # Tells the audit log of a new value: "set the SSL mode to full".
    say: Callable[[Any], str]
    # Checks a value and gives its type. Without one the setting is not under `/settings`, but has a route of its own.
    field: ValueField | None = None
    # Makes the new value from the present one and what was sent.
    merge: Callable[[Any, Any], Any] = lambda present, sent: sent
    # If it was once in FIXED, the zone's own permissions still open it, so that tokens from then keep working.
    was_fixed: bool = False
    # It is stored as the time at which it ends, in seconds since 1970, and shown with its `time_remaining`.
    is_timed: bool = False


def switch(
    name: str, title: str, *, default: str, lacking: Mapping[str, str] | None = None, was_fixed: bool = False
) -> Setting:
    field = OfferedChoiceField(["on", "off"], lacking=lacking or {})
    return Setting(name, default, lambda value: f"turned {title} {value}", field, was_fixed=was_fixed)


@dataclass(frozen=True)
class Feature:
    model: type[StoredSetting]
    read: Permission
    write: Permission
    settings: Sequence[Setting]
    # Needed beside `write`, where a value reaches into what another feature keeps.
    also_write: Sequence[Permission] = ()
    # Raises if the values contradict one another.
    check: Callable[[Values], None] = lambda values: None
    # Does what follows from new values or from a new organization, in the same change.
    follow: Callable[[Zone, Actor], None] = lambda zone, actor: None
    # For values that are not stored as the API shows them. The second takes those stored and those wanted.
    as_shown: Callable[[Values], Values] = lambda stored: stored
    as_stored: Callable[[Values, Values], Values] = lambda stored, wanted: wanted

    def read_permission(self, setting: Setting) -> Permission:
        return Permission.ZONE_READ if setting.was_fixed else self.read

    def rows(self, zone: Zone) -> dict[str, StoredSetting]:
        return {row.name: row for row in self.model._default_manager.filter(zone=zone)}

    def values(self, rows: Mapping[str, StoredSetting]) -> dict[str, Any]:
        return {each.name: rows[each.name].value if each.name in rows else each.default for each in self.settings}


class Fixed(NamedTuple):
    """One of Cloudflare's settings that cannot be changed here."""

    value: str | int
    reason: str


FIXED = {
    "0rtt": Fixed("off", "a request that is sent as early data can be replayed"),
    "http3": Fixed("off", "the edges speak HTTP/1.1 and HTTP/2"),
    "opportunistic_encryption": Fixed("off", "http:// addresses are served over plain HTTP only"),
    "websockets": Fixed("on", "WebSockets are always passed on"),
}

_features: list[Feature] = []


def register_settings(feature: Feature) -> None:
    """Call it from the app's `kinds` module, where the feature's model gets its Kind."""
    _features.append(feature)


def features() -> Sequence[Feature]:
    return _features


def listed_settings() -> dict[str, tuple[Feature, Setting]]:
    return {each.name: (feature, each) for feature in _features for each in feature.settings if each.field}


def read_settings(zone: Zone, beside: str) -> Values:
    """All those of the feature that has the setting `beside`."""
    (feature,) = (feature for feature in _features if any(each.name == beside for each in feature.settings))
    return feature.values(feature.rows(zone))


def read_setting(zone: Zone, name: str) -> Any:
    return read_settings(zone, beside=name)[name]


def seconds_until(end: int) -> int:
    return max(0, end - int(time.time()))


def times_remaining(zones: Sequence[Zone], name: str) -> dict[UUID, int]:
    """Of a timed setting, for those zones that ever had it on."""
    table = listed_settings()[name][0].model._meta.db_table
    query = f"SELECT zone_id, value::bigint FROM {table} WHERE zone_id = ANY(%s) AND name = %s"
    return {zone_id: seconds_until(end) for zone_id, end in sql.run(query, [zone.id for zone in zones], name)}
