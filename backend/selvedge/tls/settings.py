"""A zone's TLS settings: their values, their defaults, and which of them contradict one another."""

from typing import Any

from rest_framework import serializers

from selvedge.api.errors import Invalid
from selvedge.api.fields import Input, OfferedChoiceField
from selvedge.zones.settings import Setting, Values, switch

# These three have routes of their own.
UNIVERSAL_SSL = "universal_ssl"
CLIENT_CERTIFICATE_HOSTS = "client_certificate_hosts"
UPLOADED_PULLS = "origin_tls_client_auth"

# OpenSSL's names, and IANA's numbers.
CIPHER_SUITES = {
    "ECDHE-ECDSA-AES128-GCM-SHA256": 0xC02B,
    "ECDHE-ECDSA-AES256-GCM-SHA384": 0xC02C,
    "ECDHE-ECDSA-CHACHA20-POLY1305": 0xCCA9,
    "ECDHE-RSA-AES128-GCM-SHA256": 0xC02F,
    "ECDHE-RSA-AES256-GCM-SHA384": 0xC030,
    "ECDHE-RSA-CHACHA20-POLY1305": 0xCCA8,
}
MAX_HSTS_AGE = 2**31 - 1
_RETIRED = "TLS 1.0 and 1.1 are retired (RFC 8996), and the edges speak neither"


class CipherField(serializers.ChoiceField):
    def __init__(self) -> None:
        super().__init__(list(CIPHER_SUITES))

    def to_internal_value(self, data: Any) -> str:
        if (name := str(data)) in CIPHER_SUITES:
            return name
        if name.startswith(("AEAD-", "TLS_AES_", "TLS_CHACHA20_")):
            raise serializers.ValidationError(f"{name[:60]} belongs to TLS 1.3, whose suites cannot be chosen.")
        raise serializers.ValidationError(f"{name[:60]!r} is not offered. Choose from {', '.join(CIPHER_SUITES)}.")


class StrictTransportSecuritySerializer(Input):
    enabled = serializers.BooleanField(required=False)
    max_age = serializers.IntegerField(min_value=0, max_value=MAX_HSTS_AGE, required=False, help_text="In seconds.")
    include_subdomains = serializers.BooleanField(required=False)
    preload = serializers.BooleanField(required=False)
    nosniff = serializers.BooleanField(required=False)


class SecurityHeaderSerializer(Input):
    """What is left out stays as it is."""

    strict_transport_security = StrictTransportSecuritySerializer()


def hsts_of(values: Values) -> Values:
    hsts: Values = values["security_header"]["strict_transport_security"]
    return hsts


def _merged_header(present: Values, sent: Values) -> Values:
    return {name: present[name] | sent[name] for name in present}


def _say_header(value: Values) -> str:
    hsts = value["strict_transport_security"]
    state = f"on for {hsts['max_age']:,} seconds" if hsts["enabled"] else "off"
    return f"set HSTS {state} and nosniff {'on' if hsts['nosniff'] else 'off'}"


def _say_hosts(value: Values) -> str:
    if not (count := len(value["hostnames"])):
        return "stopped asking for client certificates"
    where = value["hostnames"][0] if count == 1 else f"{count:,} hosts"
    return f"{'required' if value['required'] else 'asked for'} a client certificate on {where}"


_NO_HSTS = {"enabled": False, "max_age": 0, "include_subdomains": False, "preload": False, "nosniff": False}
SETTINGS = (
    Setting(
        "ssl",
        default="flexible",
        say=lambda mode: f"set the SSL mode to {mode}",
        field=OfferedChoiceField(
            ["off", "flexible", "full", "strict"],
            lacking={
                "origin_pull": "a request over HTTP reaches the origin over HTTP. Use strict and always_use_https"
            },
        ),
    ),
    Setting(
        "min_tls_version",
        default="1.2",
        say=lambda version: f"set the minimum TLS version to {version}",
        field=OfferedChoiceField(["1.2", "1.3"], lacking={"1.0": _RETIRED, "1.1": _RETIRED}),
    ),
    switch("tls_1_3", "TLS 1.3", default="on", lacking={"zrt": "a request that is sent as early data can be replayed"}),
    Setting(
        "ciphers",
        default=[],
        say=lambda names: f"set the cipher suites to {', '.join(names) or 'the default'}",
        field=serializers.ListField(child=CipherField(), max_length=100),
        merge=lambda present, sent: list(dict.fromkeys(sent)),
    ),
    switch("http2", "HTTP/2", default="on"),
    switch("always_use_https", "Always Use HTTPS", default="off"),
    Setting(
        "security_header",
        default={"strict_transport_security": _NO_HSTS},
        say=_say_header,
        field=SecurityHeaderSerializer(),
        merge=_merged_header,
    ),
    switch("tls_client_auth", "authenticated origin pulls", default="off"),
    Setting(UNIVERSAL_SSL, default=True, say=lambda is_on: f"turned Universal SSL {'on' if is_on else 'off'}"),
    Setting(CLIENT_CERTIFICATE_HOSTS, default={"hostnames": [], "required": True}, say=_say_hosts),
    Setting(
        UPLOADED_PULLS,
        default=False,
        say=lambda is_on: f"turned origin pulls with the uploaded certificate {'on' if is_on else 'off'}",
    ),
)


def refuse_contradictions(values: Values) -> None:
    if values["min_tls_version"] == "1.3" and values["tls_1_3"] == "off":
        raise Invalid("With a minimum version of 1.3 and TLS 1.3 off, no visitor could connect.")
    if values["ssl"] != "off":
        return
    off = "The SSL mode off sends visitors to HTTP"
    if values["always_use_https"] == "on":
        raise Invalid(f"{off} and Always Use HTTPS sends them back, so together they would loop.")
    if (hsts := hsts_of(values))["enabled"] and hsts["max_age"]:
        raise Invalid(f"{off} and HSTS has their browsers go back, so together they would loop.")
    if (asking := values[CLIENT_CERTIFICATE_HOSTS])["hostnames"] and asking["required"]:
        raise Invalid(f"{off}, where none could show the client certificate that {asking['hostnames'][0]} requires.")
