import math
import os

import pytest

from tests.faults.faults import AT_AN_EDGE, AT_THE_DATABASES, AT_THE_PROGRAMS
from tests.faults.site import Site
from tests.faults.trial import Trial
from tests.faults.verdict import edges_converge, nothing_is_lost

# Enough for each kind of fault to come once.
ROUNDS = max(math.ceil(len(AT_AN_EDGE) / 2), len(AT_THE_DATABASES), len(AT_THE_PROGRAMS))


@pytest.mark.namespaces
@pytest.mark.skipif(os.geteuid() != 0, reason="only root may make namespaces and file systems")
@pytest.mark.timeout(900)
def test_under_every_fault_no_change_is_lost_and_no_unharmed_edge_fails_a_request(tmp_path):
    with Site(tmp_path).running() as site:
        trial = Trial(site, seed=1, visitors_pause=0.1)
        with trial.busy():
            for _ in range(ROUNDS):
                plan = trial.plan_round([AT_THE_DATABASES, AT_THE_PROGRAMS])
                print(*(name for name, *_ in plan), sep="; ")
                trial.suffer(plan)
        trial.judge_the_traffic()
        edges_converge(site)
        nothing_is_lost(site, trial.writer)
    assert trial.writer.records
    assert trial.writer.tally["unanswered"]
    assert trial.requests["failed at a harmed edge"]
