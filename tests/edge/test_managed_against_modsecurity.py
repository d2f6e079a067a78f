"""Generated requests get the same verdict, rules and score from the edge as from nginx with ModSecurity."""

from dataclasses import replace

import pytest

from tests.edge.agreement.comparison import comparing
from tests.edge.agreement.differences import REMEDIES, SIGNS, explanations
from tests.edge.agreement.examples import form, get, part, send
from tests.edge.agreement.survey import survey
from tests.support.conformance import IS_THOROUGH

REQUESTS = 100_000 if IS_THOROUGH else 1000
GOAL = 0.999


@pytest.mark.timeout(7200 if IS_THOROUGH else 180)
@pytest.mark.parametrize(("level", "fewest_rules"), [(1, 80), (2, 120)])
def test_verdicts_agree_and_every_difference_is_of_a_known_kind(tmp_path, capsys, level, fewest_rules):
    with comparing(tmp_path, level) as comparison:
        found = survey(comparison, REQUESTS)
    if IS_THOROUGH:
        with capsys.disabled():
            print(f"\nParanoia level {level}. {found}")

    assert not found.unexplained, "\n\n".join(map(str, found.unexplained[:20]))
    # Two firewalls that stop nothing, or everything, would agree too.
    assert found.share_stopped(is_hostile=False) < 0.5 < found.share_stopped(is_hostile=True), str(found)
    assert len(found.fired) >= fewest_rules
    if IS_THOROUGH and level == 1 and found.agreement < GOAL <= found.agreement_apart_from("Line breaks in a part"):
        pytest.xfail(f"{found.agreement:.3%} misses the goal, because ModSecurity loses the line breaks in a part")
    assert found.agreement >= GOAL, str(found)


def test_each_known_kind_of_difference_is_real(tmp_path):
    examples = {
        "Line breaks in a part": part('name="a"', "x\r\nSet-Cookie: a=1"),
        "A part's charset": part('name="a"\r\nContent-Type: text/plain; charset=utf-8'),
        "An escaped question mark": get("/a%3Fphpinfo(1)"),
        "Dropped headers": get(Proxy="http://192.0.2.9"),
        "Random tokens": get(Cookie="session=J3OnuebCAUmxykuyJ9onXPw="),
        "Empty XML": send("text/xml", ""),
        "Hidden dot segments": get("/a/.;/b"),
        "Broken bodies": send("application/json", '["<script>'),
        "Several matches in a chain": form("/", {"a": "$x / y", "b": "$x / z"}),
        "Matches left over": form("/", {"a": "java.lang.ProcessBuilder InvokerTransformer"}),
    }
    with comparing(tmp_path, 2) as comparison:
        cases = comparison.cases([replace(request, number=number) for number, request in enumerate(examples.values())])
        kinds = explanations(comparison, cases)

    assert examples.keys() == {*REMEDIES, *SIGNS}
    assert [kinds.get(number) for number in range(len(examples))] == list(examples), "\n\n".join(map(str, cases))


def test_the_comparison_notices_rules_that_the_edge_does_not_run(tmp_path):
    with comparing(tmp_path, 1, peers_level=2) as comparison:
        found = survey(comparison, 60)

    assert found.agreement < 0.95
    assert found.other_verdicts.keys() == {"Unexplained"}
