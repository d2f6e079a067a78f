from math import isnan
from typing import Any

from rest_framework import serializers

from selvedge.api.fields import IdField, Input, NamedSerializer, NameField, Output, Serializer, TimeField
from selvedge.api.queries import PagedQuery
from selvedge.fleet.actions import MAX_EDGES
from selvedge.rollouts.models import RolloutStatus, Subject
from selvedge.rollouts.modules import MODULES

MAX_STAGES = 10
MAX_SECONDS = 6 * 3600
MAX_REQUESTS = 10_000_000


class _ToleranceField(serializers.FloatField):
    def __init__(self, **options: Any) -> None:
        super().__init__(**{"min_value": 0, "max_value": 100, "help_text": "In percentage points.", **options})

    def to_internal_value(self, data: Any) -> float:
        if isnan(value := super().to_internal_value(data)):
            self.fail("invalid")
        return value


class _Plan(Serializer):
    canaries = serializers.ListField(
        child=serializers.CharField(max_length=63), max_length=MAX_EDGES, help_text="Without any, nothing is staged."
    )
    percentages = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=99),
        max_length=MAX_STAGES,
        help_text="Of the fleet, for each stage between the canaries and everybody.",
    )
    subjects = serializers.ListField(child=serializers.ChoiceField(Subject.values), max_length=len(Subject))
    soak_seconds = serializers.IntegerField(min_value=1, max_value=MAX_SECONDS, help_text="A stage's least length.")
    min_requests = serializers.IntegerField(min_value=1, max_value=MAX_REQUESTS)
    patience_seconds = serializers.IntegerField(
        min_value=1, max_value=MAX_SECONDS, help_text="How much longer a stage may wait for evidence."
    )
    error_tolerance = _ToleranceField()
    block_tolerance = _ToleranceField()


class RolloutPlanSerializer(_Plan, Output):
    pass


class RolloutPlanEditSerializer(_Plan, Input):
    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        fields = super().get_fields()
        for field in fields.values():
            field.required = False
        return fields

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        return {name: sorted(set(value)) if isinstance(value, list) else value for name, value in attrs.items()}


class StageFindingSerializer(Output):
    measure = serializers.CharField(help_text="errors, blocks or dns_failures")
    count = serializers.IntegerField(source="hits")
    total = serializers.IntegerField()
    expected = serializers.FloatField(help_text="In percent.")
    limit = serializers.FloatField(help_text="In percent. Above it the candidate is reverted.")


class RolloutStageSerializer(Output):
    edges = serializers.ListField(child=serializers.CharField(), source="edge_names")
    began_on = TimeField()
    held_on = TimeField(allow_null=True, help_text="When all its edges had acknowledged the candidate.")
    ended_on = TimeField(allow_null=True)
    findings = StageFindingSerializer(many=True)


class RolloutSerializer(Output):
    id = IdField()
    subject = serializers.ChoiceField(Subject.values)
    summary = serializers.CharField()
    status = serializers.ChoiceField(RolloutStatus.values)
    reason = serializers.CharField(help_text="What it waits for, or why it ended.")
    candidate = serializers.BooleanField(source="is_candidate", help_text="Whether it can still be promoted.")
    created_on = TimeField()
    ended_on = TimeField(allow_null=True)
    stages = RolloutStageSerializer(many=True)


class RolloutQuery(PagedQuery):
    candidate = serializers.BooleanField(required=False)


class OffSwitchSerializer(Output):
    id = IdField()
    module = serializers.CharField()
    group = NamedSerializer(allow_null=True, help_text="Null for the whole fleet.")
    comment = serializers.CharField()
    created_on = TimeField()
    ignored_by = serializers.ListField(child=serializers.CharField(), help_text="Edges that are too old to heed it.")


class OffSwitchInputSerializer(Input):
    module = serializers.ChoiceField(list(MODULES))
    group_id = IdField(required=False)
    comment = NameField(max_length=500, allow_blank=True, default="")
    accept_exposure = serializers.BooleanField(default=False, help_text="Needed for a module that fails open.")


class EdgeModuleSerializer(Output):
    name = serializers.ChoiceField(list(MODULES))
    title = serializers.CharField()
    when_off = serializers.CharField()
    fails_open = serializers.BooleanField()
