from rest_framework import serializers

from selvedge.api.fields import Input, Output
from selvedge.quotas.resources import RESOURCES


class QuotasInputSerializer(Input):
    limits = serializers.DictField(
        child=serializers.IntegerField(allow_null=True),
        help_text="By a resource's name. Null is no limit. For one that is left out, an organization has the default.",
    )


class QuotaResourceSerializer(Output):
    name = serializers.ChoiceField(list(RESOURCES))
    label = serializers.CharField()  # type: ignore[assignment]


class QuotasSerializer(Output):
    limits = serializers.DictField(child=serializers.IntegerField(allow_null=True))
    resources = QuotaResourceSerializer(many=True, help_text="All that can have one.")


class QuotaUsageSerializer(QuotaResourceSerializer):
    used = serializers.IntegerField()
    limit = serializers.IntegerField(allow_null=True, help_text="Null if there is none.")
