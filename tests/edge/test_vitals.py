"""What an edge tells of itself: to the workers, to Prometheus and in its log."""

import json
import os
import re
import signal
import socket
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import httpx

from selvedge.contract.events_pb2 import Collect
from selvedge.contract.vitals_pb2 import Examine
from selvedge_deploy.programs import edge_binary
from tests.edge import scopes
from tests.edge.firewall_scopes import firewall, on, rule
from tests.edge.harness import LOOPBACK, Edge, free_port
from tests.edge.http_peers import HOST
from tests.edge.succession import exit_status_of, upgradable
from tests.edge.test_processes import wait_for_sandbox
from tests.support.conformance import thorough
from tests.support.metrics import check_against_docs_and_alerts, samples
from tests.support.waiting import PATIENCE_SECONDS, wait_for

pytest_plugins = ["tests.edge.http_fixtures"]


def examine(edge, crash_mark=0):
    with edge.connect() as worker:
        return worker.call(collect=Collect(examine=Examine(crash_mark=crash_mark))).collected.vitals


def scrape(port):
    response = httpx.get(f"http://{LOOPBACK}:{port}/metrics", trust_env=False, timeout=PATIENCE_SECONDS)
    assert response.status_code == 200
    return response.text


def kill(edge, name, number):
    pid = wait_for_sandbox(edge, name)
    os.kill(pid, number)
    wait_for(lambda: edge.children().get(name, pid) != pid, f"a new {name}")


def test_traffic_is_counted_by_whose_fault_it_was(start_proxy):
    port = free_port()
    proxy = start_proxy(flags=["--metrics", f"{LOOPBACK}:{port}"], limits=["zone-requests=1"])
    edge, zone = proxy.edge, proxy.zone_of(HOST)
    proxy.route(proxy.add_origin().record, host="www.down.test")
    edge.push(zone.delta(firewall(rule(on("/admin")))))

    visitor, link = proxy.begin()
    assert proxy.status() == 503
    link.respond()
    assert visitor.read_message().status == 200
    assert visitor.ask(line="GET /admin HTTP/1.1").read_message().status == 403
    assert (proxy.status(host="www.down.test"), proxy.status(host="unknown.test")) == (521, 404)
    edge.ask(HOST)
    edge.ask(f"no.{HOST}", tcp=True)
    edge.offer(scopes.Scope({b"\xff": b""}))

    wait_for(lambda: samples(scrape(port))["selvedge_edge_memory_bytes server"], "the server to be measured", pause=0.2)
    vitals = wait_for(lambda: (found := examine(edge)).requests == 5 and found.memory_bytes and found)
    assert (vitals.own_errors, vitals.origin_errors, vitals.threats, vitals.crashes) == (1, 1, 1, 0)
    assert (vitals.dns_replies, vitals.dns_failures, vitals.cores, len(vitals.run)) == (3, 0, 1, 16)
    assert subprocess.check_output([edge_binary(), "--version"], text=True).split()[1] == vitals.version
    assert f"Build ID: {vitals.build}\n" in subprocess.check_output(
        ["readelf", "-n", f"/proc/{edge.pid}/exe"], text=True
    )

    text = scrape(port)
    check_against_docs_and_alerts(text, of_an_edge=True)
    found = {name.removeprefix("selvedge_edge_"): value for name, value in samples(text).items()}
    expected = {
        "http_requests_total 2xx": 1,
        "http_requests_total 4xx": 2,
        "http_requests_total 5xx": 2,
        "http_errors_total edge": 1,
        "http_errors_total origin": 1,
        "http_request_duration_seconds_bucket +Inf": 5,
        "dns_replies_total noerror": 1,
        "dns_replies_total nxdomain": 1,
        "dns_replies_total refused": 1,
        "updates_total applied": 4,
        "updates_total refused": 1,
        "processes server": 1,
    }
    assert {name: found[name] for name in expected} == expected
    assert found["http_sent_bytes_total"] > 0
    assert found["cpu_seconds_total server"] > 0
    visitor.close()
    wait_for(lambda: examine(edge).connections < found["http_connections"])


def test_the_exporter_is_sandboxed_and_outlasts_bad_callers(tmp_path):
    port = free_port()

    def status_of(request):
        with socket.create_connection((LOOPBACK, port), PATIENCE_SECONDS) as connection:
            connection.sendall(request)
            return int(connection.makefile("rb").readline().split()[1])

    with Edge(tmp_path, flags=["--metrics", f"{LOOPBACK}:{port}"]) as edge:
        pid = wait_for_sandbox(edge, "exporter")
        assert str(edge.store) not in Path(f"/proc/{pid}/maps").read_text()
        held = [str(path.readlink()) for path in Path(f"/proc/{pid}/fd").iterdir() if path.name not in ("1", "2")]
        assert sorted(name.partition(":")[0] for name in held) == ["anon_inode", "socket"]

        idle = [socket.create_connection((LOOPBACK, port)) for _ in range(40)]
        assert status_of(b"GET / HTTP/1.1\r\n\r\n") == 404
        assert status_of(b"POST /metrics HTTP/1.1\r\n\r\n") == 405
        assert status_of(b"\x00\xff\n\n") == 400
        assert status_of(b"GET /metrics HTTP/1.1\r\n".ljust(8192, b"x")) == 431
        assert status_of(b"HEAD /metrics?debug HTTP/1.0\n\n") == 200
        for connection in idle:
            connection.close()

        edge.ask("unknown.test")
        kill(edge, "server-0", signal.SIGKILL)
        kill(edge, "exporter", signal.SIGKILL)
        found = samples(scrape(port))
        assert found["selvedge_edge_dns_replies_total refused"] == found["selvedge_edge_crashes_total server"] == 1


def test_crashes_have_a_backtrace_and_outlive_the_edge(tmp_path):
    with Edge(tmp_path) as edge:
        kill(edge, "server-0", signal.SIGTERM)
        kill(edge, "vetter", signal.SIGPROF)
        assert (examine(edge).crashes, examine(edge).crash_mark) == (0, 0)

        for _ in range(3):
            kill(edge, "prober", signal.SIGKILL)
        edge.ask("unknown.test")
        kill(edge, "server-0", signal.SIGSEGV)
        before = examine(edge)
        assert before.crashes == 4
        assert not examine(edge, before.crash_mark).crash_reports
        os.kill(edge.pid, signal.SIGABRT)
        assert exit_status_of(edge.process) == -signal.SIGABRT

        edge.start()
        after = examine(edge, before.crash_mark)
        assert after.run != before.run
        assert after.crashes == 0
        reports = {(each.role, each.signal, each.count): each for each in after.crash_reports}
        assert set(reports) == {("prober", "SIGKILL", 3), ("server", "SIGSEGV", 1), ("supervisor", "SIGABRT", 1)}
        assert {each.id for each in before.crash_reports} < {each.id for each in after.crash_reports}
        assert reports["prober", "SIGKILL", 3].backtrace == ""
        for report in (reports["server", "SIGSEGV", 1], reports["supervisor", "SIGABRT", 1]):
            assert (report.version, report.build) == (after.version, after.build)
            frames = [re.fullmatch(r"(\S+) \(\S+\+0x[0-9a-f]+\)", line)[1] for line in report.backtrace.splitlines()]
            assert frames[-1] == "_start"
            assert "on_fatal_signal" not in frames
        assert "server was in _start (selvedge-edge+0x" in edge.log


def test_an_upgrade_keeps_the_metrics_and_the_reports_and_is_no_crash(tmp_path):
    port = free_port()
    with upgradable(tmp_path, flags=["--metrics", f"{LOOPBACK}:{port}"]) as upgrades:
        kill(upgrades.edge, "prober", signal.SIGKILL)
        before = examine(upgrades.edge)
        assert exit_status_of(upgrades.succeed("--cores", "2")) == 0
        assert samples(scrape(port))["selvedge_edge_cores"] == 2
        after = examine(upgrades.edge)
        assert after.run != before.run
        assert (after.crashes, after.crash_mark, len(after.crash_reports)) == (0, before.crash_mark, 1)


def test_json_log_has_one_object_a_line_whatever_it_quotes(tmp_path):
    with Edge(tmp_path, flags=["--log-format", "json"]) as edge:
        edge.offer(scopes.Scope({b"\xff": b""}))
        store = tmp_path / 'no/"}\n{"level":"\\\xe9'
        command = [*edge.process.command, "--store", store]
        failed = subprocess.run(command, capture_output=True, text=True, check=False)
    records = [json.loads(line) for line in (edge.log + failed.stderr).splitlines()]
    assert {("info", "supervisor"), ("warning", "control")} <= {(each["level"], each["process"]) for each in records}
    assert (records[-1]["level"], records[-1]["edge"]) == ("error", "edge-1")
    assert '/no/"}?{"level":"\\?? as the store' in records[-1]["message"]
    assert abs(datetime.now(UTC) - datetime.fromisoformat(records[0]["time"])).total_seconds() < 600

    refused = subprocess.run([edge_binary(), "--log-format", "xml"], capture_output=True, text=True, check=False)
    assert refused.returncode == 2
    assert "--log-format needs plain or json" in refused.stderr


@thorough
def test_promtool_accepts_the_metrics(tmp_path):
    port = free_port()
    with Edge(tmp_path, flags=["--metrics", f"{LOOPBACK}:{port}"]):
        subprocess.run(["promtool", "check", "metrics"], input=scrape(port), text=True, check=True)
