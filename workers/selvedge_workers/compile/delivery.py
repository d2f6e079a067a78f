"""A zone's Delivery and ErrorPages entries."""

from collections.abc import Set

from selvedge.contract import edge_pb2
from selvedge.delivery.pages import lower_pages
from selvedge.delivery.settings import lower_settings
from selvedge.delivery.topics import DELIVERY, ERROR_PAGES
from selvedge.zones.models import Zone
from selvedge_workers.compile.entries import Compilation, Compiled

DELIVERY_KEY = bytes([edge_pb2.DELIVERY])
ERROR_PAGES_KEY = bytes([edge_pb2.ERROR_PAGES])


def compile_delivery(zone: Zone, topics: Set[str], compilation: Compilation) -> None:
    if compilation.is_complete or DELIVERY in topics:
        compilation.entries[DELIVERY_KEY] = Compiled(lower_settings(zone).SerializeToString() or None, DELIVERY)
    if compilation.is_complete or ERROR_PAGES in topics:
        compilation.entries[ERROR_PAGES_KEY] = Compiled(lower_pages(zone).SerializeToString() or None, ERROR_PAGES)
