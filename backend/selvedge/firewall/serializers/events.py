from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from selvedge.api.fields import IdField, Input, Output, TimeField
from selvedge.api.queries import Query
from selvedge.firewall.events.naming import LEVELS
from selvedge.firewall.models.events import Outcome, Passage, SecurityEvent, Source
from selvedge.rules.serializers.parts import PartField


class RuleNameSerializer(Output):
    description = serializers.CharField()
    level = serializers.ChoiceField(LEVELS)
    number = serializers.IntegerField(allow_null=True, help_text="A managed rule's.")


class NamingSerializer(Output):
    """Takes the result of `name_rules` as `names` in its context."""

    rule = serializers.SerializerMethodField(help_text="Null if there is no rule, or it has been deleted.")

    def rule_id_of(self, instance: Any) -> UUID | None:
        raise NotImplementedError

    @extend_schema_field(RuleNameSerializer(allow_null=True))
    def get_rule(self, instance: Any) -> dict[str, Any] | None:
        name = self.context["names"].get(self.rule_id_of(instance))
        return dict(name._asdict()) if name else None


class EventMatchSerializer(NamingSerializer):
    """What one rule found in one field. Credentials read MASKED."""

    rule_id = serializers.CharField(allow_null=True, help_text="A managed rule's.")
    field = serializers.CharField()
    text = serializers.CharField()
    score = serializers.IntegerField()

    def rule_id_of(self, instance: dict[str, Any]) -> UUID | None:
        return UUID(instance["rule_id"]) if instance["rule_id"] else None


class SecurityEventSerializer(NamingSerializer):
    r"""In what the visitor chose, a byte that is not plain text reads like \x00."""

    id = IdField(source="public_id")
    ray_id = serializers.CharField()
    occurred_at = TimeField()
    edge = serializers.CharField()
    action = serializers.ChoiceField(Outcome.values)
    source = serializers.ChoiceField(Source.values)  # type: ignore[assignment]
    passage = serializers.ChoiceField(Passage.values, allow_blank=True, help_text="How a challenge was passed.")
    ruleset_id = IdField(allow_null=True)
    rule_id = IdField(allow_null=True)
    executor_id = IdField(allow_null=True, help_text="For a managed rule, the rule that executed its set.")
    matches = EventMatchSerializer(many=True)
    score = serializers.IntegerField()
    threshold = serializers.IntegerField()
    client_ip = serializers.CharField()
    country = serializers.CharField()
    asn = serializers.IntegerField(allow_null=True)
    method = serializers.CharField()
    is_secure = serializers.BooleanField()
    version = serializers.CharField()
    host = serializers.CharField()
    path = serializers.CharField()
    query = serializers.CharField()
    user_agent = serializers.CharField()
    referer = serializers.CharField()

    def rule_id_of(self, instance: SecurityEvent) -> UUID | None:
        return instance.rule_id


class EventGroupSerializer(NamingSerializer):
    value = serializers.CharField(help_text="As the filter of the same name takes it. Empty where it is not known.")
    count = serializers.IntegerField()
    blocked = serializers.IntegerField()
    last_seen = TimeField()
    expression = serializers.CharField(allow_null=True, help_text="For a rule that selects these requests.")

    def rule_id_of(self, instance: dict[str, Any]) -> UUID | None:
        rule_id: UUID | None = instance["rule_id"]
        return rule_id


class PeriodSerializer(Output):
    since = TimeField()
    until = TimeField()


class EventGroupsSerializer(PeriodSerializer):
    total = serializers.IntegerField(help_text="Events that are kept and fit the filters.")
    dropped = serializers.IntegerField(help_text="Verdicts of these actions and sources that have no event.")
    groups = EventGroupSerializer(many=True)


class EventBucketSerializer(Output):
    start = TimeField()
    actions = serializers.DictField(child=serializers.IntegerField())
    dropped = serializers.IntegerField(help_text="Of those, the verdicts that have no event.")


class EventTimelineSerializer(PeriodSerializer):
    step_seconds = serializers.IntegerField()
    is_exact = serializers.BooleanField(
        help_text="Whether every verdict is counted. With a filter other than action and source, only events are."
    )
    buckets = EventBucketSerializer(many=True)


class RuleHitsSerializer(Output):
    rule_id = IdField()
    hits = serializers.IntegerField(source="total")
    last_hit = TimeField(help_text="To the minute, and after a day to the hour.")


class HitsSerializer(PeriodSerializer):
    rules = RuleHitsSerializer(many=True, help_text="Those that had any, the most first.")


_FOR_EVERYONE = "Whether it is for all visitors rather than the event's address. A managed rule's always is."


class ExceptionQuery(Query):
    for_everyone = serializers.BooleanField(default=False, help_text=_FOR_EVERYONE)


class ExceptionInputSerializer(Input):
    for_everyone = serializers.BooleanField(default=False, help_text=_FOR_EVERYONE)


class ExceptionRuleSerializer(Output):
    id = IdField(allow_null=True, help_text="Null for a new rule that has not been saved.")
    description = serializers.CharField()
    expression = serializers.CharField()
    action = serializers.CharField()
    action_parameters = PartField(allow_null=True)


class EventExceptionSerializer(Output):
    summary = serializers.CharField(help_text="What it does, or why there is none.")
    phase = serializers.CharField(allow_null=True)
    rule = ExceptionRuleSerializer(allow_null=True, help_text="As it is afterwards. Null if there is no exception.")
    is_only_for_everyone = serializers.BooleanField(required=False, help_text="Because no whole addresses are kept.")
