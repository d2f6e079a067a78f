"""Each setting has a route of its own, so that it has its feature's permissions and its value has a type."""

from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any
from uuid import UUID

from django.urls import URLPattern
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from selvedge.accounts.permissions import Permission
from selvedge.accounts.views.base import lacking
from selvedge.api.envelope import field_errors, success
from selvedge.api.errors import Invalid, NotFound
from selvedge.api.fields import Input, Output, TimeField
from selvedge.api.routing import path
from selvedge.api.views import route, tagged
from selvedge.zones.actions.settings import change_settings
from selvedge.zones.models import Zone
from selvedge.zones.settings import FIXED, Feature, Setting, StoredSetting, features, listed_settings, seconds_until
from selvedge.zones.views.base import ZoneScopedView

MAX_ITEMS = 100


class SettingSerializer(Output):
    id = serializers.CharField()
    value = serializers.JSONField()
    editable = serializers.BooleanField()
    modified_on = TimeField(allow_null=True)
    time_remaining = serializers.IntegerField(required=False, help_text="Only for development_mode.")


class SettingPatchSerializer(Input):
    value = serializers.JSONField()


class SettingItemSerializer(SettingPatchSerializer):
    id = serializers.CharField(max_length=100)


class SettingsPatchSerializer(Input):
    items = serializers.ListField(child=SettingItemSerializer(), min_length=1, max_length=MAX_ITEMS)


def _shown(feature: Feature, setting: Setting, rows: Mapping[str, StoredSetting]) -> Any:
    stored = feature.values(rows)
    modified_on = rows[setting.name].modified_on if setting.name in rows else None
    shown = {"id": setting.name, "value": feature.as_shown(stored)[setting.name], "modified_on": modified_on}
    if setting.is_timed:
        shown["time_remaining"] = seconds_until(stored[setting.name])
    return SettingSerializer(shown | {"editable": True}).data


def _shown_fixed(name: str) -> Any:
    return {"id": name, "value": FIXED[name].value, "editable": False, "modified_on": None}


def _require_fixed_value(name: str, value: Any, pointer: str) -> None:
    fixed = FIXED[name]
    if str(value) != str(fixed.value):
        raise Invalid(f"{name} can only be {fixed.value}: {fixed.reason}.", pointer=pointer)


class SettingsBaseView(ZoneScopedView):
    def write_permission(self, feature: Feature, setting: Setting) -> Permission:
        edited = self.rights.restrict(Zone.objects.filter(id=self.kwargs["zone_id"]), Permission.ZONE_WRITE)
        return Permission.ZONE_WRITE if setting.was_fixed and edited.exists() else feature.write


class SettingsView(SettingsBaseView):
    @property
    def permission(self) -> Permission:
        """A write needs what its settings need. The route's own permission is for those that belong to no feature."""
        if self.request.method == "PATCH":
            listed = listed_settings()
            with suppress(LookupError, TypeError, StopIteration):
                first = next(listed[item["id"]] for item in self.request.data["items"] if item["id"] in listed)
                return self.write_permission(*first)
        return super().permission

    def results(self, zone: Zone) -> list[Any]:
        found = [_shown_fixed(name) for name in FIXED]
        for feature in features():
            rows = feature.rows(zone)
            found += (
                _shown(feature, setting, rows)
                for setting in feature.settings
                if setting.field and self.rights.holds(feature.read_permission(setting), zone.organization_id, zone.id)
            )
        return sorted(found, key=lambda shown: shown["id"])

    @route("list_settings", needs=Permission.ZONE_READ, result=SettingSerializer, many=True)
    def get(self, request: Request, zone_id: UUID) -> Response:
        """Those that the caller may read."""
        return success(self.results(self.zone(zone_id)))

    @route(
        "edit_settings", needs=Permission.ZONE_WRITE, body=SettingsPatchSerializer, result=SettingSerializer, many=True
    )
    def patch(self, request: Request, zone_id: UUID) -> Response:
        """One change: all of them or none. A feature's setting needs that feature's permission instead."""
        with self.locked_zone(zone_id) as zone:
            sent: dict[str, Any] = {}
            for index, item in enumerate(self.body()["items"]):
                if item["id"] in sent:
                    raise Invalid(f"{item['id']} is given twice.", pointer=f"/items/{index}/id")
                sent[item["id"]] = self.checked(zone, item["id"], item["value"], f"/items/{index}")
            change_settings(zone, sent, actor=self.actor)
        return success([shown for shown in self.results(zone) if shown["id"] in sent])

    def checked(self, zone: Zone, name: str, value: Any, pointer: str) -> Any:
        if name in FIXED:
            _require_fixed_value(name, value, f"{pointer}/value")
            return value
        if name not in listed_settings():
            raise Invalid(f"There is no setting {name!r}.", pointer=f"{pointer}/id")
        feature, setting = listed_settings()[name]
        if not self.rights.holds(self.write_permission(feature, setting), zone.organization_id, zone.id):
            raise lacking(feature.write)
        assert setting.field
        try:
            return deepcopy(setting.field).run_validation(value)
        except serializers.ValidationError as error:
            raise Invalid(next(field_errors(error.detail, (name,))).message, pointer=f"{pointer}/value") from None


class FixedSettingView(ZoneScopedView):
    def result(self, zone_id: UUID, setting: str) -> Any:
        self.zone(zone_id)
        if setting not in FIXED:
            raise NotFound(f"There is no setting {setting[:100]!r}.")
        return _shown_fixed(setting)

    @route("get_fixed_setting", needs=Permission.ZONE_READ, result=SettingSerializer)
    def get(self, request: Request, zone_id: UUID, setting: str) -> Response:
        """One of Cloudflare's settings that cannot be changed here."""
        return tagged(self.result(zone_id, setting))

    @route("edit_fixed_setting", needs=Permission.ZONE_WRITE, body=SettingPatchSerializer, result=SettingSerializer)
    def patch(self, request: Request, zone_id: UUID, setting: str) -> Response:
        """Takes only the value that it has."""
        result = self.result(zone_id, setting)
        self.refuse_if_stale(result)
        _require_fixed_value(setting, self.body()["value"], "/value")
        return tagged(result)


def _view_of(feature: Feature, setting: Setting) -> type[ZoneScopedView]:
    title = setting.name.title().replace("_", "")
    body = type(f"{title}SettingPatchSerializer", (Input,), {"value": deepcopy(setting.field)})
    typed: dict[str, Any] = {"id": serializers.ChoiceField([setting.name]), "value": deepcopy(setting.field)}
    typed["time_remaining"] = serializers.IntegerField(help_text="In seconds.") if setting.is_timed else None
    result = type(f"{title}SettingSerializer", (SettingSerializer,), typed)

    class SettingView(SettingsBaseView):
        @property
        def permission(self) -> Permission:
            return self.write_permission(feature, setting) if self.request.method == "PATCH" else super().permission

        @route(f"get_{setting.name}_setting", needs=feature.read_permission(setting), result=result)
        def get(self, request: Request, zone_id: UUID) -> Response:
            return tagged(_shown(feature, setting, feature.rows(self.zone(zone_id))))

        @route(f"edit_{setting.name}_setting", needs=feature.write, body=body, result=result)
        def patch(self, request: Request, zone_id: UUID) -> Response:
            with self.locked_zone(zone_id) as zone:
                self.refuse_if_stale(_shown(feature, setting, feature.rows(zone)))
                change_settings(zone, {setting.name: self.body()["value"]}, actor=self.actor)
                return tagged(_shown(feature, setting, feature.rows(zone)))

    return SettingView


def setting_routes() -> list[URLPattern]:
    base = "zones/<id:zone_id>/settings"
    return [
        path(base, SettingsView.as_view()),
        *(path(f"{base}/{name}", _view_of(*found).as_view()) for name, found in listed_settings().items()),
        path(f"{base}/<str:setting>", FixedSettingView.as_view()),
    ]
