from typing import Any

from rest_framework import serializers

from selvedge.api.fields import IdField, Input, Output, TimeField
from selvedge.api.queries import PagedQuery, direction_field, match_field
from selvedge.changes.scopes import ScopeKind
from selvedge.firewall.models.access import AccessMode, AccessRule, AccessTarget

MAX_NOTES = 1000
ORDER_COLUMNS = {
    "created_on": "created_on",
    "mode": "mode",
    "configuration.target": "target",
    "configuration.value": "value",
}


class AccessConfigurationSerializer(Input):
    target = serializers.ChoiceField(AccessTarget.values)
    value = serializers.CharField(max_length=100)


class NewAccessRuleSerializer(Input):
    mode = serializers.ChoiceField(AccessMode.values)
    configuration = AccessConfigurationSerializer()
    notes = serializers.CharField(max_length=MAX_NOTES, allow_blank=True, default="")


class AccessRuleEditSerializer(Input):
    mode = serializers.ChoiceField(AccessMode.values, required=False)
    configuration = AccessConfigurationSerializer(required=False)
    notes = serializers.CharField(max_length=MAX_NOTES, allow_blank=True, required=False)


class AccessScopeSerializer(Output):
    id = IdField()
    name = serializers.CharField()
    type = serializers.ChoiceField([ScopeKind.ZONE.value, ScopeKind.ORGANIZATION.value], source="kind")


class AccessRuleSerializer(Output):
    """The context has the rules' `scope`."""

    id = IdField()
    mode = serializers.ChoiceField(AccessMode.values)
    allowed_modes = serializers.ListField(child=serializers.ChoiceField(AccessMode.values))
    configuration = AccessConfigurationSerializer(source="*")
    notes = serializers.CharField()
    scope = AccessScopeSerializer()
    created_on = TimeField()
    modified_on = TimeField()

    def to_representation(self, instance: AccessRule) -> dict[str, Any]:
        added = {"allowed_modes": AccessMode.values, "scope": self.context["scope"]}
        return super().to_representation(vars(instance) | added)


class AccessRuleQuery(PagedQuery):
    mode = serializers.ChoiceField(AccessMode.values, required=False)
    configuration__target = serializers.ChoiceField(AccessTarget.values, required=False)
    configuration__value = serializers.CharField(required=False, max_length=100)
    notes = serializers.CharField(required=False, max_length=MAX_NOTES, help_text="Any part, in any case.")
    search = serializers.CharField(
        required=False, max_length=MAX_NOTES, help_text="Any part of the value or the notes."
    )
    match = match_field()
    order = serializers.ChoiceField(list(ORDER_COLUMNS), default="created_on")
    direction = direction_field("desc")
