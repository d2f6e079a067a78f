"""What rewrites, request header rules and bulk redirects add to the CPU time of a proxied request."""

import statistics
import tempfile
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

from tests.bench.measure import figures_by_turns, microseconds_each, on_load_cpu, on_server_cpu, ratio_quartiles
from tests.bench.owasp_requests import browsing
from tests.bench.proxy import BODY, HOST, nginx
from tests.bench.rules import WRK_SCRIPT, made_by, send_for_a_time
from tests.edge import scopes
from tests.edge.firewall_scopes import on
from tests.edge.harness import LOOPBACK, Edge
from tests.edge.traffic_scopes import (
    BULK_REDIRECTS_KEY,
    REQUEST_RULES_KEY,
    bulk_redirects,
    by_list,
    computed,
    edit,
    listed,
    new_url,
    redirect_list,
    request_rules,
    rewrite,
)

ROUNDS = 30
LIST_SIZES = (100, 250_000)


def moves(count):
    """On the host that is asked for, so that no look-up ends early."""
    return (listed(f"{HOST}/shop/{number}/old", f"https://new.test/{number}") for number in range(count))


def contenders():
    """For each, the zone's entries and the organization's."""
    everywhere = new_url("true", computed('concat("/v2", http.request.uri.path)'))
    elsewhere = [new_url(on(f"/legacy/{number}/"), f"/new/{number}") for number in range(99)]
    headers = rewrite("true", edit("SET", "X-Real-IP", computed("ip.src")), edit("REMOVE", "Referer"))
    return {
        "no rules": ({}, {}),
        "1 rewrite": (request_rules(everywhere), {}),
        "100 rewrites, of which one matches": (request_rules(*elsewhere, everywhere), {}),
        "a rule on two request headers": (request_rules(headers), {}),
        **{
            f"{size:,} bulk redirects, of which none fits": ({}, bulk_redirects(by_list(f"of_{size}")))
            for size in LIST_SIZES
        },
    }


def status_of(edge, path):
    with closing(HTTPConnection(*edge.http)) as connection:
        connection.request("GET", path, headers={"Host": HOST})
        return connection.getresponse().status


def measure(folder, rounds):
    script, load = folder / "replay.lua", folder / "requests"
    script.write_text(WRK_SCRIPT)
    load.write_bytes(b"".join(request + b"\0" for request in made_by(browsing, 1000)))
    with (
        nginx(folder / "origin", on_load_cpu(), f"add_header Cache-Control no-store; return 200 {BODY};") as (_, port),
        Edge(folder, prefix=on_server_cpu(), addresses=[LOOPBACK]) as edge,
    ):
        site = scopes.zone("site.test", entries=scopes.proxied(HOST, scopes.origin(LOOPBACK, port)))
        organization = scopes.organization()
        for size in LIST_SIZES:
            organization.entries |= redirect_list(f"of_{size}", *moves(size))
        edge.push(scopes.platform(allowed=[f"{LOOPBACK}/32"]), organization, site)

        def cost(own, shared):
            edge.push(
                site.delta({REQUEST_RULES_KEY: None} | own), organization.delta({BULK_REDIRECTS_KEY: None} | shared)
            )
            assert status_of(edge, "/shop/7/old") == (301 if shared else 200)
            return microseconds_each(edge.pid, partial(send_for_a_time, edge.http[1], script, load))

        costs = figures_by_turns({name: partial(cost, *entries) for name, entries in contenders().items()}, rounds)
    (first, baseline), *others = costs.items()
    print(f"A browser's GET with {first}: {statistics.median(baseline):.2f} µs")
    for name, figures in others:
        low, middle, high = (ratio - 1 for ratio in ratio_quartiles(figures, baseline))
        print(f"  with {name}: {middle:+.1%} (quartiles {low:+.1%} and {high:+.1%})")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), ROUNDS)
