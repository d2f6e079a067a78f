from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from selvedge.api.fields import Output
from selvedge.moving.instructions import Purpose
from selvedge.moving.origins import Mode, Verdict
from selvedge.moving.readiness import CHECK_IDS, Readiness
from selvedge.moving.readiness.findings import Outcome

MODES = [mode.value for mode in Mode]


class OutsideRecordSerializer(Output):
    purpose = serializers.ChoiceField([purpose.value for purpose in Purpose])
    type = serializers.CharField()
    name = serializers.CharField()
    content = serializers.CharField()
    is_safe = serializers.BooleanField(help_text="False while adding it would send visitors to an error.")


class MoveSerializer(Output):
    records = OutsideRecordSerializer(many=True, help_text="To add at the host that has the zone's DNS.")
    proxied_count = serializers.IntegerField()
    uncertified_count = serializers.IntegerField(help_text="The names that some edge cannot serve over HTTPS yet.")
    held_names = serializers.ListField(
        child=serializers.CharField(), help_text="They answer with the origin until a certificate covers them."
    )
    held_count = serializers.IntegerField()


class ProbedOriginSerializer(Output):
    host = serializers.CharField()
    origin = serializers.SerializerMethodField(help_text="Null for a caller who may not read DNS records.")
    modes = serializers.ListField(child=serializers.ChoiceField(MODES), help_text="Those that work.")
    redirects_to_https = serializers.BooleanField()
    detail = serializers.CharField()

    def get_origin(self, verdict: Verdict) -> str | None:
        return verdict.origin if self.context["shows_origins"] else None


class OriginProbeSerializer(Output):
    mode = serializers.ChoiceField(MODES, allow_null=True, help_text="The strictest that works, if any is known to.")
    reason = serializers.CharField()
    redirects_to_https = serializers.BooleanField(help_text="Whether the mode flexible would loop.")
    proxied_names = serializers.IntegerField()
    origins = ProbedOriginSerializer(many=True)


class ReadinessFindingSerializer(Output):
    severity = serializers.ChoiceField([Outcome.WARNING.value, Outcome.FAILED.value])
    name = serializers.CharField()
    problem = serializers.CharField()
    remedy = serializers.CharField()


class ReadinessCheckSerializer(Output):
    id = serializers.ChoiceField(CHECK_IDS)
    status = serializers.ChoiceField([outcome.value for outcome in Outcome])
    summary = serializers.CharField()
    findings = ReadinessFindingSerializer(many=True)


class ReadinessSerializer(Output):
    is_ready = serializers.BooleanField(help_text="Whether no check failed.")
    checks = serializers.SerializerMethodField()

    @extend_schema_field(ReadinessCheckSerializer(many=True))
    def get_checks(self, readiness: Readiness) -> Any:
        reports = [{"id": check_id, **vars(report)} for check_id, report in readiness.reports.items()]
        return ReadinessCheckSerializer(reports, many=True).data
