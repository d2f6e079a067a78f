import base64
import json
import re
from ipaddress import ip_address
from typing import Any
from urllib.parse import quote, urlsplit

from rest_framework import serializers

from selvedge.api.fields import Input, NamedSerializer, OfferedChoiceField, Output
from selvedge.contract.events_pb2 import Header, Visit
from selvedge.dns.names import is_host_name
from selvedge.firewall.replay.outcomes import FATES
from selvedge.rules.serializers.parts import Part, PartField
from selvedge.zones.names import to_ascii

# The edge's own limits.
MAX_HEAD_BYTES = 32 * 1024
MAX_HEADERS = 250

_TOKEN = r"[A-Za-z0-9!#$%&'*+.^_`|~-]+"
_VISIBLE_ASCII = "".join(map(chr, range(0x21, 0x7F)))
_FROM_ELSEWHERE = {"host": "url", "content-length": "body", "transfer-encoding": "body"}
_PLACES = ("city", "latitude", "longitude", "postal_code", "region_code", "subdivision_2_iso_code", "timezone")


class LinesField(serializers.DictField):
    child = serializers.RegexField(
        r"\A[^\x00-\x08\x0a-\x1f\x7f]*\Z", allow_blank=True, error_messages={"invalid": "This must be one line."}
    )

    def to_internal_value(self, data: Any) -> dict[str, str]:
        if isinstance(data, dict) and len(data) > MAX_HEADERS:
            raise serializers.ValidationError(f"There may be at most {MAX_HEADERS}.")
        for name in data if isinstance(data, dict) else ():
            if not re.fullmatch(_TOKEN, name):
                raise serializers.ValidationError(f"{name[:80]!r} is not a valid name.")
        return super().to_internal_value(data)


class TracedBodySerializer(Part):
    """One of these."""

    plain_text = serializers.CharField(allow_blank=True, trim_whitespace=False, required=False)
    json = serializers.JSONField(required=False, help_text="Also sets Content-Type, unless `headers` has that.")
    base64 = serializers.CharField(allow_blank=True, required=False)

    def validate_base64(self, text: str) -> bytes:
        try:
            return base64.b64decode(text, validate=True)
        except ValueError:
            raise serializers.ValidationError("This is not Base64.") from None

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs) > 1:
            raise serializers.ValidationError("Give only one of plain_text, json and base64.")
        return attrs


class TracedPlaceSerializer(Part):
    lacking = {
        "is_eu_country": "that follows from iso_code",
        **dict.fromkeys(_PLACES, "rules locate addresses no more closely than by country"),
    }

    iso_code = serializers.RegexField(r"\A[A-Z]{2}\Z", required=False, help_text="The country, as in `DE`.")
    continent = serializers.ChoiceField(["AF", "AN", "AS", "EU", "NA", "OC", "SA"], required=False)


class TraceContextSerializer(Part):
    lacking = {"bot_score": "Selvedge does not classify bots"}

    ip = serializers.IPAddressField(required=False, help_text="The visitor's address. The default is 192.0.2.1.")
    asn = serializers.IntegerField(min_value=0, max_value=2**32 - 1, required=False)
    geoloc = TracedPlaceSerializer(required=False)
    threat_score = serializers.IntegerField(min_value=0, max_value=100, required=False)
    skip_challenge = serializers.BooleanField(required=False, help_text="As if the visitor had passed a challenge.")


class TracedRequestSerializer(Input):
    method = serializers.RegexField(rf"\A{_TOKEN}\Z", max_length=32)
    url = serializers.CharField(max_length=MAX_HEAD_BYTES)
    protocol = OfferedChoiceField(
        ["HTTP/1.0", "HTTP/1.1", "HTTP/2"], lacking={"HTTP/3": "edges lack it"}, default="HTTP/1.1"
    )
    headers = LinesField(required=False)
    cookies = LinesField(required=False)
    body = TracedBodySerializer(required=False)
    context = TraceContextSerializer(required=False)  # type: ignore[assignment]
    skip_response = serializers.BooleanField(required=False, help_text="Either way, a trace never asks the origin.")

    def validate_url(self, url: str) -> Visit:
        try:
            parts = urlsplit(url)
            host = to_ascii(parts.hostname or "").removesuffix(".")
        except ValueError:
            parts, host = urlsplit(""), ""
        if parts.scheme not in ("http", "https") or not is_host_name(host):
            raise serializers.ValidationError("This must be a whole URL, such as https://www.example.com/path.")
        target = (parts.path or "/") + (f"?{parts.query}" if "?" in url.partition("#")[0] else "")
        # As written, so that normalization shows, but for what no client could send.
        return Visit(
            is_secure=parts.scheme == "https", host=host.encode(), target=quote(target, _VISIBLE_ASCII).encode()
        )

    def validate_headers(self, headers: dict[str, str]) -> dict[str, str]:
        for name in headers:
            if source := _FROM_ELSEWHERE.get(name.lower()):
                raise serializers.ValidationError(f"{name} follows from `{source}`.")
        return headers

    def validate(self, attrs: dict[str, Any]) -> dict[str, Visit]:
        body, context = _content(attrs.get("body", {})), attrs.get("context", {})
        visit = Visit(
            method=attrs["method"].encode(),
            version=attrs["protocol"],
            headers=[Header(name=name.encode(), value=value.encode()) for name, value in _headers(attrs, body)],
            client_address=ip_address(context.get("ip", "192.0.2.1")).packed,
            as_number=context.get("asn"),
            country=context.get("geoloc", {}).get("iso_code"),
            continent=context.get("geoloc", {}).get("continent"),
            threat_score=context.get("threat_score"),
            has_clearance=context.get("skip_challenge"),
        )
        visit.MergeFrom(attrs["url"])
        if visit.ByteSize() > MAX_HEAD_BYTES:
            raise serializers.ValidationError(
                f"The URL, headers and cookies may have {MAX_HEAD_BYTES >> 10} KiB in all."
            )
        visit.body = body
        return {"visit": visit}


def _content(body: dict[str, Any]) -> bytes:
    if "json" in body:
        return json.dumps(body["json"], ensure_ascii=False, separators=(",", ":")).encode()
    return bytes(body.get("base64") or body.get("plain_text", "").encode())


def _headers(attrs: dict[str, Any], body: bytes) -> list[tuple[str, str]]:
    headers = list(attrs.get("headers", {}).items())
    if cookies := attrs.get("cookies"):
        headers.append(("Cookie", "; ".join(f"{name}={value}" for name, value in cookies.items())))
    if "json" in attrs.get("body", {}) and all(name.lower() != "content-type" for name, _ in headers):
        headers.append(("Content-Type", "application/json"))
    if body or attrs["method"] in ("POST", "PUT", "PATCH"):
        headers.append(("Content-Length", str(len(body))))
    return headers


class TracedMatchSerializer(Output):
    field = serializers.CharField()
    text = serializers.CharField()
    rule_id = serializers.CharField(required=False, help_text="Of the managed rule that matched.")
    description = serializers.CharField(required=False)
    score = serializers.IntegerField(required=False)


class TraceItem(Output):
    step_name = serializers.CharField(help_text="The name of a phase or product, or the id of a ruleset or rule.")
    type = serializers.ChoiceField(["phase", "product", "ruleset", "rule"])
    matched = serializers.BooleanField()
    description = serializers.CharField(required=False)


class TraceActingItem(TraceItem):
    action = serializers.CharField(required=False)
    matches = TracedMatchSerializer(many=True, required=False)


class TracedManagedRuleSerializer(TraceActingItem):
    score = serializers.IntegerField(required=False)
    threshold = serializers.IntegerField(required=False)


class TracedRuleSerializer(TraceActingItem):
    """Without an `expression` if the caller may not read it."""

    expression = serializers.CharField(required=False)
    action_parameters = PartField(required=False)
    trace = TracedManagedRuleSerializer(many=True, required=False)


class TracedRulesetSerializer(TraceItem):
    name = serializers.CharField(required=False)
    kind = serializers.CharField(required=False)
    trace = TracedRuleSerializer(many=True)


class TracedPhaseSerializer(TraceActingItem):
    """A phase has a `trace`. A product (access rules, the security level, the work budget) may have an `action`."""

    trace = TracedRulesetSerializer(many=True, required=False)


class TraceSerializer(Output):
    zone = NamedSerializer()
    verdict = serializers.ChoiceField(FATES)
    status_code = serializers.IntegerField(allow_null=True, help_text="Null if the request would go to the origin.")
    target = serializers.CharField(allow_null=True, help_text="The path and the query that the origin would get.")
    notes = serializers.ListField(child=serializers.CharField())
    trace = TracedPhaseSerializer(many=True)
