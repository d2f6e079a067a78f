"""What the edge does without each module, and that it takes the module up again."""

import pytest

from selvedge.contract import edge_pb2 as pb
from selvedge.contract import firewall_pb2
from selvedge.contract.switches_pb2 import Switches
from selvedge.rollouts.modules import MODULES
from tests.edge.app_site import NAVIGATION, PAGE, tagged, with_apps
from tests.edge.balancing_scopes import Pools, balancer, member, monitor, pool
from tests.edge.challenges import challenge_keys
from tests.edge.delivery_scopes import delivery, error_pages
from tests.edge.firewall_scopes import access_rule, execute, firewall, forbidding, managed_set, on, rate_limit, rule
from tests.edge.metered_site import Collector
from tests.edge.rollout_scopes import switches
from tests.edge.scopes import Scope, platform
from tests.edge.spectrum_scopes import carries, is_reset, serving
from tests.edge.traffic_scopes import new_url, redirect, request_rules, traffic
from tests.support.waiting import wait_for

pytest_plugins = ["tests.edge.firewall_fixtures"]

SET_ID = b"a managed set..."
# Each sets a site up, and gives a way to look at it, and what that shows with the module on and off.
TRIALS = {}


def trial(prepare):
    TRIALS[prepare.__name__.upper()] = prepare
    return prepare


def every_kind_of_rule(site):
    """Gives a way to learn which of them stop a request."""
    site.platform.change(firewall(rule(on("/operator"))) | managed_set(SET_ID, forbidding(["attack"])))
    site.change_organization(firewall(rule(on("/organization"))))
    site.set(rule(on("/zone")), limits=[rate_limit(on("/often"), 1)], managed=[execute(SET_ID)], has_access_rules=True)
    site.change(access_rule("127.0.0.9"))
    site.fetch("/often")
    targets = {"/operator", "/organization", "/zone", "/often", "/?q=attack"}

    def passing():
        assert site.status(source="127.0.0.9") == 403, "access rules have no switch"
        return {target for target in targets if site.status(target) == 200}

    return passing


@trial
def operator_rules(site):
    return every_kind_of_rule(site), set(), {"/operator"}


@trial
def custom_rules(site):
    return every_kind_of_rule(site), set(), {"/organization", "/zone"}


@trial
def rate_limits(site):
    return every_kind_of_rule(site), set(), {"/often"}


@trial
def managed_rules(site):
    return every_kind_of_rule(site), set(), {"/?q=attack"}


@trial
def challenges(site):
    site.platform.change(challenge_keys())
    site.set(rule("true", firewall_pb2.CHALLENGE))
    return (
        lambda: (site.status(), site.fetch()["CF-Mitigated"], site.origin.requests),
        (403, "challenge", []),
        (403, None, []),
    )


@trial
def security_events(site):
    site.set(rule("true"))
    return lambda: (site.status(), len(site.rules_hit())), (403, 1), (403, 0)


@trial
def traffic_rules(site):
    guarded = site.neighbour()
    site.change(traffic(redirect("true", "https://elsewhere.test/")))
    guarded.change(request_rules(new_url(on("/admin"), "/public")))
    return lambda: (site.status(), guarded.status("/admin")), (301, 200), (200, 503)


@trial
def cache(site):
    request = "/a.css", "X-Field: Cache-Control: max-age=600"
    site.fetch(*request)
    return lambda: site.fetch(*request)["CF-Cache-Status"], "HIT", "DYNAMIC"


@trial
def compression(site):
    with_apps(site).origin.answer(b"text " * 1000, kind="Content-Type: text/plain")
    return lambda: site.fetch("/", "Accept-Encoding: gzip")["Content-Encoding"], "gzip", None


@trial
def https_rewrites(site):
    with_apps(site).origin.answer(f'<a href="http://{site.host}/">'.encode())
    site.change(delivery(upgrades_links=True))
    site.protocol = "h2"
    return lambda: f"https://{site.host}".encode() in site.fetch().body, True, False


@trial
def apps(site):
    with_apps(site)
    return lambda: site.fetch("/", *NAVIGATION).body, tagged(), PAGE


def custom_error_pages(site):
    site.set(rule("true"))
    site.change(error_pages(block=[(b"Our own page", "NOTHING")]))
    return lambda: (site.status(), site.fetch().body == b"Our own page"), (403, True), (403, False)


TRIALS["ERROR_PAGES"] = custom_error_pages


@trial
def http2(site):
    client = site.client()
    client.set_alpn_protocols(["h2", "http/1.1"])

    def agreed():
        with client.wrap_socket(site.dial(site.edge.https), server_hostname=site.host) as connection:
            return connection.selected_alpn_protocol()

    return agreed, "h2", "http/1.1"


@trial
def load_balancing(site):
    site.change_organization(pool("main", member("a", site.origin.port)))
    site.change(balancer(site.host, "main"))
    return site.status, 200, 404


@pytest.mark.parametrize("module", TRIALS)
def test_a_module_stops_at_its_switch_and_comes_back(one_site, platform, module):
    look, when_on, when_off = TRIALS[module](one_site)
    platform.change(switches(module, edge="edge-10") | switches(module, edge="edge"))
    assert look() == when_on
    for edge in ("", "edge-1"):
        platform.change(switches(module, edge=edge))
        assert look() == when_off
        platform.change(switches(edge=edge))
        assert look() == when_on


def test_analytics_count_nothing_while_they_are_off(start_site):
    site = start_site()
    site.platform.change(switches("ANALYTICS"))
    assert site.statuses("/", "/") == [200, 200]
    site.platform.change(switches())
    site.fetch()
    collector = Collector(site.edge)
    collector.wait_for_requests(1)
    assert sum(usage.requests for usage in collector.usages(site)) == 1


def test_verdicts_are_forgotten_while_monitors_are_off(one_site, platform):
    pools = Pools(platform.edge, one_site.organization.id)
    pools.set("main", member("a", one_site.origin.port), monitor=monitor(expected_body="absent"))
    pools.wait_until(a="UNHEALTHY")
    platform.change(switches("MONITORS"))
    wait_for(lambda: not pools.health()["a"].checked_at)
    assert pools.report().pools[0].is_healthy
    platform.change(switches())
    pools.wait_until(a="UNHEALTHY")
    platform.push(Scope(id=pools.scope.id))


def test_spectrum_lets_go_of_its_connections_and_takes_no_new_ones(tmp_path):
    with serving(tmp_path) as services:
        origin, scope = services.serve(), platform(own_ranges=["127.0.0.0/8"])
        client, link = services.connect(origin)
        assert carries(client, link)
        services.edge.push(scope.delta(switches("SPECTRUM")))
        assert (is_reset(client), services.refuses()) == (True, True)
        services.edge.push(scope.delta(switches()))
        assert carries(*services.connect(origin))


def test_a_switch_that_the_edge_could_not_heed_is_refused(platform):
    offers = [Scope(switches(99), platform.scope.id), Scope(switches("CACHE"))]
    assert [(result.outcome, result.reason) for result in platform.edge.offer(*offers)] == [
        (pb.Result.REFUSED, "the off switches: a module is unknown to this edge"),
        (pb.Result.REFUSED, "the off switches: it is outside the platform's scope"),
    ]


def test_the_operator_is_offered_every_module_and_each_is_tried():
    known = set(Switches.Module.keys()[1:])
    tried_apart = {"ANALYTICS", "MONITORS", "SPECTRUM", "PACKET_FILTER", "FLOOD_LIMITS", "HOT_ANSWERS", "PEER_PROBES"}
    assert {name.upper() for name in MODULES} == known == TRIALS.keys() | tried_apart
