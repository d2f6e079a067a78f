"""The ZoneTls entry: a zone's settings, and who shows a certificate to whom."""

from cryptography.hazmat.primitives.serialization import Encoding

from selvedge.contract import edge_pb2
from selvedge.tls.actions.issued import client_authorities
from selvedge.tls.models import IssuedPullCertificate, PullHost
from selvedge.tls.reliance import zone_pull_upload
from selvedge.tls.settings import CIPHER_SUITES, CLIENT_CERTIFICATE_HOSTS, hsts_of
from selvedge.zones.models import Zone
from selvedge.zones.settings import Values, read_settings

MAX_CLIENT_AUTHORITIES = 8


def compile_policy(zone: Zone) -> edge_pb2.ZoneTls:
    values = read_settings(zone, "ssl")
    policy = edge_pb2.ZoneTls(
        mode=values["ssl"].upper(),
        versions=_versions(values),
        cipher_suites=[CIPHER_SUITES[name] for name in values["ciphers"]],
        refuses_http2=values["http2"] == "off",
        always_use_https=values["always_use_https"] == "on",
        hsts=_header(hsts_of(values)),
        nosniff=hsts_of(values)["nosniff"],
        origin_pull_certificate=_pull_certificate(zone, values),
        origin_pull_hosts=_pull_hosts(zone),
    )
    if (asking := values[CLIENT_CERTIFICATE_HOSTS])["hostnames"]:
        for host in asking["hostnames"]:
            policy.client_certificate_hosts.add(host=host, is_required=asking["required"])
        for authority in client_authorities(zone)[:MAX_CLIENT_AUTHORITIES]:
            policy.client_authorities.append(authority.certificate.public_bytes(Encoding.DER))
    return policy


def _versions(values: Values) -> "edge_pb2.ZoneTls.Versions":
    if values["min_tls_version"] == "1.3":
        return edge_pb2.ZoneTls.ONLY_TLS_1_3
    return edge_pb2.ZoneTls.ONLY_TLS_1_2 if values["tls_1_3"] == "off" else edge_pb2.ZoneTls.TLS_1_2_AND_1_3


def _header(hsts: Values) -> str:
    if not hsts["enabled"]:
        return ""
    flags = {"includeSubDomains": hsts["include_subdomains"], "preload": hsts["preload"]}
    return "; ".join([f"max-age={hsts['max_age']}", *(flag for flag, is_set in flags.items() if is_set)])


def _pull_certificate(zone: Zone, values: Values) -> bytes:
    """The newest upload comes before our own."""
    if uploaded := zone_pull_upload(zone):
        return uploaded.key_id.bytes
    if values["tls_client_auth"] == "on" and (issued := IssuedPullCertificate.objects.filter(zone=zone).first()):
        return issued.key_id.bytes
    return b""


def _pull_hosts(zone: Zone) -> list[edge_pb2.OriginPullHost]:
    rows = PullHost.objects.filter(zone=zone).order_by("host").values_list("host", "enabled", "certificate__key_id")
    return [
        edge_pb2.OriginPullHost(host=host, certificate=key_id.bytes if enabled and key_id else b"")
        for host, enabled, key_id in rows
    ]
