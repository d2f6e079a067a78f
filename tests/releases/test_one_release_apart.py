"""The last release's real edge and workers, built from git's history, with today's."""

import subprocess

import pytest

from selvedge import bundled
from selvedge_deploy.demo import HOST
from tests.releases import observing
from tests.releases.furnishing import furnish
from tests.support.conformance import thorough
from tests.support.resolver import Resolver
from tests.support.stack import Stack
from tests.support.waiting import wait_for

LAST_RELEASE = "7683da6"
BUILD = """
    mkdir -p "$2"
    [ -e "$2/pyproject.toml" ] || git archive "$1" | tar --extract --directory="$2"
    cd "$2"
    deploy/generate-contract edge-agent/proto backend/selvedge/contract
    [ -e build/build.ninja ] || meson setup build edge-agent --buildtype=plain
    ninja -C build selvedge-edge
"""

pytestmark = [thorough, pytest.mark.timeout(1200)]


@pytest.fixture(scope="module")
def release():
    folder = bundled.CHECKOUT / "build" / "releases" / LAST_RELEASE
    subprocess.run(["sh", "-ec", BUILD, "build", LAST_RELEASE, folder], cwd=bundled.CHECKOUT, check=True)
    return folder


def test_either_may_be_upgraded_first_and_an_edge_may_be_taken_back(release, tmp_path):
    old = {
        "edges": {"SELVEDGE_EDGE_BINARY": str(release / "build/selvedge-edge")},
        "workers": {"PYTHONPATH": ":".join(str(release / part) for part in ("backend", "workers", "deploy"))},
    }
    today = {"SELVEDGE_EDGE_BINARY": str(bundled.edge_binary()), "SELVEDGE_DASHBOARD_DIR": str(bundled.dashboard())}
    then = None
    for number, behind in enumerate([("edges", "workers"), ("workers",), ("edges",)]):
        settings = today | {name: value for part in behind for name, value in old[part].items()}
        with Resolver() as resolver, Stack(tmp_path / "data", resolver, settings) as stack:
            stack.start("--edges=1")
            has_new_routes = stack.client.get("/operator/edge_groups").is_success
            assert has_new_routes == ("workers" not in behind)
            if not then:
                zone = furnish(stack)
                stack.wait_until_whole()
                paths = observing.routes(stack, zone, has_newest=False)
                then = {"served": observing.served(stack.edges[0]), "listed": observing.listed(stack, paths)}
            assert observing.lost(then["listed"], observing.listed(stack, paths)) == []

            record = {"name": f"step{number}", "type": "A", "content": "198.51.100.1"}
            assert stack.call("POST", f"{zone}/dns_records", record).headers["Selvedge-Live"] == "1/1"
            assert stack.answers(f"step{number}.shop.test") == [{"198.51.100.1"}]
            rule = {"expression": f'http.request.uri.path in {{"/banned-everywhere" "/{number}"}}', "action": "block"}
            entrypoint = "/operator/rulesets/phases/http_request_firewall_custom/entrypoint"
            assert stack.call("PUT", entrypoint, {"rules": [rule]}).headers["Selvedge-Live"] == "1/1"
            for edge in stack.edges:
                assert observing.served(edge) == then["served"]
                assert edge.fetch_securely(HOST)[0] == 200
                assert edge.fetch("www.shop.test", f"/seeecret-{number}")[0] == edge.fetch(HOST, f"/{number}")[0] == 403
            wait_for(lambda: f"/seeecret-{number}" in stack.call("GET", f"{zone}/security/events").text, "the event")  # noqa: B023
