"""Every route that changes what a zone serves, crossed with the two-person rule.

Each write is sent twice. Under the rule it must change nothing, and once approved it must leave the whole database as
it does without the rule. `make test` compares the databases only where writes do most beside their edits.
"""

import re
from collections import Counter
from functools import cache

from django.db import connection, transaction
from django.urls import resolve

from selvedge.api import sql
from selvedge.approvals.models import ProtectedZone
from selvedge.approvals.tests.support import CANNOT_WAIT, HELD, Team, address, id_of
from selvedge.balancing.tests.support import add_balancer, add_monitor, add_pool, balancer_body, pool_body
from selvedge.changes.models import Change
from selvedge.firewall.models.events import SecurityEvent
from selvedge.marketplace.tests.installing import install, publish, text
from selvedge.rules.tests.rulesets import add_list, custom_ruleset, put_rules, rule
from selvedge.spectrum.tests.support import application, give_ports
from selvedge.tls.models import CertificatePack
from selvedge.traffic.tests.rules import page_rule
from selvedge_workers.certificates.store import install as install_certificate
from tests.api.routes import operations
from tests.api.test_every_list import add_event
from tests.support.api import Api
from tests.support.certificates import client_order, leaf, origin_order
from tests.support.conformance import IS_THOROUGH

CONCERNED = re.compile(r"/zones/<|/certificates|/accounts/<id:account_id>/(rules|firewall|load_balancers|changes)")
# These store no change. They ask a question, or have something looked at again.
STORE_NOTHING = re.compile(
    r"POST .*/(check|what_if|plan|previews?|drafts|demo_traffic|keyless_certificates|tails?)$"
    r"|PUT .*(/check|/activation_check)$|PATCH .*/(certificate_packs/<id:pack_id>|settings/.+)$"
)
# Accounts of what happened, rather than state. An authority is made on first use, with a key of its own.
_LEFT_OUT = (
    "changes_",
    "approvals_",
    "accounts_",
    "mail_",
    "alerts_",
    "django_",
    "rules_listoperation",
    "tls_authority",
)
_LEFT_OUT += ("tls_coveragereview", "organizations_membership")
# Ids, times, and what is derived from those.
_VOLATILE = re.compile(
    r"-----BEGIN.*?END CERTIFICATE-----|\\\\x[0-9a-f]*|[0-9a-f-]{32,}|\d{4}-\d\d-\d\dT[\d:.]+|\d{10,}(\.\d+)?"
    r'|"id": \d+'
)


@cache
def _dump_query():
    tables = [name for name in connection.introspection.table_names() if not name.startswith(_LEFT_OUT)]
    return " UNION ALL ".join(f"SELECT '{name} ' || to_jsonb(each)::text FROM {name} each" for name in tables)


def dump():
    return sorted(row for (row,) in sql.run(_dump_query()))


def outcome_since(versions):
    """The database but for ids and times, and what is to be compiled."""
    topics = sql.run("SELECT scope_id, version, topics FROM changes_outboxitem")
    new = {topic for scope, version, each in topics if version > versions.get(scope, 0) for topic in each}
    rows = (re.sub(r"(: \d+)\.0(?=[,}])", r"\1", row) for row in dump())  # 1.0 is 1
    return Counter(_VOLATILE.sub("…", row) for row in rows), {_VOLATILE.sub("…", topic) for topic in new}


class Crossing(Api):
    """The owner, each of whose writes is first tried under the rule."""

    def __init__(self, team):
        super().__init__(team.owner.client)
        self.team, self.account, self.fates, self.unfaithful = team, team.account, {}, []
        self.protection, self.compares = {"zone_id": id_of(team.zone), "name": "shop.test"}, IS_THOROUGH

    def send(self, method, path, body=None, **options):
        if method == "GET":
            return super().send(method, path, body, **options)
        operation = f"{method} {resolve(f'/client/v4{path}').route.removeprefix('client/v4')}"
        versions, approved = dict(sql.run("SELECT id, version FROM changes_scope")), None
        with transaction.atomic():
            ProtectedZone.objects.create(organization=self.team.owner.organization, **self.protection)
            before = self.compares and dump()
            response = super().send(method, path, body, **options)
            fate = response.json()["errors"][0]["code"] if response.status_code == 403 else response.status_code
            assert fate in (HELD, CANNOT_WAIT, 200), (operation, response.content)
            assert fate == 200 or not self.compares or dump() == before, operation
            if fate == HELD and self.compares:
                self.team.second.approve(self.team.proposal(response))
                approved = outcome_since(versions)
            transaction.set_rollback(True)
        response = super().send(method, path, body, **options)
        assert response.status_code < 300, (operation, response.content)
        if approved:
            (rows, topics), (direct_rows, direct_topics) = approved, outcome_since(versions)
            if differences := [*(rows - direct_rows), *(direct_rows - rows), *(direct_topics - topics)]:
                self.unfaithful.append((operation, differences))
        self.fates.setdefault(operation, set()).add(fate)
        return response

    def added(self, path, body):
        return f"{path}/{self.call('POST', path, body)['id']}"


def edit_dns(api, zone):
    record = api.added(f"{zone}/dns_records", address())
    api.call("PUT", record, address("web") | {"proxied": True})
    api.call("PATCH", record, {"comment": "rack 2"})
    api.call("POST", f"{zone}/dns_records/batch", {"posts": [address("a"), address("b")]})
    form = b'--x\r\nContent-Disposition: form-data; name="file"\r\n\r\n@ 60 MX 10 mail\n\r\n--x--\r\n'
    api.call("POST", f"{zone}/dns_records/import", form, CONTENT_TYPE="multipart/form-data; boundary=x")
    moment = Change.objects.latest("created_on").id.hex
    api.call("POST", f"{api.account}/changes/{api.send('DELETE', record)['Selvedge-Change']}/undo")
    writes = [("POST", "/dns_records", address("c")), ("PATCH", "/settings/ipv6", {"value": "off"})]
    api.call(
        "POST",
        f"{zone}/batch",
        {"writes": [dict(zip(("method", "path", "body"), each, strict=True)) for each in writes]},
    )
    api.call("POST", f"{zone}/restore", {"change": moment})
    api.call("PATCH", f"{zone}/dnssec", {"status": "active"})
    api.call("POST", f"{zone}/dnssec/rollover", {"key": "zsk"})
    api.call("DELETE", f"{zone}/dnssec", query_params={"force": "true"})


def edit_settings(api, zone):
    api.call("PATCH", zone, {"paused": True})
    values = {"development_mode": "on", "security_level": "under_attack", "request_sampling": "off", "brotli": "on"}
    values |= {"ssl": "strict", "visitor_addresses": "omitted"}
    api.call("PATCH", f"{zone}/settings", {"items": [{"id": name, "value": value} for name, value in values.items()]})
    api.call("PATCH", f"{zone}/settings/ssl", {"value": "full"})
    api.call("PUT", f"{zone}/url_normalization", {"type": "rfc3986", "scope": "both"})
    api.call("DELETE", f"{zone}/url_normalization")
    api.call("PUT", f"{zone}/custom_pages/maintenance", {"state": "customized", "content": "<p>Soon"})
    for purge in ({"tags": ["news"], "hosts": ["shop.test"]}, {"purge_everything": True}):
        api.call("POST", f"{zone}/purge_cache", purge)


def edit_certificates(api, zone):
    custom = api.added(f"{zone}/custom_certificates", leaf("shop.test").upload())
    api.call("PATCH", custom, leaf("www.shop.test").upload())
    api.call("PUT", f"{zone}/custom_certificates/prioritize", {"certificates": [{"id": id_of(custom), "priority": 5}]})
    api.call("DELETE", custom)
    packs = f"{zone}/ssl/certificate_packs"
    pack = api.call("POST", f"{packs}/order", {"type": "advanced", "hosts": ["a.shop.test"]})["id"]
    universal = CertificatePack.objects.create(zone_id=id_of(zone), type="universal", hosts=["shop.test"])
    for row in (CertificatePack.objects.get(id=pack), universal):
        issued = leaf(*row.hosts)
        install_certificate(row, [issued.certificate], issued.key, directory="", ordered_on=row.created_on)
    api.call("DELETE", f"{packs}/{pack}")
    api.call("PATCH", f"{zone}/ssl/universal/settings", {"enabled": False})
    api.call("DELETE", api.added("/certificates", origin_order("shop.test")))
    client = api.added(f"{zone}/client_certificates", client_order("phone"))
    api.call("DELETE", client)
    api.call("PATCH", client, {"reactivate": True})
    api.call("PUT", f"{zone}/certificate_authorities/hostname_associations", {"hostnames": ["shop.test"]})
    pulls = f"{zone}/origin_tls_client_auth"
    api.call("PUT", f"{pulls}/settings", {"enabled": True})
    api.call("DELETE", api.added(pulls, leaf("shop.test").upload()))
    own = api.added(f"{pulls}/hostnames/certificates", leaf("shop.test").upload())
    api.call(
        "PUT", f"{pulls}/hostnames", {"config": [{"hostname": "shop.test", "cert_id": id_of(own), "enabled": False}]}
    )
    api.call("DELETE", own)


def edit_rules(api, holder):
    ruleset = put_rules(api, holder, rule())
    first = f"{ruleset['path']}/rules/{ruleset['rules'][0]['id']}"
    api.call("POST", f"{ruleset['path']}/rules", rule("true", "log"))
    api.call("PATCH", first, rule(enabled=False))
    api.call("DELETE", first)
    api.call("PUT", ruleset["path"], {"rules": []})
    api.send("DELETE", f"{ruleset['path']}/versions/1")
    api.send("DELETE", f"{holder}/rulesets/{custom_ruleset(api, holder)}")
    ban = {"mode": "block", "configuration": {"target": "asn", "value": "1"}}
    access = api.added(f"{holder}/firewall/access_rules/rules", ban)
    api.call("PATCH", access, {"mode": "challenge"})
    api.call("DELETE", access)


def edit_lists(api, zone):
    api.call("DELETE", add_list(api, "unused"))
    staff = add_list(api, "staff")
    put_rules(api.team.owner, zone, rule("ip.src in $staff"))
    api.call("PUT", staff, {"description": "Offices"})
    api.call("POST", f"{staff}/items", [{"ip": "192.0.2.1"}])
    api.call("PUT", f"{staff}/items", [{"ip": "192.0.2.1", "comment": "Kept"}, {"ip": "192.0.2.2"}])
    api.call("DELETE", f"{staff}/items", {"items": api.get(f"{staff}/items")[:1]})


def edit_traffic(api, zone):
    forwarding = api.added(f"{zone}/pagerules", page_rule("shop.test/*"))
    api.call("PUT", forwarding, page_rule("shop.test/old/*", "/new/$1"))
    api.call("PATCH", forwarding, {"status": "disabled"})
    api.call("DELETE", forwarding)
    service = api.added(f"{zone}/spectrum/apps", application())
    api.call("PUT", service, application("udp/2001-2002", name="game"))
    api.call("DELETE", service)
    monitor = add_monitor(api)
    pool = add_pool(api, monitor=monitor["id"])
    balancer = add_balancer(api, zone, "balanced", pool)
    api.call("PUT", monitor["url"], {"path": "/health"})
    api.call("PATCH", monitor["url"], {"retries": 1})
    api.call("PUT", pool["url"], pool_body("::1", monitor=monitor["id"]))
    api.call("PATCH", pool["url"], {"enabled": False})
    api.call("PUT", balancer["url"], balancer_body("other", pool))
    api.call("PATCH", balancer["url"], {"enabled": False})
    for each in (balancer, pool, monitor):
        api.call("DELETE", each["url"])


def edit_apps(api, zone):
    effects = {"dns": [{"type": "TXT", "name": "app", "content": "{{options.host}}"}]}
    effects["firewall"] = [{"expression": "http.host eq {{options.host}}", "action": "block"}]
    installed = install(api, zone, publish(api.team.owner, effects, {"host": text("one.test")}))
    api.call("PATCH", installed, {"options": {"host": "two.test"}})
    api.call("DELETE", installed)


def test_every_write_is_held_faithfully_or_refused(owner, member, stranger):
    team = Team(owner, member("colleague"))
    team.protect()
    give_ports(owner)
    api, zone = Crossing(team), team.zone
    add_event(owner, zone)
    api.call("POST", f"{zone}/security/events/{SecurityEvent.objects.get().public_id.hex}/exception", {})
    for edit in (edit_dns, edit_settings, edit_certificates, edit_rules, edit_lists, edit_traffic, edit_apps):
        api.compares = IS_THOROUGH or edit in (edit_settings, edit_certificates)
        edit(api, zone)
    edit_rules(api, api.account)
    theirs = {"account": {"id": id_of(stranger.account)}}
    api.call("DELETE", api.added(f"{zone}/grants", {"name": "a.shop.test", **theirs}))
    api.call("POST", f"{zone}/transfer", theirs)
    api.call("DELETE", zone)

    writes = [each for each in operations() if each.method != "GET" and CONCERNED.match(each.pattern)]
    untried = [str(each) for each in writes if str(each) not in api.fates and not STORE_NOTHING.match(str(each))]
    assert (api.unfaithful, untried) == ([], [])

    def with_fate(fate):
        shortened = (
            re.sub(r"/(zones|accounts)/<id:\w+>|<\w+:|>", "", each) for each in api.fates if fate in api.fates[each]
        )
        return {each.strip() for each in shortened}

    assert with_fate(CANNOT_WAIT) == {
        "DELETE",
        "POST /transfer",
        "POST /grants",
        "PATCH /dnssec",
        "DELETE /dnssec",
        "POST /dnssec/rollover",
        "DELETE /rulesets/ruleset_id/versions/number",
    }
    # What no zone uses yet, or any more.
    unused = {"/rules/lists": "list_id", "/load_balancers/pools": "pool_id", "/load_balancers/monitors": "monitor_id"}
    harmless = {each for path, key in unused.items() for each in (f"POST {path}", f"DELETE {path}/{key}")}
    assert with_fate(200) == {"DELETE /grants/grant_id", *harmless}
