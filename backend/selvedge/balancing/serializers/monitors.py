import re
from typing import Any

from rest_framework import serializers

from selvedge.balancing import limits
from selvedge.balancing.serializers.fields import (
    Draft,
    Optional,
    Stored,
    Unoffered,
    choice,
    headers_field,
    number,
    read_host_header,
    read_host_name,
)
from selvedge.balancing.statuses import read_statuses

TYPES = ("http", "https", "tcp")
CONNECTS = "connection_established"
# The edge refuses these too, and would keep the organization's whole change out. So it does look-alikes with `_`.
_EDGES_OWN_HEADERS = re.compile(
    "connection|content-length|expect|http2-settings|keep-alive|te|trailer|transfer-encoding|upgrade"
    "|proxy(-authenticate|-authorization|-connection)?"
)


class MonitorInputSerializer(Draft):
    type = choice(*TYPES, lacking=dict.fromkeys(("udp_icmp", "icmp_ping", "smtp"), "use a tcp monitor"))
    port = number(0, 65535, 0, "0 is each origin's own.")
    interval = number(1, 3600, 60, "Seconds between checks.")
    timeout = number(1, 60, 5, "Seconds for one attempt.")
    retries = number(0, 5, 2, "Further attempts, made at once, before a check has failed.")
    consecutive_up = number(0, 100, 0, "Good checks in a row that make an origin healthy. 0 counts as 1.")
    consecutive_down = number(0, 100, 0, "Failed checks in a row that make it unhealthy. 0 counts as 1.")
    method = serializers.CharField(default="", allow_blank=True, help_text=f"GET or HEAD. For tcp, {CONNECTS}.")
    path = serializers.CharField(default="/", allow_blank=True, max_length=limits.MAX_PATH)
    header = headers_field("By name.")
    expected_codes = serializers.CharField(default="200", allow_blank=True, max_length=200, help_text="`200, 3xx`")
    expected_body = serializers.CharField(default="", allow_blank=True, trim_whitespace=False)
    allow_insecure = serializers.BooleanField(default=False, help_text="Take any certificate.")
    probe_zone = serializers.CharField(default="", allow_blank=True, help_text="Trust this zone's origin certificates.")
    follow_redirects = Unoffered("check the redirect's target, or expect its status")

    def validate_path(self, path: str) -> str:
        if not re.fullmatch(r"/[!\"$-~]*", path := path or "/"):
            raise serializers.ValidationError("Begin with /, and write spaces, # and what is not ASCII with %.")
        return path

    def validate_header(self, header: dict[str, list[str]]) -> dict[str, list[str]]:
        hosts = read_host_header([each for name in header if name.lower() == "host" for each in header[name]])
        others = {name: values for name, values in header.items() if name.lower() != "host" and values}
        lines = [(name, value) for name, values in others.items() for value in values]
        if len(lines) > limits.MAX_MONITOR_HEADERS:
            raise serializers.ValidationError(f"Give at most {limits.MAX_MONITOR_HEADERS} headers besides Host.")
        if sum(len(f"{name}: {value}\r\n") for name, value in lines) > limits.MAX_MONITOR_HEADER_BYTES:
            raise serializers.ValidationError(f"These may have at most {limits.MAX_MONITOR_HEADER_BYTES:,} bytes.")
        for name, value in lines:
            if not re.fullmatch("[A-Za-z0-9-]+", name):
                raise serializers.ValidationError(f"{name[:80]!r} must be only letters, digits and hyphens.")
            if _EDGES_OWN_HEADERS.fullmatch(name.lower()):
                raise serializers.ValidationError(f"{name} concerns the connection, so only the edge may send it.")
            if not re.fullmatch(r"[ -~]*", value):
                raise serializers.ValidationError(f"The value of {name} must be one line of printable ASCII.")
        return {"Host": hosts, **others} if hosts else others

    def validate_expected_codes(self, text: str) -> str:
        try:
            read_statuses(text := text or "200")
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from None
        return text

    def validate_expected_body(self, text: str) -> str:
        if len(text.encode()) > limits.MAX_EXPECTED_BYTES:
            raise serializers.ValidationError(f"This may have at most {limits.MAX_EXPECTED_BYTES:,} bytes.")
        return text

    def validate_probe_zone(self, text: str) -> str:
        return text and read_host_name(text)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # A PATCH that changes the type brings the other type's method along.
        method = "GET" if attrs["method"] in ("", CONNECTS) else attrs["method"].upper()
        if method not in ("GET", "HEAD"):
            raise serializers.ValidationError({"method": "This must be GET or HEAD."})
        if attrs["type"] == "tcp":
            if unheeded := next((name for name in ("expected_body", "header") if attrs[name]), None):
                raise serializers.ValidationError({unheeded: "A tcp monitor only connects. Leave this empty."})
            method = CONNECTS
        elif method == "HEAD" and attrs["expected_body"]:
            raise serializers.ValidationError({"expected_body": "The answer to HEAD has no body."})
        return {**attrs, "method": method}


class MonitorPatchSerializer(Optional, MonitorInputSerializer):
    pass


class MonitorSerializer(Stored):
    type = serializers.ChoiceField(TYPES)
    port = serializers.IntegerField()
    interval = serializers.IntegerField()
    timeout = serializers.IntegerField()
    retries = serializers.IntegerField()
    consecutive_up = serializers.IntegerField()
    consecutive_down = serializers.IntegerField()
    method = serializers.CharField()
    path = serializers.CharField()
    header = serializers.DictField(child=serializers.ListField(child=serializers.CharField()))
    expected_codes = serializers.CharField()
    expected_body = serializers.CharField()
    allow_insecure = serializers.BooleanField()
    probe_zone = serializers.CharField()
