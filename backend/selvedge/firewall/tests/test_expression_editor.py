"""What the dashboard's editor and builder ask."""

import pytest

from selvedge.rules.tests.rulesets import RATE_LIMITS, add_list, refusal_of, rule


@pytest.fixture
def zone(owner):
    return owner.add_zone("shop.test")


def check(caller, path, expression, **more):
    return caller.call("POST", f"{path}/rulesets/expressions/check", {"expression": expression, **more})


def condition(field, operator, *values, key=None, negated=False):
    return {"field": field, "key": key, "negated": negated, "operator": operator, "values": list(values)}


def test_the_catalogue_gives_names_with_their_types(owner):
    catalogue = owner.get("/rules/language")
    assert (catalogue.pop("knows_countries"), catalogue.pop("knows_as_numbers")) == (False, False)
    language = {part: {each["name"]: each for each in names} for part, names in catalogue.items()}
    assert language["fields"]["ip.src.asnum"].items() >= {"type": "Integer", "aliases": ["ip.geoip.asnum"]}.items()
    assert language["fields"]["http.response.code"]["is_of_response"]
    assert language["functions"]["substring"]["signature"] == "substring(string, start, end?)"
    assert language["comparisons"]["matches"].items() >= {"symbol": "~", "types": ["String"]}.items()
    assert list(language["connectives"]) == ["not", "and", "xor", "or"]


def test_a_mistake_is_a_result_with_its_place(owner, zone):
    cause = "There is no field `http.hots`. Did you mean `http.host`?"
    error = {"line": 2, "column": 3, "offset": 9, "length": 9, "cause": cause}
    assert check(owner, zone, 'ssl or\n  http.hots eq "a"') == {"error": error, "warnings": [], "groups": None}


@pytest.mark.parametrize(
    ("purpose", "expression"),
    [
        ("rule", 'ssl or\nhttp.host matches "(?!www)"'),
        ("counting", 'http.response.code eq 401 or\nhttp.host ~ "(?!www)"'),
        ("characteristic", 'regex_replace(\nhttp.host, "(?!www)", "")'),
    ],
)
def test_a_pattern_that_the_edge_refuses_is_pointed_at(owner, zone, purpose, expression):
    error = check(owner, zone, expression, purpose=purpose)["error"]
    assert (error["line"], expression[error["offset"] :][: error["length"]]) == (2, '"(?!www)"')
    assert "look" in error["cause"]


def test_saving_points_at_a_pattern_in_a_counting_expression(owner, zone):
    limit = {"characteristics": ["cf.colo.id", "ip.src"], "period": 10, "requests_per_period": 5}
    faulty = rule(ratelimit={**limit, "counting_expression": 'ssl or\nhttp.host ~ "a("'})
    pointer, message = refusal_of(owner, zone, faulty, phase=RATE_LIMITS)
    assert pointer == "/rules/0/ratelimit/counting_expression"
    assert "Line 2, column 13" in message


def test_only_the_organizations_own_lists_are_known(owner, stranger, zone):
    add_list(owner, "office")
    add_list(stranger, "theirs")
    assert [check(owner, path, "ip.src in $office")["error"] for path in (zone, owner.account)] == [None, None]
    assert check(owner, zone, "ip.src in $theirs")["error"]["cause"] == "There is no list `$theirs`."


def test_ors_of_ands_come_back_as_the_builder_shows_them(owner, zone):
    add_list(owner, "office")
    expression = r"""
        (ip.geoip.country in {"DE" "FR"} && !ssl and not ip.src in $office)
        or (starts_with(http.request.uri.path, "/\"a\\") and (ip.src in {192.0.2.0/24} and ip.src.asnum >= 5))
        or not any(http.request.headers["x-key"][*] ~ "^\d+\"$")
    """
    assert check(owner, zone, expression)["groups"] == [
        [
            condition("ip.src.country", "in", "DE", "FR"),
            condition("ssl", "is_true", negated=True),
            condition("ip.src", "in_list", "office", negated=True),
        ],
        [
            condition("http.request.uri.path", "starts_with", '/"a\\'),
            condition("ip.src", "in", "192.0.2.0/24"),
            condition("ip.src.asnum", "ge", "5"),
        ],
        [condition("http.request.headers", "matches", r'^\d+"$', key="x-key", negated=True)],
    ]
    assert check(owner, zone, "true")["groups"] == [[]]


def test_what_the_builder_would_change_has_no_groups(owner, zone):
    for expression in (
        "ssl and (ssl or ssl)",
        "not (ssl and ssl)",
        "ssl xor ssl",
        "false",
        'lower(http.referer) eq "a"',
        'http.request.headers["a"][0] eq "a"',
        'all(http.request.headers["a"][*] eq "a")',
        'any(not http.request.headers["a"][*] eq "a")',
        r'http.referer contains "\x0a"',
        r'http.referer contains "\xff"',
    ):
        assert check(owner, zone, expression) == {"error": None, "warnings": [], "groups": None}


def test_a_valid_expression_that_cannot_be_meant_gets_a_warning(owner, zone):
    for expression, words in {
        'any(http.request.headers["X-Key"][*] eq "a")': "lower case",
        'lower(http.referer) contains "Shop"': "has capitals",
        'ip.src.country in {"DE" "fr"}': "always in capitals",
        'http.host eq "https://shop.test"': "no scheme",
        'http.request.uri.path eq "/docs/*"': "`wildcard`",
        'http.request.uri.path contains "?id="': "before the `?`",
        'starts_with(http.request.uri.path, "admin")': "begins with `/`",
        'http.host ne "a" or http.host ne "b"': "always true",
        'http.host matches "[a-z&&[^x]]"': "[class]",
    }.items():
        result = check(owner, zone, expression)
        assert [result["error"], *(words in warning["cause"] for warning in result["warnings"])] == [None, True]
    sound = r'http.host ne "a" or http.request.uri.path contains "admin" or http.host ~ "[[:alpha:]\[-]--"'
    assert check(owner, zone, sound)["warnings"] == []
