"""A candidate stands in for the platform's entries for as long as the edge holds it."""

from selvedge.contract import edge_pb2 as pb
from tests.edge.firewall_scopes import FIREWALL_KEY, execute, firewall, forbidding, managed_set, on, rule
from tests.edge.rollout_scopes import candidate, switches
from tests.edge.scopes import zone_entry

pytest_plugins = ["tests.edge.firewall_fixtures"]

SET_ID = b"a managed set..."


def test_a_candidate_replaces_only_what_it_names(one_site, platform):
    def blocked_with(entries):
        platform.push(candidate(entries))
        return [target for target in ("/old", "/new", "/?old", "/?q=old", "/?q=new") if one_site.status(target) == 403]

    platform.change(firewall(rule(on("/old"))) | managed_set(SET_ID, forbidding(["old"])))
    one_site.set(managed=[execute(SET_ID)])
    assert blocked_with(firewall(rule(on("/new")))) == ["/new", "/?q=old"]
    assert blocked_with(managed_set(SET_ID, forbidding(["new"]))) == ["/old", "/?q=new"]
    assert blocked_with({FIREWALL_KEY: b""}) == ["/?q=old"]
    assert blocked_with(None) == ["/old", "/?q=old"]


def test_a_candidate_is_checked_as_the_platforms_entries_are(platform):
    offers = [
        zone_entry("stolen.test"),
        switches("CACHE"),
        firewall(under_attack_until=1),
        managed_set(SET_ID, b"\xff"),
    ]
    results = platform.edge.offer(*map(candidate, offers))
    assert {result.outcome for result in results} == {pb.Result.REFUSED}
    assert [result.reason.endswith("part of a candidate") for result in results] == [True, True, False, False]
