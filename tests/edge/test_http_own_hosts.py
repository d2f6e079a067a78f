"""The platform's own hosts, which lead to the control plane on the edge's machine."""

from contextlib import closing

from selvedge.organizations.models import OWN_HOSTS_ID
from tests.edge import scopes
from tests.edge.firewall_scopes import firewall, rule
from tests.edge.http_peers import Origin, complete

pytest_plugins = ["tests.edge.http_fixtures"]

DASHBOARD = "dash.platform.test"


def own_zone(origin):
    entries = scopes.proxied(DASHBOARD, origin.record)
    return scopes.zone(DASHBOARD, entries=entries, organization_id=OWN_HOSTS_ID.bytes)


def test_only_they_reach_the_dashboards_port_and_no_rule_stops_them(start_proxy):
    with closing(Origin().listen()) as api:
        proxy = start_proxy(flags=["--dashboard-port", str(api.port)])
        platform = scopes.platform(own_ranges=["127.0.0.0/8"], reserved_ports=[api.port])
        proxy.edge.push(platform)
        proxy.edge.push(own_zone(api))
        proxy.route(api.record)
        assert proxy.status() == 403

        platform.delta(firewall(rule("true")))
        proxy.edge.push(platform)
        visitor = proxy.visit(DASHBOARD).ask()
        link = api.accept()
        complete(visitor, link)
        link.close()


def test_an_edge_without_the_flag_leads_them_nowhere_even_where_loopback_is_allowed(proxy):
    proxy.edge.push(own_zone(proxy.origin))
    assert proxy.status(host=DASHBOARD) == 403
