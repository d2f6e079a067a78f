"""What the Core Rule Set does by default, and how a zone changes that."""

import random
from base64 import b64encode, urlsafe_b64encode
from urllib.parse import quote

import pytest

from selvedge.contract.firewall_pb2 import BLOCK, LOG, MANAGED_CHALLENGE, Override
from selvedge.firewall.managed import OWASP, SCORE_RULE, rule_id
from tests.edge.agreement.examples import form, get
from tests.edge.agreement.judging import firewall as at_level
from tests.edge.agreement.judging import matched_rules, outcomes, stopped
from tests.edge.firewall_scopes import execute, firewall, on, skip
from tests.support.managed import compiled_set

# Each is matched by this one rule at level 1, which scores 5.
PHP_RULE, PHP = 933130, "$_SERVER"
FILE_RULE, FILE = 930120, ".htpasswd"
OFF = {"state": Override.OFF}


def asking(value, name="q", path="/"):
    return form(path, {name: value})


def of_rule(number, **override):
    return {"rule_id": rule_id(OWASP, number).bytes, "override": override}


def actions(requests, *skips, **overrides):
    zone = firewall(managed=[*skips, execute(OWASP.bytes, **overrides)])
    return [
        [verdict.action for verdict in outcome.verdicts if verdict.ruleset_id == OWASP.bytes]
        for outcome in outcomes(requests, zone)
    ]


def test_without_overrides_the_set_blocks_at_five_points():
    two_points, three_points = {"User-Agent": ""}, {"Range": "bytes=90-10"}
    [blocked] = outcomes([asking(PHP)], at_level())

    assert stopped([get(**two_points), get(**three_points), get(**two_points, **three_points)]) == [False, False, True]
    [verdict] = blocked.verdicts
    assert (verdict.action, verdict.rule_id, verdict.score, verdict.threshold) == (BLOCK, SCORE_RULE.bytes, 5, 5)
    assert (matched_rules(blocked), verdict.matches[0].field) == ([PHP_RULE], b"ARGS:q")


@pytest.mark.parametrize("level", [1, 2, 3, 4])
def test_each_paranoia_level_adds_its_own_rules(level):
    levels = {rule.number: rule.level for rule in compiled_set(OWASP).message.rules}
    requests = [asking(PHP), asking("a <> 'b' -- (c)"), asking("100%25 ....!")]
    matched = [number for outcome in outcomes(requests, at_level(level=level)) for number in matched_rules(outcome)]

    assert {levels[number] for number in matched} == set(range(1, level + 1))


def test_the_threshold_is_reached_and_not_only_passed():
    requests = [asking(PHP), form("/", {"a": PHP, "b": FILE})]

    assert [stopped(requests, threshold=threshold) for threshold in (10, 11)] == [[False, True], [False, False]]


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"of_set": {"action": LOG}}, [[LOG], [LOG]]),
        ({"rules": [of_rule(949110, action=MANAGED_CHALLENGE)]}, [[MANAGED_CHALLENGE], [MANAGED_CHALLENGE]]),
        ({"rules": [of_rule(PHP_RULE, **OFF)]}, [[], [BLOCK]]),
        ({"rules": [of_rule(PHP_RULE, action=LOG)]}, [[LOG], [BLOCK]]),
        ({"rules": [of_rule(PHP_RULE, action=BLOCK), of_rule(949110, score_threshold=60)]}, [[BLOCK], []]),
        ({"categories": [{"category": "language-php", "override": OFF}]}, [[], [BLOCK]]),
        (
            {
                "categories": [{"category": "paranoia-level-1", "override": OFF}],
                "rules": [of_rule(PHP_RULE, state=Override.ON)],
            },
            [[BLOCK], []],
        ),
    ],
)
def test_an_override_changes_only_what_it_names(overrides, expected):
    assert actions([asking(PHP), asking(FILE)], **overrides) == expected


def test_an_exception_keeps_one_rule_from_one_field_on_one_path():
    exception = skip(on("/notes"), rules=[rule_id(OWASP, PHP_RULE).bytes], fields=["ARGS:note"])
    requests = [
        asking(PHP, "note", "/notes"),
        asking(PHP, "other", "/notes"),
        asking(PHP, "note", "/other"),
        asking(FILE, "note", "/notes"),
    ]

    assert actions(requests, exception) == [[], [BLOCK], [BLOCK], [BLOCK]]


def test_random_tokens_in_cookies_pass():
    chance = random.Random(1)
    spellings = [
        lambda: b64encode(chance.randbytes(16)).decode(),
        lambda: urlsafe_b64encode(chance.randbytes(32)).decode(),
        lambda: quote("--".join(b64encode(chance.randbytes(size)).decode() for size in (100, 12, 16)), safe=""),
        lambda: ".".join(urlsafe_b64encode(chance.randbytes(size)).decode() for size in (27, 60, 33)),
    ]
    tokens = [spelling() for spelling in spellings for _ in range(1500)]
    # The same tokens as arguments show that chance does trip rules.
    tripping = [
        token
        for token, is_stopped in zip(tokens, stopped([get(query=f"a={t}") for t in tokens]), strict=True)
        if is_stopped
    ]

    assert len(tripping) >= 3
    assert not any(stopped([get(Cookie=f"session={token}") for token in [*tokens, "6--Gckcs1T4aV6uXvRL0gg"]]))


def test_an_attack_in_the_letters_of_a_token_is_still_stopped():
    attacks = [
        "1+union+select+password+from+members--",
        "aaaaaaaaaaaaaaaaaaaaaaaa+onfocus=alert(1)",
        "aaaaaaaaaaaaaaaaaaaaaaaa+onfocus=location=name",
        "/aaaaaaaaaaaaaaaaaaaaaaaa/etc/passwd",
        "1--",
    ]

    assert stopped([get(Cookie=f"session={attack}") for attack in attacks]) == [True] * len(attacks)
