"""A zone's firewall settings: their values, their defaults, and what the edges are told of them."""

from ipaddress import ip_network
from typing import Any

from rest_framework import serializers

from selvedge.accounts.ranges import RangeField
from selvedge.api.fields import OfferedChoiceField
from selvedge.contract import firewall_pb2, rules_pb2
from selvedge.firewall import under_attack
from selvedge.zones.models import Zone
from selvedge.zones.settings import Setting, read_settings, switch

# It has a route of its own.
URL_NORMALIZATION = "url_normalization"

# The lowest threat score that each level challenges.
LEVELS = {"off": 0, "essentially_off": 50, "low": 25, "medium": 15, "high": 1}
CHALLENGE_TTLS = [300, 900, 1800, 2700, 3600, 7200, 10800, 14400, 28800, 57600, 86400, 604800, 2592000, 31536000]
EXHAUSTED_ACTIONS = {"block": firewall_pb2.BLOCK, "challenge": firewall_pb2.CHALLENGE, "log": firewall_pb2.LOG}
NORMALIZATIONS = {
    "cloudflare": firewall_pb2.FirewallSettings.CLOUDFLARE,
    "rfc3986": firewall_pb2.FirewallSettings.RFC_3986,
}
MAX_TRUSTED_PROXIES = 200


class ProxyRangeField(RangeField):
    def to_internal_value(self, data: Any) -> str:
        if (text := super().to_internal_value(data)).endswith("/0"):
            raise serializers.ValidationError(f"{text} would let every visitor claim any address.")
        return text


def _say_proxies(ranges: list[str]) -> str:
    if not ranges:
        return "stopped trusting proxies"
    return f"trusted the proxies in {ranges[0] if len(ranges) == 1 else f'{len(ranges)} ranges'}"


SETTINGS = (
    Setting(
        under_attack.LEVEL,
        default="off",
        say=lambda level: f"set the security level to {level.replace('_', ' ')}",
        field=OfferedChoiceField([*LEVELS, "under_attack"], lacking={}),
        was_fixed=True,
    ),
    *under_attack.SETTINGS,
    Setting(
        "challenge_ttl",
        default=1800,
        say=lambda seconds: f"let clearances last {seconds:,} seconds",
        field=OfferedChoiceField(CHALLENGE_TTLS, lacking={}),
        was_fixed=True,
    ),
    switch("privacy_pass", "Privacy Pass", default="off", was_fixed=True),
    Setting(
        "work_budget_action",
        default="block",
        say=lambda action: f"set the verdict on requests that exhaust their work budget to {action}",
        field=OfferedChoiceField(list(EXHAUSTED_ACTIONS), lacking={}),
    ),
    Setting(
        "trusted_proxies",
        default=[],
        say=_say_proxies,
        field=serializers.ListField(child=ProxyRangeField(), max_length=MAX_TRUSTED_PROXIES),
        merge=lambda present, sent: list(dict.fromkeys(sent)),
    ),
    Setting(URL_NORMALIZATION, default="cloudflare", say=lambda kind: f"set URL normalization to {kind}"),
)


def firewall_settings(zone: Zone) -> firewall_pb2.FirewallSettings | None:
    """None if all are at their defaults."""
    values = under_attack.without_a_past_end(read_settings(zone, beside=under_attack.LEVEL))
    if all(values[each.name] == each.default for each in SETTINGS):
        return None
    return firewall_pb2.FirewallSettings(
        normalization=NORMALIZATIONS[values[URL_NORMALIZATION]],
        challenged_threat_score=LEVELS[values[under_attack.LEVEL]],
        under_attack_until=under_attack.end_for_edges(values),
        exempt_paths=values[under_attack.TERMS]["exempt_paths"],
        clearance_seconds=values["challenge_ttl"],
        accepts_privacy_pass=values["privacy_pass"] == "on",
        exhausted_action=EXHAUSTED_ACTIONS[values["work_budget_action"]],
        trusted_proxies=[
            rules_pb2.Member(text=network[0].packed, last_address=network[-1].packed)
            for network in map(ip_network, values["trusted_proxies"])
        ],
    )
