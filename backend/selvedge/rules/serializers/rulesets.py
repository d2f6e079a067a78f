from typing import Any

from rest_framework import serializers

from selvedge.api.fields import IdField, Input, NameField, OfferedChoiceField, Output, TimeField
from selvedge.api.queries import MAX_PER_PAGE, Query
from selvedge.rules.drafts import Position, RuleDraft
from selvedge.rules.limits import MAX_DESCRIPTION, MAX_REF, MAX_RULES
from selvedge.rules.models.rulesets import RulesetKind
from selvedge.rules.serializers.parts import Part, PartField


def _description() -> serializers.CharField:
    return serializers.CharField(max_length=MAX_DESCRIPTION, allow_blank=True, trim_whitespace=False, required=False)


class RuleLoggingSerializer(Part):
    enabled = serializers.BooleanField()


class RuleFields(Input):
    expression = serializers.CharField(trim_whitespace=False)
    action = serializers.CharField(max_length=40)
    action_parameters = PartField(required=False)
    ratelimit = PartField(required=False)
    logging = RuleLoggingSerializer(required=False)
    description = _description()
    enabled = serializers.BooleanField(required=False)
    ref = NameField(max_length=MAX_REF, allow_blank=True, required=False)

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and data.get("exposed_credential_check"):
            reason = "This is not offered: there is no list of leaked passwords."
            raise serializers.ValidationError({"exposed_credential_check": reason})
        return super().to_internal_value(data)


class RuleInputSerializer(RuleFields):
    """One of a ruleset's rules. It stays the stored rule that has its `id` or, failing that, its `ref`."""

    id = IdField(required=False)

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value({**data, "id": data.get("id") or None} if isinstance(data, dict) else data)

    def validate(self, attrs: dict[str, Any]) -> RuleDraft:
        return RuleDraft(**attrs)


class RulePositionSerializer(Input):
    """One of these. An empty `before` is the beginning, and an empty `after` the end."""

    before = serializers.CharField(allow_blank=True, required=False)
    after = serializers.CharField(allow_blank=True, required=False)
    index = serializers.IntegerField(min_value=1, required=False, source="number")

    def validate(self, attrs: dict[str, Any]) -> Position:
        if len(attrs) != 1:
            raise serializers.ValidationError("Give exactly one of before, after and index.")
        return Position(**attrs)


class NewRuleSerializer(RuleFields):
    position = RulePositionSerializer(required=False)


class RulePatchSerializer(NewRuleSerializer):
    """With both `expression` and `action`, this replaces the rule. Otherwise what is left out stays."""

    expression = serializers.CharField(trim_whitespace=False, required=False)
    action = serializers.CharField(max_length=40, required=False)


def rules_field(**options: Any) -> serializers.ListSerializer[Any]:
    return serializers.ListSerializer(child=RuleInputSerializer(), max_length=MAX_RULES, **options)


class RulesetReplacementSerializer(Input):
    """What is left out stays. `rules` replaces all the rules."""

    name = NameField(allow_blank=True, required=False)
    description = _description()
    kind = OfferedChoiceField(
        [kind.value for kind in RulesetKind if kind != RulesetKind.MANAGED],
        lacking={RulesetKind.MANAGED.value: "managed rulesets come with the platform"},
        required=False,
    )
    phase = serializers.CharField(required=False)
    rules = rules_field(required=False)


class NewRulesetSerializer(RulesetReplacementSerializer):
    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        fields = super().get_fields()
        fields["kind"].required = fields["phase"].required = True
        return fields


class RuleSerializer(Output):
    id = IdField()
    ref = serializers.CharField()
    version = serializers.CharField()
    last_updated = TimeField(source="modified_on")
    description = serializers.CharField()
    enabled = serializers.BooleanField()
    expression = serializers.CharField()
    action = serializers.CharField()
    action_parameters = PartField(required=False)
    ratelimit = PartField(required=False)
    logging = RuleLoggingSerializer(required=False)
    # Only in a managed ruleset, whose rules have an empty `expression`.
    categories = serializers.ListField(child=serializers.CharField(), required=False)

    def to_representation(self, instance: Any) -> dict[str, Any]:
        return {name: value for name, value in super().to_representation(instance).items() if value is not None}


class RulesetHeadingSerializer(Output):
    id = IdField()
    name = serializers.CharField()
    description = serializers.CharField()
    kind = serializers.ChoiceField(RulesetKind.values)
    phase = serializers.CharField()
    version = serializers.CharField()
    last_updated = TimeField()


class RulesetSerializer(RulesetHeadingSerializer):
    rules = RuleSerializer(many=True)


class RulesetsQuery(Query):
    cursor = IdField(required=False, help_text="`result_info.cursor` of the page before.")
    per_page = serializers.IntegerField(min_value=1, default=500)

    def validate_per_page(self, size: int) -> int:
        return min(size, MAX_PER_PAGE)


class RulesetsInfoSerializer(Output):
    count = serializers.IntegerField()
    per_page = serializers.IntegerField()
    cursor = IdField(required=False, help_text="Absent on the last page.")


class DryRunQuery(Query):
    dry_run = serializers.BooleanField(default=False, help_text="Check everything, save nothing, and answer null.")
