from rest_framework import serializers

from selvedge.api.fields import IdField, NamedSerializer, Output, TimeField


class EdgeVitalsSerializer(Output):
    version = serializers.CharField()
    build = serializers.CharField()
    taken_on = TimeField()
    started_on = TimeField()
    cores = serializers.IntegerField()
    load = serializers.FloatField(help_text="The share of its cores that is in use, from 0 to 1.")
    requests_per_second = serializers.FloatField()
    own_errors_per_second = serializers.FloatField()
    dns_replies_per_second = serializers.FloatField()
    connections = serializers.IntegerField()
    memory_bytes = serializers.IntegerField()


class EdgeLagSerializer(Output):
    scopes = serializers.IntegerField(help_text="Zones, organizations or the platform, whose newest version it lacks.")
    since = TimeField()


class EdgeSerializer(NamedSerializer):
    control_address = serializers.CharField()
    public_addresses = serializers.ListField(child=serializers.CharField())
    probe_address = serializers.CharField()
    group = NamedSerializer(allow_null=True)
    drained = serializers.BooleanField(source="is_drained")
    filled = serializers.BooleanField(source="is_filled", help_text="False until it has first held every zone.")
    connected = serializers.BooleanField(source="is_connected")
    link_problem = serializers.CharField()
    withheld_removals = serializers.IntegerField()
    predates_https = serializers.BooleanField()
    is_outdated = serializers.BooleanField(help_text="Whether its version lacks features that zones may use.")
    knows_countries = serializers.BooleanField(help_text="Whether one of its `--geoip` files tells them.")
    knows_as_numbers = serializers.BooleanField(help_text="Likewise.")
    certified_until = TimeField(allow_null=True, help_text="Null until it has a certificate of the Edges CA.")
    vitals = EdgeVitalsSerializer(allow_null=True, help_text="Its last report. Null if it has made none.")
    vitals_are_fresh = serializers.BooleanField()
    lag = EdgeLagSerializer(allow_null=True, help_text="Null if it has all that is published.")
    refusals = serializers.IntegerField(source="refusal_count", help_text="Scopes whose newest version it refused.")
    last_crash_on = TimeField(allow_null=True)


class EdgeRefusalSerializer(Output):
    id = IdField(source="scope_id")
    kind = serializers.ChoiceField(["zone", "organization", "platform"], source="scope.kind")
    name = serializers.CharField(help_text="Empty for the platform, and for what has been deleted.")
    held_version = serializers.IntegerField(source="version")
    refused_version = serializers.IntegerField()
    reason = serializers.CharField(source="refusal")


class EdgeCrashSerializer(Output):
    id = IdField()
    count = serializers.IntegerField(help_text="How often this role crashed at this place in this build.")
    first_on = TimeField()
    last_on = TimeField()
    version = serializers.CharField()
    build = serializers.CharField()
    role = serializers.CharField()
    cause = serializers.CharField()
    backtrace = serializers.ListField(child=serializers.CharField(), help_text="Innermost first.")
