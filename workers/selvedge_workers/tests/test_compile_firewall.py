from selvedge.changes.models import OutboxItem
from selvedge.changes.scopes import PLATFORM, ScopeKind
from selvedge.contract import firewall_pb2
from selvedge.firewall.topics import FIREWALL
from selvedge.fleet.models import Publication
from selvedge.rules.tests.rulesets import add_list, put_rules, rule
from selvedge_workers.compile import compile_scope
from selvedge_workers.compile.entries import FIREWALL_KEY, ZONE_KEY, name_key
from selvedge_workers.publishing import publish


def next_compilation(site):
    topics = {topic for item in OutboxItem.objects.filter(scope_id=site.id) for topic in item.topics}
    keys = set(compile_scope(ScopeKind.ZONE, site.id, 1, topics, quick=True).entries)
    site.publish()
    return keys


def test_rules_and_records_are_compiled_apart(site):
    site.publish()
    put_rules(site.member, site.path, rule())
    assert next_compilation(site) == {ZONE_KEY, FIREWALL_KEY}
    site.add("www", "A", "192.0.2.1")
    assert next_compilation(site) == {ZONE_KEY, name_key(f"www.{site.name}")}
    assert firewall_pb2.Firewall.FromString(site.entries()[FIREWALL_KEY]).custom_rules[0].action == firewall_pb2.BLOCK
    assert site.publish().has_firewall

    put_rules(site.member, site.path)
    assert (FIREWALL_KEY in site.entries(), site.publish().has_firewall) == (False, False)
    assert set(compile_scope(ScopeKind.PLATFORM, PLATFORM.id, 1, {FIREWALL}, quick=True).entries) == {FIREWALL_KEY}


def test_a_zone_requires_the_version_of_its_organization_that_has_its_lists(site):
    owner = site.member
    owner.call("POST", f"{add_list(owner, 'staff')}/items", [{"ip": "192.0.2.1"}])
    filled = OutboxItem.objects.filter(scope_id=owner.organization.id).latest("version").version
    put_rules(owner, site.path, rule("not ip.src in $staff"))
    assert site.publish().requires_version == filled

    publish(owner.organization.id, quick=False)
    site.add("www", "A", "192.0.2.1")
    assert site.publish().requires_version == filled
    owner.call("POST", f"{add_list(owner, 'other')}/items", [{"ip": "192.0.2.2"}])
    put_rules(owner, site.path, rule("ip.src in $staff"))
    assert site.publish().requires_version == Publication.objects.get(scope_id=owner.organization.id).version == filled

    put_rules(owner, site.path, rule())
    assert site.publish().requires_version == 0
