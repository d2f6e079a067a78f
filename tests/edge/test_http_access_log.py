"""A line of JSON for each request, in files that rotate, and a disk that can never hold up a visitor."""

import json
import os
import signal
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from selvedge.contract.analytics_pb2 import Privacy
from tests.edge.harness import Edge
from tests.edge.metered_site import privacy
from tests.support.waiting import PATIENCE_SECONDS, wait_for

pytest_plugins = ["tests.edge.firewall_fixtures"]

LONG = "-" * 1500


def read_lines(*paths):
    """Without one that is just being written."""
    return [json.loads(line) for path in paths if path.exists() for line in path.read_bytes().split(b"\n")[:-1]]


def accounted_for(lines):
    return sum(line.get("dropped", 1) for line in lines)


def send_long_requests(site, numbers):
    """Each makes a line of about 4.5 KB. The edge answers them by itself."""
    visitor = site.visit()
    visitor.host = "nowhere.test"
    for number in numbers:
        visitor.ask(f"User-Agent: {LONG}", f"Referer: {LONG}", line=f"HEAD /{number}/{LONG}?{LONG} HTTP/1.1")
        assert visitor.read_head().status == 404


def test_each_request_has_a_line_by_the_time_the_edge_has_stopped(start_site, tmp_path):
    site = start_site(f"--access-log={tmp_path}/logs", "--access-log-addresses=truncated")
    began, agent = datetime.now(UTC), 'a "b" \\ \t\u00e9'
    response = site.fetch("/cart?token=s3&n=1", f"User-Agent: {agent}", "Referer: http://a.test/?password=s3")
    site.change(privacy(Privacy.OMITTED))
    site.visit().send(b"nonsense\r\n\r\n")
    wait_for(lambda: len(read_lines(tmp_path / "logs/access.log")) == 2)
    site.protocol = "h2"
    site.fetch("/private")
    site.edge.stop()

    first, malformed, private = read_lines(tmp_path / "logs/access.log")
    assert began - timedelta(seconds=1) <= datetime.fromisoformat(first.pop("time")) <= datetime.now(UTC)
    assert 0 < first.pop("origin_ms") <= first.pop("duration_ms") + 0.002
    assert first.pop("user_agent").encode("latin-1").decode() == agent
    assert first == {
        "ray_id": response["CF-Ray"],
        "zone_id": site.zone.id.hex(),
        "account_id": site.organization.id.hex(),
        "client_ip": "127.0.0.0",
        "country": None,
        "method": "GET",
        "scheme": "http",
        "host": site.host,
        "path": "/cart",
        "query": "token=MASKED&n=1",
        "protocol": "HTTP/1.1",
        "status": 200,
        "bytes": len(response.body),
        "cache_status": "DYNAMIC",
        "is_threat": False,
        "referer": "http://a.test/?password=MASKED",
    }
    assert (malformed["status"], malformed["zone_id"], malformed["origin_ms"]) == (400, None, None)
    assert (private["client_ip"], private["scheme"], private["protocol"]) == (None, "https", "HTTP/2")


def test_files_rotate_and_a_stalled_logger_costs_only_lines_which_it_counts(start_site, tmp_path):
    site = start_site(f"--access-log={tmp_path}/logs", "--access-log-size=1", "--access-log-keep=2")
    files = [tmp_path / "logs" / name for name in ("access.log.2", "access.log.1", "access.log")]
    logger = site.edge.children()["logger"]
    os.kill(logger, signal.SIGSTOP)
    send_long_requests(site, range(2100))
    os.kill(logger, signal.SIGCONT)
    wait_for(lambda: files[2].exists() and b'"dropped"' in files[2].read_bytes())
    site.edge.stop()

    assert sorted((tmp_path / "logs").iterdir()) == sorted(files)
    assert all(700_000 < path.stat().st_size <= 1 << 20 for path in files[:2])
    *lines, gap = read_lines(*files)
    numbers = [int(line["path"].split("/")[1]) for line in lines]
    assert numbers == list(range(numbers[0], 2100 - gap["dropped"]))
    assert {len(lines[0][field]) for field in ("path", "query", "user_agent", "referer")} == {1024}


def test_a_full_disk_leaves_whole_lines_and_logging_goes_on_once_there_is_room(start_site, tmp_path):
    site = start_site(f"--access-log={tmp_path}/logs")
    current, moved = tmp_path / "logs/access.log", tmp_path / "moved.log"
    site.fetch()
    wait_for(lambda: read_lines(current))
    owner = {"user": current.stat().st_uid, "group": current.stat().st_gid} if os.geteuid() == 0 else {}
    subprocess.run(["prlimit", f"--pid={site.edge.children()['logger']}", "--fsize=50000"], check=True, **owner)
    send_long_requests(site, range(14))
    wait_for(lambda: "cannot write the access log" in site.edge.log)
    assert site.status("/meanwhile") == 200
    current.rename(moved)
    assert site.status("/later") == 200
    wait_for(lambda: any(line.get("path") == "/later" for line in read_lines(current)))

    assert moved.read_bytes().endswith(b"}\n")
    assert any("dropped" in line for line in read_lines(moved, current))
    assert accounted_for(read_lines(moved, current)) == 17
    assert "writing the access log" in site.edge.log


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--access-log={}/absent/logs"], "absent/logs for the access log: No such file"),
        (["--access-log={}/store"], "it is a store, or another edge is using it"),
        (["--access-log={}/closed"], "may not write there"),
        (["--access-log-keep=3"], "need --access-log"),
        (["--access-log={}/logs", "--access-log-addresses=none"], "needs full, truncated or omitted, not 'none'"),
    ],
)
def test_a_log_that_cannot_work_keeps_the_edge_from_starting(tmp_path, flags, message):
    (tmp_path / "closed").mkdir(0o555)
    command = Edge(tmp_path, flags=[flag.format(tmp_path) for flag in flags], has_https=False).process.command
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=False)
    assert result.returncode > 0
    assert message in result.stderr
