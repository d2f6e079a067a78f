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
from tests.support.waiting import wait_for

_addresses = itertools.cycle(map(str, ipaddress.ip_network("198.18.0.0/15").hosts()))  # set aside for benchmarks


def next_address():
    return next(_addresses)


@contextmanager
def three_edges():
    with (
        tempfile.TemporaryDirectory() as folder,
        Resolver() as resolver,
        Stack(Path(folder, "data"), resolver) as stack,
    ):
        yield stack.start("--edges", "3", "--no-demo")


def wait_until_live():
    """Django must be set up for the stack."""
    from selvedge.fleet.receipts import everything_is_live

    wait_for(lambda: time.sleep(1) or everything_is_live(), "everything to go live", seconds=1800)


def record_to_change(stack, zone):
    """The record's path and name."""
    record = stack.add_record(zone, "probe", next_address()).json()["result"]
    return f"/zones/{zone['id']}/dns_records/{record['id']}", record["name"]


def time_change(stack, path, name):
    """Seconds from sending the request to its receipt. Every edge must then give the new address, at the first try."""
    address = next_address()
    started = time.perf_counter()
    saved = stack.call("PATCH", path, {"content": address})
    seconds = time.perf_counter() - started
    assert saved.headers["Selvedge-Live"] == f"{len(stack.edges)}/{len(stack.edges)}", saved.headers
    assert stack.answers(name) == [{address}] * len(stack.edges)
    return seconds


def percentile(values, share):
    """By nearest rank, so it is always a value that was measured."""
    return sorted(values)[math.ceil(share * len(values)) - 1]
