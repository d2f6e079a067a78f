from typing import Any

from rest_framework import serializers

from selvedge.analytics.models import Topic
from selvedge.analytics.tail import MAX_FILTER_BYTES
from selvedge.analytics.top_lists import MAX_VALUES, ZONES
from selvedge.api.fields import IdField, NamedSerializer, Output, TimeField
from selvedge.api.queries import Query
from selvedge.firewall.events.filters import PeriodQuery

TIMESERIES = "timeseries"


class TopQuery(PeriodQuery):
    limit = serializers.IntegerField(min_value=1, default=10, help_text=f"At most {MAX_VALUES} are given.")


class ExportQuery(PeriodQuery):
    table = serializers.ChoiceField([TIMESERIES, *Topic.values, ZONES], default=TIMESERIES)


def _filter(**options: Any) -> serializers.CharField:
    return serializers.CharField(required=False, max_length=MAX_FILTER_BYTES, **options)


class TailQuery(Query):
    cursor = serializers.RegexField(
        r"^[0-9a-f]{16}(-[0-9]{1,18}){2}$",
        required=False,
        help_text="The last answer's. Without it, the tail starts now.",
    )
    status = serializers.RegexField(r"^[1-9]([0-9]{2}|xx)$", required=False, help_text="As `404` or `5xx`.")
    method = _filter()
    host = _filter()
    path__contains = _filter(trim_whitespace=False)
    client_ip = serializers.IPAddressField(required=False, help_text="As the tail shows it.")
    country = _filter()
    cache_status = _filter()
    only_threats = serializers.BooleanField(required=False)


class BandwidthSerializer(Output):
    all = serializers.IntegerField()
    cached = serializers.IntegerField()
    uncached = serializers.IntegerField()


class RequestCountsSerializer(BandwidthSerializer):
    http_status = serializers.DictField(child=serializers.IntegerField())


class ThreatCountsSerializer(Output):
    all = serializers.IntegerField(help_text="Requests that were blocked or challenged.")


class OriginFiguresSerializer(Output):
    responses = serializers.IntegerField(help_text="How many were timed.")
    failures = serializers.IntegerField(help_text="Answers of 520 to 526 and 530: no origin gave one.")
    p50_ms = serializers.FloatField(allow_null=True)
    p90_ms = serializers.FloatField(allow_null=True)
    p99_ms = serializers.FloatField(allow_null=True)


class DnsCountsSerializer(Output):
    queries = serializers.IntegerField()


class PeriodSerializer(Output):
    since = TimeField()
    until = TimeField()


class FiguresSerializer(PeriodSerializer):
    requests = RequestCountsSerializer()
    bandwidth = BandwidthSerializer(help_text="Bytes of bodies, as they were sent to visitors.")
    threats = ThreatCountsSerializer()
    origin = OriginFiguresSerializer()
    dns = DnsCountsSerializer()


class AnalyticsSerializer(PeriodSerializer):
    step_seconds = serializers.IntegerField()
    totals = FiguresSerializer()
    timeseries = FiguresSerializer(many=True, help_text="Every bucket, empty or not. The last may not be over.")


class TopEntrySerializer(Output):
    value = serializers.CharField()
    requests = serializers.IntegerField()
    zone = NamedSerializer(allow_null=True, help_text="Only in the lists of paths and of zones.")


class TopListSerializer(Output):
    is_estimate = serializers.BooleanField(help_text="If so, it rests on a sample, and rare values are missing.")
    entries = TopEntrySerializer(many=True)


class TopListsSerializer(PeriodSerializer):
    requests = serializers.IntegerField(help_text="All in the period.")

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        return super().get_fields() | {name: TopListSerializer() for name in (*Topic.values, ZONES)}


class MarkAuthorSerializer(Output):
    email = serializers.CharField(help_text="Empty if the platform made the change.")


class MarkSerializer(Output):
    id = IdField()
    created_on = TimeField()
    summary = serializers.CharField()
    actor = MarkAuthorSerializer()
    zone = NamedSerializer(allow_null=True)


class MarksSerializer(PeriodSerializer):
    total = serializers.IntegerField(help_text="More than are listed, if there were too many.")
    changes = MarkSerializer(many=True, help_text="Newest first.")


class TailLineSerializer(Output):
    id = serializers.CharField()
    occurred_at = serializers.DateTimeField()
    ray_id = serializers.CharField()
    zone_id = serializers.CharField()
    client_ip = serializers.CharField(help_text="Truncated or empty, if `visitor_addresses` says so.")
    country = serializers.CharField()
    method = serializers.CharField()
    host = serializers.CharField()
    path = serializers.CharField()
    query = serializers.CharField()
    is_secure = serializers.BooleanField()
    version = serializers.CharField()
    status = serializers.IntegerField()
    bytes = serializers.IntegerField()
    cache_status = serializers.CharField(help_text="As in `CF-Cache-Status`, or empty.")
    is_threat = serializers.BooleanField()
    duration_ms = serializers.FloatField()
    origin_ms = serializers.FloatField(allow_null=True)
    user_agent = serializers.CharField()
    referer = serializers.CharField()


class TailSerializer(Output):
    cursor = serializers.CharField()
    skipped = serializers.IntegerField(help_text="Fitting requests since the cursor for which there was no room.")
    requests = TailLineSerializer(many=True, help_text="Oldest first.")
