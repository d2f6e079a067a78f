"""The public suite `http-cache-tests`, against an edge that caches every path, and against nginx."""

import json
import re
import subprocess
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from selvedge.contract import cache_pb2, edge_pb2
from selvedge_deploy.processes import Child
from tests.bench.proxy import UPSTREAM, nginx
from tests.edge import scopes
from tests.edge.delivery_scopes import delivery
from tests.edge.firewall_scopes import expression
from tests.edge.harness import LOOPBACK, Edge, accepts, free_port

ROOT = Path(__file__).parents[2]
SUITE = ROOT / "build/cache-tests/node_modules/http-cache-tests"
MANUAL = ROOT / "docs/cache.md"
KINDS = ("required", "optimal", "check")

NGINX_CACHE = "proxy_cache_path cache keys_zone=tests:8m;"
NGINX_LOCATION = """
  proxy_pass http://origin;
  proxy_http_version 1.1;
  proxy_set_header Connection "";
  proxy_set_header Host $http_host;
  proxy_cache tests;
  proxy_cache_revalidate on;
"""


def passes(site, folder):
    """If the required tests that fail are exactly those that the manual explains."""
    folder = folder / "cache-tests"
    folder.mkdir()
    with _origin(folder) as origin:
        with _edge(folder, site.host, origin) as port:
            ours = _run(site.host, port)
        with _nginx(origin) as port:
            theirs = _run(site.host, port)
    (SUITE.parents[1] / "outcomes.json").write_text(json.dumps({"selvedge": ours, "nginx": theirs}, indent=1))
    for name, outcomes in (("Selvedge", ours), ("nginx", theirs)):
        print(f"http-cache-tests, {name}: {', '.join(_count(outcomes, kind) for kind in KINDS)}", flush=True)

    failed = {test["id"]: test["fault"] for test in ours if test["kind"] == "required" and test["fault"]}
    explained = _explained()
    for name in sorted(failed.keys() - explained):
        print(f"  {name} fails, and {MANUAL.name} does not say why: {failed[name]}")
    for name in sorted(explained - failed.keys()):
        print(f"  {name} does not fail, though {MANUAL.name} says so")
    return failed.keys() == explained


def _explained():
    table = MANUAL.read_text().partition("| Required test that fails |")[2].partition("\n\n")[0]
    return {name for row in table.splitlines()[2:] for name in re.findall("`([^`]+)`", row.split("|")[1])}


def _count(outcomes, kind):
    faults = [test["fault"] for test in outcomes if test["kind"] == kind]
    return f"{faults.count(None)} of {len(faults)} {kind}"


def _run(host, port):
    command = ["node", Path(__file__).with_suffix(".mjs"), SUITE, f"http://{host}:{port}"]
    outcomes = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=600).stdout)
    assert any(test["fault"] is None for test in outcomes), f"no test passed, so the set-up is broken: {outcomes[-1]}"
    return outcomes


@contextmanager
def _origin(folder):
    port = free_port()
    settings = {"protocol": "http", "port": port, "pidfile": folder / "origin.pid"}
    variables = [f"npm_config_{name}={value}" for name, value in settings.items()]
    origin = Child("the origin", ["env", *variables, "node", SUITE / "server/server.mjs"], folder / "origin.log")
    origin.start()
    try:
        origin.wait_until(partial(accepts, port))
        yield port
    finally:
        origin.stop()


@contextmanager
def _edge(folder, host, origin):
    """The suite's paths have no extension, and it takes a response without a lifetime for one that is not kept."""
    with Edge(folder, cores=2, addresses=[LOOPBACK]) as edge:
        zone = scopes.zone(host.partition(".")[2])
        ttl = cache_pb2.CacheTtl(mode=cache_pb2.CacheTtl.BYPASS_BY_DEFAULT)
        rule = cache_pb2.CacheRule(
            id=bytes(16), expression=expression("true"), cache=cache_pb2.CacheRule.ON, edge_ttl=ttl
        )
        policy = {bytes([edge_pb2.CACHE_POLICY]): cache_pb2.CachePolicy(rules=[rule]).SerializeToString()}
        plain = delivery(skips_compression=True)  # As in nginx. It would weaken the tags that the suite compares.
        zone.delta(scopes.proxied(host, scopes.origin(LOOPBACK, origin)) | policy | plain)
        edge.push(scopes.platform(allowed=[f"{LOOPBACK}/32"]), zone)
        processes = edge.children()
        yield edge.http[1]
        assert edge.children() == processes, f"a process of the edge died:\n{edge.log}"


@contextmanager
def _nginx(origin):
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)  # Under root, its worker runs as another user.
        upstream = NGINX_CACHE + UPSTREAM.format(address=LOOPBACK, port=origin)
        with nginx(Path(name, "nginx"), (), NGINX_LOCATION, upstream) as (_, port):
            yield port
