import random

import pytest

from selvedge.rollouts.evidence import Evidence, Tally, crashes_rose, harm
from selvedge.rollouts.models import RolloutPlan, Subject
from selvedge.vitals.periods import Counts


def tally(requests=10_000, **counts):
    return Tally(Counts(requests=requests, **counts), 300)


def erring(*errors):
    """Of 10,000 requests each: the stage now and before, and the others now and before. None for no traffic."""
    return Evidence(*(Tally() if count is None else tally(own_errors=count) for count in errors))


def reasons(evidence, subject=Subject.OWASP, seconds=300):
    return list(harm(evidence, RolloutPlan(), subject, seconds))


@pytest.mark.parametrize(
    ("evidence", "is_harmful"),
    [
        (erring(300, 0, 0, 0), True),
        (erring(100, 0, 0, 0), False),
        pytest.param(erring(900, 900, 0, 0), False, id="the canaries always had more"),
        pytest.param(erring(900, 0, 900, 0), False, id="it rose everywhere"),
        pytest.param(erring(900, 0, 900, 900), True, id="the others always had more"),
        pytest.param(erring(900, 900, 0, 900), False, id="the others got better"),
        pytest.param(erring(900, None, 900, None), False, id="no past"),
        pytest.param(erring(900, 900, None, None), False, id="no others"),
        pytest.param(erring(900, None, None, None), True, id="nothing to compare with"),
        pytest.param(Evidence(tally(3, own_errors=3)), False, id="too few to say"),
    ],
)
def test_errors_are_judged_against_the_canaries_past_and_the_other_edges(evidence, is_harmful):
    assert bool(reasons(evidence)) == is_harmful


def test_chance_alone_seldom_reverts_and_real_harm_nearly_always_does():
    chance = random.Random(1)

    def reverted(share_now):
        def sample(size, share):
            return tally(size, threats=sum(chance.random() < share for _ in range(size)))

        return bool(reasons(Evidence(sample(200, share_now), *(sample(400, 0.2) for _ in range(3)))))

    assert sum(reverted(0.2) for _ in range(200)) == 0
    assert sum(reverted(0.6) for _ in range(200)) >= 198


def test_traffic_that_dries_up_on_the_canaries_alone_is_harm():
    busy, deaf = tally(dns_replies=5000), tally(dns_replies=10)
    assert reasons(Evidence(deaf, busy, busy, busy), Subject.PACKET_RULES) == [
        "Its edges served 10 DNS queries, where about 5,000 were expected."
    ]
    assert reasons(Evidence(deaf, busy, deaf, busy), Subject.PACKET_RULES) == []
    assert reasons(Evidence(deaf, busy, busy, busy), Subject.PACKET_RULES, seconds=5) == []
    assert reasons(Evidence(deaf, busy, busy, busy), Subject.OWASP) == []


def test_one_crash_counts_unless_edges_were_crashing_anyway():
    assert crashes_rose(Evidence(tally(crashes=1), tally(), tally()))
    assert not crashes_rose(Evidence(tally(crashes=3), tally(crashes=4), tally()))
    assert not crashes_rose(Evidence(tally(crashes=3), tally(), tally(crashes=2)))
