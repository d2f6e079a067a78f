import random
from functools import cache

import pytest

from selvedge.accounts.actions.users import create_user
from selvedge.accounts.models import AuthenticatorApp
from selvedge.alerts.tests.support import add_webhook, subscribe
from selvedge.api import sql
from selvedge.approvals.actions.rule import lift_rule
from selvedge.approvals.models import Approver, Exemption, ProtectedZone
from selvedge.balancing.tests.support import add_balancer, add_monitor, add_pool
from selvedge.changes.actors import SYSTEM
from selvedge.changes.applying import read_edit
from selvedge.changes.kinds import registered
from selvedge.changes.models import Change, Edit, Secret
from selvedge.changes.recording import changing
from selvedge.changes.reversal import Irreversible
from selvedge.changes.undoing import UNDECIDED, always
from selvedge.dns.actions import import_zone_file
from selvedge.fleet.actions import create_group, delete_group, remove_edge, set_edge, set_group_of
from selvedge.history.actions import undo
from selvedge.history.diffs import diffs
from selvedge.history.obstacles import evident_obstacles
from selvedge.history.reading import scope_of
from selvedge.marketplace.tests.installing import install, plan, publish, text
from selvedge.operators.actions.platform import set_sign_up
from selvedge.organizations.actions import Terms, add_member, allow_origins, create_organization
from selvedge.organizations.authorization import Rights
from selvedge.organizations.roles import SUPER_ADMINISTRATOR
from selvedge.packets.actions.lists import put_addresses
from selvedge.packets.actions.rules import create_signature, set_limits
from selvedge.packets.models import AddressList
from selvedge.quotas.actions import set_quotas
from selvedge.rollouts.actions.plan import edit_plan
from selvedge.rollouts.actions.switches import switch_off
from selvedge.rollouts.modules import MODULES
from selvedge.rules.list_items import ItemDraft
from selvedge.rules.tests.rulesets import put_rules, rule
from selvedge.spectrum.tests.support import application, give_ports
from selvedge.sso.actions.connections import ConnectionDraft, save_connection
from selvedge.traffic.tests.rules import page_rule
from selvedge.zones.models import Zone
from tests.support.api import policy
from tests.support.certificates import client_order, origin_order

ZONE_FILE = b'@ MX 10 mail\n_sip._tcp 60 SRV 1 2 3 sip\ntext TXT "caf\xc3\xa9 \\"quoted\\" \\000"\n'
APP = {
    "dns": [{"type": "MX", "name": "@", "content": "{{options.host}}", "priority": 1}],
    "firewall": [{"expression": "http.host eq {{options.host}}", "action": "block"}],
}


def all_rows():
    """In one query. An undo gives a row a new `modified_on`."""
    return sorted(sql.run(_all_rows_query()))


@cache
def _all_rows_query():
    def select(kind):
        columns = ", ".join(f'"{field.column}"' for field in kind.fields if field.name != "modified_on")
        key, table = kind.model._meta.pk.column, kind.model._meta.db_table
        return f"SELECT '{kind.name}', ROW({key}, {columns})::text FROM {table}"

    return " UNION ALL ".join(select(kind) for kind in registered().values() if kind.writers)


def one_of_everything(owner, app):
    """Yields after each change."""
    user = create_user("new@example.test", "a long enough password", actor=SYSTEM)
    yield
    with changing(user, actor=SYSTEM) as change:
        change.created(user.security_keys.create(name="Desk", credential_id=b"\x01", public_key=b"\xff"))
        change.created(AuthenticatorApp.objects.create(user=user, seed=Secret.keep("seed")))
    yield
    organization = create_organization("New", owner=user, actor=SYSTEM)
    yield
    yield allow_origins(organization, ["10.0.0.0/8"], actor=SYSTEM)
    yield set_quotas(organization, {"zones": 10}, actor=SYSTEM)
    role = owner.call("POST", f"{owner.account}/roles", {"name": "Own", "permission_keys": ["dns_records:read"]})
    yield
    member = owner.invite("guest@example.test", {"id": role["id"]}, send_mail=False)
    yield
    yield owner.call("PUT", f"{owner.account}/members/{member['id']}", {"roles": [owner.role("DNS")]})
    yield owner.call("DELETE", f"{owner.account}/members/{member['id']}")
    yield (colleague := add_member(owner.organization, user, Terms.of(SUPER_ADMINISTRATOR), actor=SYSTEM))
    yield owner.call("PUT", f"{owner.account}/members/{colleague.id.hex}", {"roles": [owner.role("DNS")]})
    token = {"name": "t", "policies": [policy(["Zone Read"], {"com.cloudflare.api.account.*": "*"})]}
    path = f"/user/tokens/{owner.call('POST', '/user/tokens', token)['id']}"
    yield
    yield owner.call("PUT", path, {**token, "expires_on": "2030-01-01T05:00:00.5+02:00", "status": "disabled"})
    yield owner.call("PUT", f"{path}/value")
    browser = owner.browser()
    for method in ("PUT", "PUT", "DELETE"):
        yield browser.call(method, "/user/api_key")
    yield owner.call("DELETE", path)
    yield owner.call("PUT", owner.account, {"name": "Renamed"})
    yield set_sign_up("open", actor=SYSTEM)
    yield set_sign_up("closed", actor=SYSTEM)
    yield owner.call("PUT", f"{owner.account}/operator_access", {"role": role["id"], "hours": 1})
    yield save_connection(
        organization, ConnectionDraft("new", "https://id.test", "id", None, "secret"), {}, actor=SYSTEM
    )
    with changing(organization, actor=SYSTEM) as change:
        change.created(user.sso_identities.create(organization=organization, issuer="https://id.test", subject="1"))
    yield
    yield set_edge("edge-1", "127.0.0.1:1", ["192.0.2.1"], actor=SYSTEM)
    edge = set_edge("edge-1", "127.0.0.1:2", ["2001:db8::1"], actor=SYSTEM)
    yield
    yield (edge_group := create_group("europe", ["192.0.2.100"], actor=SYSTEM))
    yield set_group_of(edge, edge_group, actor=SYSTEM)
    yield remove_edge(edge, actor=SYSTEM)
    yield delete_group(edge_group, actor=SYSTEM)
    zone = owner.add_zone("shop.test")
    yield
    yield owner.call("PATCH", zone, {"paused": True})
    yield owner.call("POST", f"{zone}/grants", {"name": "a.shop.test", "account": {"id": organization.id.hex}})
    yield import_zone_file(Zone.objects.get(), ZONE_FILE, proxied=False, actor=owner.actor)
    yield from random_record_edits(owner, f"{zone}/dns_records")
    yield from tls_edits(owner, zone)
    yield from list_edits(owner)
    yield from packet_edits()
    yield edit_plan({"soak_seconds": 60}, actor=SYSTEM)
    yield switch_off(MODULES["cache"], None, actor=SYSTEM)
    yield from spectrum_edits(owner, zone)
    yield from balancing_edits(owner, zone)
    yield from alert_edits(owner)
    yield from access_rule_edits(owner, zone)
    yield from rule_edits(owner, zone)
    yield from page_rule_edits(owner, zone)
    yield from install_edits(owner, zone, app)
    for name, value in (("security_level", "high"), ("security_level", "under_attack"), ("request_sampling", "off")):
        yield owner.call("PATCH", f"{zone}/settings/{name}", {"value": value})
    for value in ("truncated", "omitted"):
        yield owner.call("PATCH", f"{zone}/settings/visitor_addresses", {"value": value})
    for value in ("on", "off"):
        yield owner.call("PATCH", f"{zone}/settings/development_mode", {"value": value})
    for enabled in (True, False):
        yield owner.call("PATCH", f"{zone}/settings/maintenance", {"value": {"enabled": enabled}})
    for page in ({"content": "<p>Soon"}, {"content": "<p>Later"}, {"state": "default"}, {"content": "<p>Again"}):
        yield owner.call("PUT", f"{zone}/custom_pages/maintenance", {"state": "customized"} | page)
    yield from two_person_rule_edits(owner)
    yield owner.call("POST", f"{zone}/transfer", {"account": {"id": organization.id.hex}})


def alert_edits(owner):
    yield (webhook := add_webhook(owner, secret="shared"))
    yield owner.call("PUT", webhook["path"], {"name": "Renamed"})
    yield (added := subscribe(owner, "change_refused_alert", webhooks=[webhook], emails=[owner.user.email]))
    yield owner.call("PUT", added["path"], {"enabled": False})
    yield owner.call("DELETE", added["path"])


def two_person_rule_edits(owner):
    shared, some_id = {"organization": owner.organization, "name": "shop.test"}, owner.user.id
    with changing(owner.organization, actor=SYSTEM) as change:
        change.created(ProtectedZone.objects.create(**shared, zone=Zone.objects.get()))
        change.created(Approver.objects.create(**shared, membership_id=some_id, user_id=some_id))
        change.created(Exemption.objects.create(**shared, token_id=some_id))
    yield
    yield lift_rule(owner.organization, "No second approver")


def balancing_edits(owner, zone):
    yield (monitor := add_monitor(owner, header={"Host": ["shop.test"]}))
    yield (pool := add_pool(owner, {"address": "::1", "weight": 0.25}, monitor=monitor["id"]))
    yield add_balancer(owner, zone, "balanced", pool, proxied=True, country_pools={"DE": [pool["id"]]})
    yield owner.call("PATCH", pool["url"], {"enabled": False, "monitor": None})
    yield owner.call("DELETE", monitor["url"])


def spectrum_edits(owner, zone):
    path = f"{zone}/spectrum/apps/{owner.call('POST', f'{zone}/spectrum/apps', application())['id']}"
    yield
    yield owner.call("PUT", path, application("udp/2001-2002", name="game"))


def tls_edits(owner, zone):
    for mode in ("full", "strict"):
        yield owner.call("PATCH", f"{zone}/settings/ssl", {"value": mode})
    yield owner.call("PUT", f"{zone}/origin_tls_client_auth/settings", {"enabled": True})
    yield owner.call("POST", f"{zone}/ssl/certificate_packs/order", {"type": "advanced", "hosts": ["a.shop.test"]})
    choice = {"hostname": "shop.test", "enabled": False}
    yield owner.call("PUT", f"{zone}/origin_tls_client_auth/hostnames", {"config": [choice]})
    for path, order in (("/certificates", origin_order), (f"{zone}/client_certificates", client_order)):
        issued = owner.call("POST", path, order("shop.test"))
        yield
        yield owner.call("DELETE", f"{path}/{issued['id']}")


def rule_edits(owner, zone):
    ruleset = put_rules(owner, zone, rule(ref="a"), rule(ref="b"))
    yield
    yield owner.call("PUT", ruleset["path"], {"name": "New", "rules": [rule("true", "log", ref="b"), rule()]})


def page_rule_edits(owner, zone):
    made = owner.call("POST", f"{zone}/pagerules", page_rule("shop.test/*"))
    yield
    yield owner.call("PUT", f"{zone}/pagerules/{made['id']}", page_rule("shop.test/old/*", "/new/$1"))


def install_edits(owner, zone, app):
    (clash,) = plan(owner, zone, app)["clashes"]
    path = install(owner, zone, app, replace=[clash["id"]])
    yield
    yield owner.call("PATCH", path, {"options": {"host": "two.test"}, "enabled": False})
    yield owner.call("DELETE", path)
    yield install(owner, zone, app, replace=[plan(owner, zone, app)["clashes"][0]["id"]])


def list_edits(owner):
    lists = f"{owner.account}/rules/lists"
    path = f"{lists}/{owner.call('POST', lists, {'name': 'spare', 'kind': 'asn'})['id']}"
    yield
    for items in ([{"asn": 1}, {"asn": 2}], [{"asn": 2, "comment": "kept"}, {"asn": 3}]):
        yield owner.call("PUT", f"{path}/items", items)
    yield owner.call("DELETE", path)


def packet_edits():
    for drafts in ([ItemDraft("192.0.2.1"), ItemDraft("::1")], [ItemDraft("::1", "kept"), ItemDraft("::2")]):
        yield put_addresses(AddressList.BLOCK, drafts, replace=True, actor=SYSTEM)
    yield create_signature({"name": "NTP", "action": "drop", "source_ports": [123, 123]}, actor=SYSTEM)
    for ports in ([19], [19, 123]):
        yield set_limits({"reflection_ports": ports}, actor=SYSTEM)


def access_rule_edits(owner, zone):
    rules = f"{zone}/firewall/access_rules/rules"
    rule = owner.call("POST", rules, {"mode": "block", "configuration": {"target": "asn", "value": "1"}})
    yield
    yield owner.call("PATCH", f"{rules}/{rule['id']}", {"mode": "challenge"})


def random_record_edits(owner, records):
    chance, ids = random.Random(2), []
    for number in range(30):
        fields = {
            "name": f"h{number}",
            "type": "A",
            "content": f"192.0.2.{number}",
            "comment": chance.choice([None, "rack 2", "größe \\"]),
            "tags": chance.choice([[], ["team:web"]]),
            **chance.choice([{}, {"proxied": True}, {"proxied": True, "settings": {"origin_port": 81}}]),
        }
        step = chance.choice(["POST", "POST", "PUT", "DELETE", "batch"]) if ids else "POST"
        if step == "POST":
            ids.append(owner.call("POST", records, fields)["id"])
        elif step == "PUT":
            owner.call("PUT", f"{records}/{chance.choice(ids)}", fields)
        elif step == "DELETE":
            owner.call("DELETE", f"{records}/{ids.pop()}")
        else:
            batch = {"patches": [{"id": ids[0], "comment": "first"}], "puts": [{"id": ids[0], **fields}]}
            owner.call("POST", f"{records}/batch", batch)
        yield


def newest_change():
    return Change.objects.latest("created_on")


def test_every_kind_says_whether_it_can_be_undone_and_who_may_write_it():
    kinds = registered().values()
    assert [kind.name for kind in kinds if kind.undo is UNDECIDED] == []
    assert [kind.name for kind in kinds if (kind.undo is always or kind.undone_columns) and not kind.writers] == []


def test_every_kind_of_edit_reads_as_a_diff_and_is_undone_and_redone_or_refused(owner):
    app = publish(owner, APP, {"host": text("one.test")})
    give_ports(owner)
    before, changes, undone = all_rows(), [], set()
    for _ in one_of_everything(owner, app):
        changes.append(change := newest_change())
        after, edits = all_rows(), [read_edit(edit) for edit in change.edits.all()]
        if change.organization_id:
            assert all(diff.fields for diff in diffs(edits, scope_of(change), Rights(owner.actor))), change.summary
        if evident_obstacles([change])[change.id]:
            with pytest.raises(Irreversible):
                undo(change, actor=SYSTEM)
        else:
            undo(change, actor=owner.actor)
            assert all_rows() == before, change.summary
            undo(newest_change(), actor=owner.actor)
            assert all_rows() == after, change.summary
            undone.update(edit.kind.name for edit in edits)
        before = after
    assert len(set(changes)) == len(changes)
    kinds = {name: kind for name, kind in registered().items() if not kind.secret_columns}
    made = set(Edit.objects.filter(change__in=changes).values_list("kind", flat=True))
    assert made >= {name for name, kind in kinds.items() if not kind.is_final}
    undoable = {name for name, kind in kinds.items() if kind.undo is always or kind.undone_columns}
    assert undone & kinds.keys() == undoable | {"membership", "pull_host", "certificate_pack"}
