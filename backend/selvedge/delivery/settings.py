"""A zone's delivery settings: their values, their defaults, and what the edges are told of them."""

from ipaddress import ip_network

from rest_framework import serializers

from selvedge.accounts.ranges import RangeField
from selvedge.api import sql
from selvedge.api.fields import Input, OfferedChoiceField
from selvedge.contract import delivery_pb2
from selvedge.zones.models import Zone
from selvedge.zones.settings import Setting, Values, read_settings, switch

MAX_ALLOWED_RANGES = 100
MAX_RETRY_AFTER = 7 * 24 * 3600
PSEUDO_IPV4 = {
    "off": delivery_pb2.Delivery.OFF,
    "add_header": delivery_pb2.Delivery.ADD_HEADER,
    "overwrite_header": delivery_pb2.Delivery.OVERWRITE_HEADER,
}

_IPV6_IS_OFF = """SELECT 1 FROM delivery_deliverysetting WHERE zone_id = %s AND name = 'ipv6' AND value = '"off"'"""


class MaintenanceSerializer(Input):
    """What is left out stays as it is."""

    enabled = serializers.BooleanField(required=False)
    allowed_ips = serializers.ListField(
        child=RangeField(), max_length=MAX_ALLOWED_RANGES, required=False, help_text="The site stays open for these."
    )
    retry_after = serializers.IntegerField(
        min_value=0, max_value=MAX_RETRY_AFTER, required=False, help_text="In seconds. 0 sends no Retry-After."
    )


def _merged_maintenance(present: Values, sent: Values) -> Values:
    merged = {**present, **sent}
    return merged | {"allowed_ips": list(dict.fromkeys(merged["allowed_ips"]))}


def _say_maintenance(value: Values) -> str:
    ranges = value["allowed_ips"]
    spared = f", with {ranges[0] if len(ranges) == 1 else f'{len(ranges)} ranges'} allowed" if ranges else ""
    return f"set maintenance {'on' if value['enabled'] else 'off'}{spared}"


SETTINGS = (
    switch("compression", "compression", default="on"),
    switch("brotli", "Brotli", default="off", was_fixed=True),
    switch("automatic_https_rewrites", "Automatic HTTPS Rewrites", default="off", was_fixed=True),
    switch("ipv6", "IPv6", default="on", was_fixed=True),
    Setting(
        "pseudo_ipv4",
        default="off",
        say=lambda mode: f"set Pseudo IPv4 to {mode}",
        field=OfferedChoiceField(list(PSEUDO_IPV4), lacking={}),
        was_fixed=True,
    ),
    Setting(
        "maintenance",
        default={"enabled": False, "allowed_ips": [], "retry_after": 300},
        say=_say_maintenance,
        field=MaintenanceSerializer(),
        merge=_merged_maintenance,
    ),
)


def answers_ipv6(zone: Zone) -> bool:
    return not sql.run(_IPV6_IS_OFF, zone.id)


def lower_settings(zone: Zone) -> delivery_pb2.Delivery:
    values = read_settings(zone, beside="maintenance")
    return delivery_pb2.Delivery(
        skips_compression=values["compression"] == "off",
        offers_brotli=values["brotli"] == "on",
        upgrades_links=values["automatic_https_rewrites"] == "on",
        pseudo_ipv4=PSEUDO_IPV4[values["pseudo_ipv4"]],
        maintenance=_lower_maintenance(values["maintenance"]) if values["maintenance"]["enabled"] else None,
    )


def _lower_maintenance(value: Values) -> delivery_pb2.Maintenance:
    allowed = [
        delivery_pb2.AllowedRange(address=network.network_address.packed, prefix_length=network.prefixlen)
        for network in map(ip_network, value["allowed_ips"])
    ]
    return delivery_pb2.Maintenance(allowed=allowed, retry_after=value["retry_after"])
