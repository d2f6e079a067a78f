from typing import Any

from rest_framework import serializers

from selvedge.api.fields import IdField, Input, NameField, OfferedChoiceField, Output, TimeField
from selvedge.api.queries import Query, direction_field, match_field
from selvedge.traffic.models import PageRule
from selvedge.traffic.page_rules.lowering import MAX_PATTERN, MAX_URL
from selvedge.traffic.serializers import RedirectTargetSerializer

MAX_PRIORITY = 1_000_000
FORWARDING = "forwarding_url"
STATUSES = ["active", "disabled"]


class PageRuleConstraintSerializer(Input):
    operator = OfferedChoiceField(["matches"], lacking={})
    value = NameField(max_length=MAX_PATTERN, help_text="A host and a path, in which `*` is any text.")


class PageRuleTargetSerializer(Input):
    target = OfferedChoiceField(["url"], lacking={}, default="url")
    constraint = PageRuleConstraintSerializer()


class ForwardingSerializer(Input):
    url = serializers.CharField(max_length=MAX_URL, help_text="`$1` is the text that the first star stood for.")
    status_code = OfferedChoiceField([301, 302, 303, 307, 308], lacking={})

    def validate_url(self, url: str) -> str:
        # That is how a pattern with `http*://` keeps the visitor's scheme.
        RedirectTargetSerializer().validate_value(url.replace("http$1://", "http://", 1))
        return url


class PageRuleActionSerializer(Input):
    id = serializers.ChoiceField([FORWARDING])
    value = ForwardingSerializer()

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and data.get("id") not in (None, FORWARDING):
            reason = "page rules only forward. Use a cache rule, a firewall rule or a zone setting"
            raise serializers.ValidationError({"id": f"{str(data['id'])[:80]} is not offered: {reason}."})
        return super().to_internal_value(data)


class PageRuleInputSerializer(Input):
    targets = serializers.ListField(child=PageRuleTargetSerializer(), min_length=1, max_length=1)
    actions = serializers.ListField(child=PageRuleActionSerializer(), min_length=1, max_length=1)
    priority = serializers.IntegerField(
        min_value=0, max_value=MAX_PRIORITY, required=False, help_text="The highest wins. By default 1."
    )
    status = OfferedChoiceField(STATUSES, lacking={}, required=False, help_text="By default disabled.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Gives the columns that were named."""
        columns = {"priority": attrs["priority"]} if "priority" in attrs else {}
        if "status" in attrs:
            columns["is_active"] = attrs["status"] == "active"
        if "targets" in attrs:
            columns["pattern"] = attrs["targets"][0]["constraint"]["value"]
        if "actions" in attrs:
            columns |= attrs["actions"][0]["value"]
        return columns


class PageRulePatchSerializer(PageRuleInputSerializer):
    """What is left out stays."""

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        fields = super().get_fields()
        fields["targets"].required = fields["actions"].required = False
        return fields


class PageRuleSerializer(Output):
    id = IdField()
    targets = PageRuleTargetSerializer(many=True)
    actions = PageRuleActionSerializer(many=True)
    priority = serializers.IntegerField()
    status = serializers.ChoiceField(STATUSES)
    created_on = TimeField()
    modified_on = TimeField()

    def to_representation(self, instance: PageRule) -> dict[str, Any]:
        shaped = {
            "targets": [{"target": "url", "constraint": {"operator": "matches", "value": instance.pattern}}],
            "actions": [{"id": FORWARDING, "value": instance}],
            "status": "active" if instance.is_active else "disabled",
        }
        return super().to_representation({**vars(instance), **shaped})


class PageRuleQuery(Query):
    status = serializers.ChoiceField(STATUSES, required=False)
    order = serializers.ChoiceField(["status", "priority"], required=False)
    direction = direction_field("desc")
    match = match_field()
