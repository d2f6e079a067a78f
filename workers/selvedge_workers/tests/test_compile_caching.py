from selvedge.caching.lowering import CACHE_POLICY_KEY
from selvedge.caching.rules import PHASE
from selvedge.caching.subjects import ZONE_SUBJECT, tag_subject
from selvedge.caching.tests.rules import cache_rule
from selvedge.changes.models import OutboxItem
from selvedge.contract import edge_pb2
from selvedge.rules.tests.rulesets import add_list, put_rules


def test_marks_come_and_go_one_by_one_and_rules_wait_for_their_lists(site):
    owner = site.member

    def marks():
        return {key[1:]: value for key, value in site.entries().items() if key[0] == edge_pb2.PURGE_MARK}

    assert (marks(), CACHE_POLICY_KEY in site.entries()) == ({}, False)
    owner.call("POST", f"{site.path}/purge_cache", {"tags": ["a"]})
    first = marks()
    owner.call("POST", f"{site.path}/purge_cache", {"tags": ["b"]})
    second = marks()
    assert second.keys() == {ZONE_SUBJECT, tag_subject("a"), tag_subject("b")}
    assert [key for key in first if first[key] != second[key]] == [ZONE_SUBJECT]
    owner.call("PATCH", site.path, {"paused": True})
    assert marks() == second
    owner.call("POST", f"{site.path}/purge_cache", {"purge_everything": True})
    assert marks().keys() == {ZONE_SUBJECT}

    owner.call("POST", f"{add_list(owner, 'staff')}/items", [{"ip": "192.0.2.1"}])
    filled = OutboxItem.objects.filter(scope_id=owner.organization.id).latest("version").version
    put_rules(owner, site.path, cache_rule("ip.src in $staff", cache=False), phase=PHASE)
    assert (site.publish().requires_version, CACHE_POLICY_KEY in site.entries()) == (filled, True)
