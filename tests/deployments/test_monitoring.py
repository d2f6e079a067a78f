"""A whole control plane with JSON logs and a token for its metrics."""

import json

import httpx

from tests.support.conformance import thorough
from tests.support.metrics import samples
from tests.support.resolver import Resolver
from tests.support.stack import Stack
from tests.support.waiting import PATIENCE_SECONDS, wait_for

TOKEN = "0123456789abcdef" * 2
SETTINGS = {"SELVEDGE_LOG_FORMAT": "json", "SELVEDGE_METRICS_TOKEN": TOKEN}
PARTS = ("api", "publish", "slow", "mail", "certificates", "push", "beat")


@thorough
def test_one_scrape_covers_every_process_and_every_line_is_json(tmp_path):
    def scrape():
        url, headers = f"http://127.0.0.1:{stack.port_base}/metrics", {"Authorization": f"Bearer {TOKEN}"}
        return samples(httpx.get(url, headers=headers, trust_env=False, timeout=PATIENCE_SECONDS).text)

    with Resolver() as resolver, Stack(tmp_path / "data", resolver, SETTINGS) as stack:
        stack.start("--edges", "1", "--edge-cores", "1", "--no-demo")
        change = stack.add_record(stack.add_zone(), "www", "192.0.2.1").headers["Selvedge-Change"]
        # These run in a thread of one worker, and in a forked child of another.
        tasks = {f"selvedge_tasks_total success {task}" for task in ("sweep", "refresh_managed_sets")}
        wait_for(lambda: tasks <= scrape().keys(), "the workers' counts", pause=0.5)
        with stack.down("redis"):
            assert scrape()["selvedge_redis_up"] == 0
        with stack.down("edge-1"):
            wait_for(lambda: scrape()["selvedge_fleet_connected edge-1"] == 0, pause=0.5)
        logs = {part: (stack.data_dir / "logs" / f"{part}.log").read_text() for part in PARTS}
        token = stack.info["token"]

    records = {part: [json.loads(line) for line in text.splitlines()] for part, text in logs.items()}
    [request] = [each for each in records["api"] if each.get("change") == change]
    assert (request["route"], request["status"]) == ("/client/v4/zones/<id:zone_id>/dns_records", 200)
    assert any("edge-1" in each["message"] for each in records["push"])
    assert not any(secret in text for text in logs.values() for secret in (TOKEN, token))
