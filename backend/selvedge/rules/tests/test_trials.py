"""When the edge's binary misbehaves, or many want it."""

from uuid import uuid4

import pytest

from selvedge.api.errors import Invalid, ServerFault, TooManyRequests, Unavailable
from selvedge.contract.trial_pb2 import Trial
from selvedge.rules import trials


@pytest.fixture
def program(settings, tmp_path):
    settings.EDGE_BINARY = path = tmp_path / "edge"

    def write(script):
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o700)

    return write


def test_a_missing_binary_names_the_setting(program):
    with pytest.raises(Unavailable, match="SELVEDGE_EDGE_BINARY"):
        trials.run_trial(Trial())


@pytest.mark.parametrize(("script", "logged"), [("echo sorry >&2; exit 3", "sorry"), ("echo usage", "no report")])
def test_a_failure_is_not_taken_for_approval(program, caplog, script, logged):
    program(script)
    with pytest.raises(ServerFault):
        trials.run_trial(Trial())
    assert logged in caplog.text


def test_a_trial_that_does_not_end_is_ended(program, monkeypatch):
    program("exec /bin/sleep 60")
    monkeypatch.setattr(trials, "LONGEST_SECONDS", 0.05)
    with pytest.raises(Invalid, match="took over"):
        trials.run_trial(Trial())


def test_the_binary_gets_none_of_our_secrets(program, tmp_path):
    program(f"export -p > {tmp_path}/environment")
    trials.run_trial(Trial())
    assert "SELVEDGE" not in (tmp_path / "environment").read_text()


def test_an_organization_takes_one_place_in_a_lane_at_a_time(monkeypatch):
    monkeypatch.setattr(trials, "PATIENCE_SECONDS", 0)
    lane, busy = trials.Lane(2, most_per_organization=4), uuid4()

    def gets_a_turn(organization_id):
        try:
            with lane.turn(organization_id):
                return True
        except TooManyRequests:
            return False

    with lane.turn(busy):
        assert (gets_a_turn(busy), gets_a_turn(uuid4())) == (False, True)
        with lane.turn(uuid4()):
            assert not gets_a_turn(uuid4())
    assert gets_a_turn(busy)


def test_an_organization_with_a_full_queue_is_refused_without_waiting():
    lane, busy = trials.Lane(2, most_per_organization=1), uuid4()
    with lane.turn(busy), pytest.raises(TooManyRequests, match="waiting for rules to be tried"), lane.turn(busy):
        pass
