import re
from collections.abc import Callable
from typing import Any, TypeVar

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from selvedge.api.errors import Invalid
from selvedge.api.fields import IdField, Input, NamedSerializer, NameField, OfferedChoiceField, Output, TimeField
from selvedge.api.queries import PagedQuery, direction_field
from selvedge.dns import names
from selvedge.dns.faults import RecordFault
from selvedge.spectrum.models import Application, Connectivity, ProxyProtocol, TlsMode, Transport
from selvedge.spectrum.ports import DirectOrigin, Ports

MAX_PORTS = 1024
MAX_ORIGINS = 64
MAX_REPLY_FACTOR = 1000
CLOUDFLARES_ORIGIN_TTL = 600
ORDER_COLUMNS = {
    "protocol": ("transport", "first_port"),
    "app_id": (),
    "created_on": ("created_on",),
    "modified_on": ("modified_on",),
    "dns": ("name",),
}
_NEEDS = {ProxyProtocol.V1: Transport.TCP, ProxyProtocol.SIMPLE: Transport.UDP}

Read = TypeVar("Read")


def _read(reader: Callable[[str], Read], text: str) -> Read:
    try:
        return reader(text)
    except ValueError as fault:
        raise serializers.ValidationError(str(fault)) from None


@extend_schema_field({"oneOf": [{"type": "integer"}, {"type": "string"}]})
class PortsField(serializers.Field[Ports, Any, int | str, Any]):
    """One port is a number, and a range is text."""

    def to_internal_value(self, data: Any) -> Ports:
        return _read(Ports.read, str(data))

    def to_representation(self, value: Ports) -> int | str:
        return value.first if value.first == value.last else str(value)


class DirectOriginField(serializers.CharField):
    def run_validation(self, data: Any = None) -> Any:
        return _read(DirectOrigin.read, super().run_validation(data))


class SpectrumDnsSerializer(Input):
    type = serializers.ChoiceField(["CNAME", "ADDRESS"], default="CNAME")
    name = serializers.CharField(max_length=1024)


class SpectrumOriginDnsSerializer(Input):
    name = serializers.CharField(max_length=1024)
    type = OfferedChoiceField(
        [""],
        lacking=dict.fromkeys(("A", "AAAA", "SRV"), "edges look up both A and AAAA, which an empty type asks for"),
        default="",
    )
    ttl = serializers.IntegerField(default=CLOUDFLARES_ORIGIN_TTL)

    def validate_name(self, text: str) -> str:
        try:
            name = "" if text == "@" else names.target_from_api(text, "")
        except RecordFault as fault:
            raise serializers.ValidationError(fault.message) from None
        if not name or not names.is_host_name(name) or names.looks_like_address(name):
            raise serializers.ValidationError("This needs a host name. An address goes in origin_direct.")
        return name

    def validate_ttl(self, ttl: int) -> int:
        if ttl != CLOUDFLARES_ORIGIN_TTL:
            raise serializers.ValidationError("This is not offered: edges follow the TTL of the origin's records.")
        return ttl


class SpectrumEdgeIpsSerializer(Input):
    type = OfferedChoiceField(
        ["dynamic"], lacking={"static": "applications share the edges' addresses"}, default="dynamic"
    )
    connectivity = serializers.ChoiceField(Connectivity.choices, default=Connectivity.ALL)
    ips = serializers.ListField(child=serializers.CharField(), required=False, write_only=True)

    def validate_ips(self, addresses: list[str]) -> list[str]:
        if addresses:
            raise serializers.ValidationError("This is not offered: applications share the edges' addresses.")
        return addresses


class SpectrumApplicationInputSerializer(Input):
    protocol = serializers.CharField(max_length=30, help_text="Such as `tcp/22` or `udp/1000-2000`.")
    dns = SpectrumDnsSerializer()
    origin_direct = serializers.ListField(child=DirectOriginField(max_length=100), max_length=MAX_ORIGINS, default=list)
    origin_dns = SpectrumOriginDnsSerializer(required=False)
    origin_port = PortsField(required=False)
    tls = serializers.ChoiceField(TlsMode.choices, default=TlsMode.OFF)
    proxy_protocol = serializers.ChoiceField(ProxyProtocol.choices, default=ProxyProtocol.OFF)
    ip_firewall = serializers.BooleanField(default=False)
    edge_ips = SpectrumEdgeIpsSerializer(required=False)
    traffic_type = OfferedChoiceField(
        ["direct"], lacking=dict.fromkeys(("http", "https"), "HTTP goes through a proxied DNS record"), default="direct"
    )
    argo_smart_routing = serializers.BooleanField(default=False)
    virtual_network_id = serializers.CharField(required=False, allow_blank=True)

    def validate_protocol(self, text: str) -> tuple[str, Ports]:
        if not (found := re.fullmatch(r"(tcp|udp)\s*/(.*)", text.lower())):
            raise serializers.ValidationError("Give a transport and ports, such as tcp/22 or udp/1000-2000.")
        ports = _read(Ports.read, found[2])
        if len(ports.each) > MAX_PORTS:
            raise serializers.ValidationError(f"An application may have at most {MAX_PORTS:,} ports.")
        return found[1], ports

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Gives the model's columns."""
        transport, ports = attrs["protocol"]
        for lacking in ("argo_smart_routing", "virtual_network_id"):
            if attrs.get(lacking):
                raise Invalid(f"{lacking} is not offered: edges connect straight to origins.", pointer=f"/{lacking}")
        if transport == Transport.UDP and attrs["tls"] != TlsMode.OFF:
            raise Invalid("TLS needs TCP.", pointer="/tls")
        if (needed := _NEEDS.get(attrs["proxy_protocol"], transport)) != transport:
            message = f"The proxy protocol {attrs['proxy_protocol']} needs {needed.upper()}."
            raise Invalid(message, pointer="/proxy_protocol")
        return {
            "name": attrs["dns"]["name"],
            "dns_type": attrs["dns"]["type"],
            "connectivity": attrs.get("edge_ips", {}).get("connectivity", Connectivity.ALL),
            "transport": transport,
            "first_port": ports.first,
            "last_port": ports.last,
            **_origin_columns(attrs, transport, ports),
            **{name: attrs[name] for name in ("tls", "proxy_protocol", "ip_firewall")},
        }


def _require_fit(origin: Ports, edge: Ports, pointer: str) -> None:
    if len(origin.each) not in (1, len(edge.each)):
        message = f"The origin needs one port, or as many as the edge's {len(edge.each):,}, not {len(origin.each):,}."
        raise Invalid(message, pointer=pointer)


def _origin_columns(attrs: dict[str, Any], transport: str, ports: Ports) -> dict[str, Any]:
    direct: list[DirectOrigin] = attrs["origin_direct"]
    if bool(direct) == ("origin_dns" in attrs):
        raise Invalid("Give either origin_direct or origin_dns.", pointer="/origin_direct")
    if ("origin_port" in attrs) != ("origin_dns" in attrs):
        raise Invalid("origin_dns and origin_port go together.", pointer="/origin_port")
    if not direct:
        _require_fit(attrs["origin_port"], ports, "/origin_port")
    for index, origin in enumerate(direct):
        if origin.transport != transport:
            raise Invalid(f"{origin} must start with {transport}://.", pointer=f"/origin_direct/{index}")
        _require_fit(origin.ports, ports, f"/origin_direct/{index}")
    return {
        "origin_direct": list(dict.fromkeys(map(str, direct))),
        "origin_name": attrs.get("origin_dns", {}).get("name", ""),
        "origin_port": str(attrs.get("origin_port", "")),
    }


class SpectrumApplicationSerializer(Output):
    id = IdField()
    protocol = serializers.CharField()
    dns = SpectrumDnsSerializer()
    origin_direct = serializers.ListField(child=serializers.CharField(), required=False)
    origin_dns = SpectrumOriginDnsSerializer(required=False)
    origin_port = PortsField(required=False)
    tls = serializers.ChoiceField(TlsMode.choices)
    proxy_protocol = serializers.ChoiceField(ProxyProtocol.choices)
    ip_firewall = serializers.BooleanField()
    edge_ips = SpectrumEdgeIpsSerializer()
    traffic_type = serializers.CharField()
    argo_smart_routing = serializers.BooleanField()
    created_on = TimeField()
    modified_on = TimeField()
    problems = serializers.ListField(child=serializers.CharField(), help_text="What keeps clients from reaching it.")


def described(application: Application, problems: list[str]) -> dict[str, Any]:
    """For SpectrumApplicationSerializer."""
    origin: dict[str, Any]
    if application.origin_name:
        origin = {"origin_dns": {"name": application.origin_name}, "origin_port": Ports.read(application.origin_port)}
    else:
        origin = {"origin_direct": application.origin_direct}
    same = ("id", "protocol", "tls", "proxy_protocol", "ip_firewall", "created_on", "modified_on")
    return {
        **{name: getattr(application, name) for name in same},
        **origin,
        "dns": {"type": application.dns_type, "name": application.name},
        "edge_ips": {"connectivity": application.connectivity},
        "traffic_type": "direct",
        "argo_smart_routing": False,
        "problems": problems,
    }


class SpectrumApplicationQuery(PagedQuery):
    order = serializers.ChoiceField(list(ORDER_COLUMNS), default="dns")
    direction = direction_field()


class AllotmentEditSerializer(Input):
    ports = PortsField(required=False)
    udp_reply_factor = serializers.IntegerField(min_value=1, max_value=MAX_REPLY_FACTOR, required=False)
    comment = NameField(allow_blank=True, required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ports := attrs.pop("ports", None):
            attrs |= {"first_port": ports.first, "last_port": ports.last}
        return attrs


class AllotteeSerializer(Input):
    id = IdField()


class AllotmentInputSerializer(AllotmentEditSerializer):
    account = AllotteeSerializer()
    ports = PortsField()


class AllotmentSerializer(Output):
    id = IdField()
    ports = serializers.CharField()
    udp_reply_factor = serializers.IntegerField()


class OperatorAllotmentSerializer(AllotmentSerializer):
    account = NamedSerializer()
    comment = serializers.CharField()
    created_on = TimeField()
    modified_on = TimeField()
    problems = serializers.ListField(child=serializers.CharField(), help_text="Edges that do not listen on it.")
