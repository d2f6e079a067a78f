from rest_framework import serializers

from selvedge.api.fields import IdField, Output, TimeField


class ManagedRuleSerializer(Output):
    id = IdField()
    number = serializers.IntegerField(help_text="Its id in the set's source, such as 942100.")
    description = serializers.CharField()
    categories = serializers.ListField(child=serializers.CharField())
    score = serializers.IntegerField(help_text="What a match adds to the anomaly score. With 0 it blocks by itself.")
    enabled = serializers.BooleanField(help_text="Without overrides.")


class ManagedProfileSerializer(Output):
    name = serializers.CharField(help_text="As `action_parameters.profiles` takes it.")
    title = serializers.CharField()


class UncompiledRuleSerializer(Output):
    number = serializers.IntegerField()
    description = serializers.CharField()
    reason = serializers.CharField()


class ManagedSetSerializer(Output):
    id = IdField()
    name = serializers.CharField()
    description = serializers.CharField()
    version = serializers.CharField(help_text="0 until the set has been compiled.")
    release = serializers.CharField(help_text="The source's own version, such as 3.3.4.")
    last_updated = TimeField(allow_null=True)
    problem = serializers.CharField(help_text="Why the operator's present files are not in use. Empty if they are.")
    categories = serializers.ListField(child=serializers.CharField())
    profiles = ManagedProfileSerializer(many=True)
    rules = ManagedRuleSerializer(many=True)
    uncompiled = UncompiledRuleSerializer(many=True)
