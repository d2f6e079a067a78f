"""What the benchmarks of the control plane share: a stack of three edges, and a change that is timed and verified."""

import ipaddress
import itertools
import math
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.resolver import Resolver
from tests.support.stack import Stack

_addresses = itertools.cycle(map(str, ipaddress.ip_network("198.18.0.0/15").hosts()))  # set aside for benchmarks


@contextmanager
def three_edges():
    with (
        tempfile.TemporaryDirectory() as folder,
        Resolver() as resolver,
        Stack(Path(folder, "data"), resolver) as stack,
    ):
        yield stack.start("--edges", "3", "--no-demo")


def record_to_change(stack, zone):
    """The record's path and name."""
    record = stack.add_record(zone, "probe", next(_addresses)).json()["result"]
    return f"/zones/{zone['id']}/dns_records/{record['id']}", record["name"]


def time_change(stack, path, name):
    """Seconds from sending the request to its receipt. Every edge must then give the new address, at the first try."""
    address = next(_addresses)
    started = time.perf_counter()
    saved = stack.call("PATCH", path, {"content": address})
    seconds = time.perf_counter() - started
    assert saved.headers["Selvedge-Live"] == "3/3", saved.headers
    assert stack.answers(name) == [{address}] * 3
    return seconds


def percentile(values, share):
    """By nearest rank, so it is always a value that was measured."""
    return sorted(values)[math.ceil(share * len(values)) - 1]
