"""What sets the zones of the platform's own hosts apart: their names lead to the API, on the edge's own machine."""

from ipaddress import ip_address

from django.conf import settings

from selvedge.contract import delivery_pb2, edge_pb2
from selvedge.delivery.topics import DELIVERY
from selvedge.tls.topics import POLICY
from selvedge_workers.compile.delivery import DELIVERY_KEY
from selvedge_workers.compile.entries import Compilation, Compiled
from selvedge_workers.compile.tls import POLICY_KEY

_POLICY = edge_pb2.ZoneTls(mode=edge_pb2.ZoneTls.FLEXIBLE, always_use_https=True)
# The API's answers hold secrets beside what the request said, which compression would give away (BREACH).
_DELIVERY = delivery_pb2.Delivery(skips_compression=True)


def lead_to_the_api(compilation: Compilation) -> None:
    """Call it once the zone's other entries are compiled."""
    entries = compilation.entries
    entries[POLICY_KEY] = Compiled(_POLICY.SerializeToString(), POLICY)
    entries[DELIVERY_KEY] = Compiled(_DELIVERY.SerializeToString(), DELIVERY)
    for key, compiled in entries.items():
        if key[0] == edge_pb2.NAME and compiled.value and settings.DASHBOARD_PORT:
            name = edge_pb2.Name.FromString(compiled.value)
            name.origins.add(address=ip_address("127.0.0.1").packed, port=settings.DASHBOARD_PORT)
            entries[key] = compiled._replace(value=name.SerializeToString())
