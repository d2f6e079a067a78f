import io
import subprocess
from datetime import timedelta

import pytest
import redis
from django.core.management import call_command
from django.db import OperationalError
from django.utils import timezone

from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import OutboxItem
from selvedge.fleet.actions import set_edge
from selvedge.fleet.models import Publication
from selvedge.monitoring import state, tallies
from tests.support.conformance import IS_THOROUGH
from tests.support.metrics import ALERTS, check_against_docs_and_alerts, samples

TOKEN = "0123456789abcdef" * 2
pytestmark = pytest.mark.django_db


@pytest.fixture
def scrape(client, settings):
    def get(authorization=f"Bearer {TOKEN}"):
        return client.get("/metrics", headers={"Authorization": authorization, "Host": "localhost"})

    settings.METRICS_TOKEN = TOKEN
    return get


def test_metrics_need_their_own_token(scrape, settings):
    for wrong in ("", "Bearer ", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer é"):
        assert scrape(wrong).status_code == 401
    assert scrape().status_code == 200
    settings.METRICS_TOKEN = ""
    assert scrape("Bearer ").status_code == 404
    call_command("metrics", stdout=(output := io.StringIO()))
    assert samples(output.getvalue())["selvedge_database_up"] == 1


def test_metrics_follow_requests_and_due_work_and_name_no_tenant(scrape, owner, client):
    before = samples(scrape().text)
    set_edge("edge-1", control_address="127.0.0.1:9", public_addresses=["127.0.0.1"], actor=SYSTEM)
    zone = owner.add_zone("tenant.test")
    owner.get(zone)
    client.generic("TENANT", "/client/v4/tenant.test", headers={"Host": "localhost"})
    stuck = OutboxItem.objects.filter(scope_id=zone.removeprefix("/zones/"))
    stuck.update(created_on=timezone.now() - timedelta(hours=1))

    text = scrape().text
    check_against_docs_and_alerts(text, of_an_edge=False)
    assert "tenant" not in text.lower()
    assert zone not in text
    found = samples(text)
    for series in ("GET /client/v4/zones/<id:zone_id> 2xx", "other none 4xx"):
        name = f"selvedge_api_requests_total {series}"
        assert found[name] == before.get(name, 0) + 1
    name = "selvedge_api_request_duration_seconds_bucket +Inf GET"
    assert found[name] == before.get(name, 0) + 1
    assert (found["selvedge_zones active"], found["selvedge_fleet_connected edge-1"]) == (1, 0)
    assert found["selvedge_publishing_lag_seconds"] >= 3600

    Publication.objects.update_or_create(scope_id=stuck[0].scope_id, defaults={"failed_version": 99})
    found = samples(scrape().text)
    assert found["selvedge_publishing_lag_seconds"] < 3600
    assert found["selvedge_failed_scopes"] == 1


def test_an_absent_service_shows_and_loses_no_count(scrape, monkeypatch, tmp_path):
    def fail():
        raise OperationalError

    with monkeypatch.context() as patched:
        patched.setattr(tallies, "shared_redis", lambda: redis.Redis.from_url(f"unix://{tmp_path}/absent"))
        tallies.TASKS.add("during_an_outage", "success")
        found = samples(scrape().text)
    assert (found["selvedge_redis_up"], found["selvedge_database_up"]) == (0, 1)
    monkeypatch.setattr(state, "lags", fail)
    found = samples(scrape().text)
    assert (found["selvedge_redis_up"], found["selvedge_database_up"]) == (1, 0)
    assert found["selvedge_tasks_total success during_an_outage"] == 1


@pytest.mark.skipif(not IS_THOROUGH, reason="needs promtool")
def test_promtool_accepts_the_metrics_and_the_alerts_fire(scrape):
    subprocess.run(["promtool", "check", "metrics"], input=scrape().content, check=True)
    subprocess.run(["promtool", "check", "rules", ALERTS], check=True)
    subprocess.run(["promtool", "test", "rules", ALERTS.with_name("alerts.test.yml")], check=True)
