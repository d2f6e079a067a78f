from rest_framework import serializers

from selvedge.api.fields import IdField, NamedSerializer, Output
from selvedge.balancing.health import STATES


class OriginSightingSerializer(Output):
    name = serializers.CharField(help_text="The edge's.")
    state = serializers.ChoiceField(STATES)
    since = serializers.DateTimeField()
    failure_reason = serializers.CharField()
    response_code = serializers.IntegerField(help_text="Of the last check, or 0.")
    rtt_ms = serializers.IntegerField()
    outstanding_requests = serializers.IntegerField()


class OriginStatusSerializer(Output):
    name = serializers.CharField()
    address = serializers.CharField()
    port = serializers.IntegerField()
    header = serializers.DictField(child=serializers.ListField(child=serializers.CharField()))
    edges = OriginSightingSerializer(many=True)


class PoolSightingSerializer(Output):
    name = serializers.CharField(help_text="The edge's.")
    healthy = serializers.BooleanField()


class PoolStatusSerializer(NamedSerializer):
    edges = PoolSightingSerializer(many=True)
    origins = OriginStatusSerializer(many=True, help_text="In the pool's order.")


class OriginVerdictSerializer(Output):
    healthy = serializers.BooleanField()
    failure_reason = serializers.CharField()
    response_code = serializers.IntegerField()
    rtt = serializers.CharField()


class EdgeVerdictSerializer(Output):
    healthy = serializers.BooleanField()
    origins = serializers.ListField(child=serializers.DictField(child=OriginVerdictSerializer()))


class PoolHealthSerializer(Output):
    pool_id = IdField()
    pop_health = serializers.DictField(child=EdgeVerdictSerializer(), help_text="By the edge's name.")
