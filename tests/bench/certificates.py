"""With 10,000 certificates: the edge's memory beside nginx's, and the time from an upload to its being served."""

import argparse
import os
import ssl
import time

import django
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from django.db import transaction

from tests.bench.control_plane import percentile, three_edges
from tests.bench.measure import memory_megabytes, print_ratio
from tests.bench.tls_servers import tls_servers
from tests.edge.tls_scopes import Ca
from tests.support.waiting import wait_for

CERTIFICATES_PER_ZONE = 100
WARM_UP = 10


def compare_memory(count):
    """Every certificate is used once, since the edge loads none before."""
    with tls_servers() as servers:
        hosts = [f"www.site{number}.test" for number in range(count)]
        leaves = [servers.authority.issue(host) for host in hosts]
        costs = {}
        for name, start in {"Selvedge": servers.edge, "nginx": servers.nginx}.items():
            with start(leaves) as server:
                servers.shake_hands(server.port, hosts)
                costs[name] = memory_megabytes(server.pid)
    print_ratio(f"Memory with {count:,} certificates (goal: under half)", costs, unit="MB")


def add_certificates(stack, authority, zone_count):
    """Through the actions that the API calls. The stack's own workers publish and push them. Returns the zones."""
    from selvedge.changes.actors import SYSTEM
    from selvedge.changes.recording import changing
    from selvedge.fleet.receipts import everything_is_live
    from selvedge.organizations.models import Organization
    from selvedge.tls.actions.custom import upload_certificate
    from selvedge.tls.actions.packs import set_universal_ssl
    from selvedge.tls.uploads import Upload
    from selvedge.zones.actions import create_zone

    organization, zones = Organization.objects.get(id=stack.account), []
    for number in range(zone_count):
        with transaction.atomic():
            zones.append(zone := create_zone(organization, f"site{number}.test", actor=SYSTEM))
            with changing(zone, actor=SYSTEM):
                set_universal_ssl(zone, False, actor=SYSTEM)
                for host in range(CERTIFICATES_PER_ZONE):
                    leaf = authority.issue(f"host{host}.{zone.name}")
                    upload = Upload([leaf.certificate], leaf.key, notes=[], text="")
                    upload_certificate(zone, upload, "force", actor=SYSTEM)
    wait_for(lambda: time.sleep(0.5) or everything_is_live(), "the certificates to go live", seconds=1800)
    return zones


def time_upload(stack, zone, leaf, context):
    """Seconds from sending the request until each edge has shown the new certificate, at the first try."""
    key = leaf.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()
    body = {"certificate": leaf.pem, "private_key": key, "bundle_method": "force", "type": "sni_custom"}
    started = time.perf_counter()
    stack.call("POST", f"/zones/{zone.id.hex}/custom_certificates", body)
    shown = [edge.certificate(leaf.names[0], context) for edge in stack.edges]
    seconds = time.perf_counter() - started
    assert shown == [leaf.certificate] * 3
    return seconds


def measure_uploads(count, samples):
    authority = Ca()
    context = ssl.create_default_context(cadata=authority.pem)
    with three_edges() as stack:
        os.environ.update(stack.environment)
        django.setup()
        zones = add_certificates(stack, authority, count // CERTIFICATES_PER_ZONE)
        assert all(stack.edges[0].certificate(f"host0.{zone.name}", context) for zone in zones)
        times = []
        for turn in range(WARM_UP + samples):
            zone = zones[turn % len(zones)]
            times.append(time_upload(stack, zone, authority.issue(f"new{turn}.{zone.name}"), context))
    p50, p99 = (1000 * percentile(times[WARM_UP:], share) for share in (0.5, 0.99))
    print(f"Upload to served on three edges, among {count:,} (goal: 250 ms): p50 {p50:.0f} ms, p99 {p99:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--certificates", type=int, default=10_000, help=f"a multiple of {CERTIFICATES_PER_ZONE}")
    parser.add_argument("--samples", type=int, default=100)
    options = parser.parse_args()
    compare_memory(options.certificates)
    measure_uploads(options.certificates, options.samples)


if __name__ == "__main__":
    main()
