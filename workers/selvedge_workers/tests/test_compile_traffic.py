from selvedge.changes.models import OutboxItem
from selvedge.contract import traffic_pb2
from selvedge.rules.tests.rulesets import add_list, put_rules
from selvedge.traffic.lowering import TRAFFIC
from selvedge.traffic.phases.names import REDIRECTS, REQUEST_HEADERS
from selvedge.traffic.tests.rules import redirect, rewrite


def test_a_zone_has_an_entry_only_while_a_rule_is_on_and_that_waits_for_its_lists(site):
    owner = site.member
    owner.call("POST", f"{add_list(owner, 'staff')}/items", [{"ip": "192.0.2.1"}])
    filled = OutboxItem.objects.filter(scope_id=owner.organization.id).latest("version").version
    assert TRAFFIC.key not in site.entries()

    put_rules(owner, site.path, redirect("/closed", "not ip.src in $staff"), phase=REDIRECTS)
    assert site.publish().requires_version == filled
    assert (
        traffic_pb2.Traffic.FromString(site.entries()[TRAFFIC.key]).redirects[0].redirect.target.literal == b"/closed"
    )

    put_rules(owner, site.path, redirect() | {"enabled": False}, phase=REDIRECTS)
    assert (site.publish().requires_version, TRAFFIC.key in site.entries()) == (0, False)

    put_rules(owner, site.path, rewrite({"X-Staff": "1"}, "ip.src in $staff"), phase=REQUEST_HEADERS)
    assert site.publish().requires_version == filled
