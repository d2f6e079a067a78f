import pytest

from selvedge.api import progress

WORK = "0123456789abcdef" * 2
NOTHING = {"stage": None, "done": 0, "total": 0}


def import_three(owner, work_id):
    zone = owner.add_zone("shop.test")
    file = "".join(f"host{number} 300 IN A 198.51.100.1\n" for number in range(3))
    return owner.client.post(f"/client/v4{zone}/dns_records/import", {"file": file}, headers={progress.HEADER: work_id})


def test_an_import_reports_its_stages_to_its_caller_alone(owner, stranger, monkeypatch):
    seen, report = [], progress.Reporter.report
    monkeypatch.setattr(progress, "INTERVAL_SECONDS", 0)
    monkeypatch.setattr(progress.Reporter, "report", lambda self, made: (seen.append(made), report(self, made)))
    assert owner.get(f"/progress/{WORK}") == NOTHING
    assert import_three(owner, WORK).status_code == 200
    for stage in ("Reading the file", "Checking the records", "Saving"):
        assert [(made["done"], made["total"]) for made in seen if made["stage"] == stage] == [(n, 3) for n in range(4)]
    assert owner.get(f"/progress/{WORK}") == seen[-1]
    assert stranger.get(f"/progress/{WORK}") == NOTHING


def test_work_goes_on_while_redis_is_down(owner, monkeypatch, tmp_path):
    unreachable = progress._redis(f"unix://{tmp_path}/none")
    monkeypatch.setattr(progress, "INTERVAL_SECONDS", 0)
    monkeypatch.setattr(progress, "_redis", lambda url: unreachable)
    assert import_three(owner, WORK).json()["result"]["recs_added"] == 3
    assert owner.get(f"/progress/{WORK}") == NOTHING


@pytest.mark.parametrize("work_id", ["1", WORK + "0"])
def test_a_malformed_id_is_refused_by_name(owner, work_id):
    refusal = import_three(owner, work_id)
    assert refusal.status_code == 400
    assert refusal.json()["errors"][0]["message"] == "Selvedge-Progress takes 32 hexadecimal digits, in lower case."
