"""The entries of delivery.proto as the workers would send them."""

from selvedge.contract import delivery_pb2 as pb
from selvedge.contract import edge_pb2

DELIVERY_KEY, ERROR_PAGES_KEY = bytes([edge_pb2.DELIVERY]), bytes([edge_pb2.ERROR_PAGES])


def delivery(**settings):
    return {DELIVERY_KEY: pb.Delivery(**settings).SerializeToString() or None}


def error_pages(**pages):
    """Each is named for its occasion, and is a list of texts, each with the name of the blank that follows it."""
    listed = [
        {"occasion": occasion.upper(), "parts": [{"text": text, "blank": blank} for text, blank in parts]}
        for occasion, parts in pages.items()
    ]
    return {ERROR_PAGES_KEY: pb.ErrorPages(pages=listed).SerializeToString()}
