from datetime import timedelta
from uuid import UUID

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from selvedge.accounts.models import Factor, User
from selvedge.accounts.permissions import BROWSER
from selvedge.alerts.catalog import AlertType
from selvedge.alerts.models import Delivery, Incident
from selvedge.alerts.tests.support import add_webhook, subscribe
from selvedge.balancing.tests.support import add_balancer, add_monitor, add_pool
from selvedge.changes.actors import SYSTEM
from selvedge.changes.models import Secret
from selvedge.firewall.models.events import Logbook, SecurityEvent
from selvedge.fleet.actions import create_group, set_edge, set_group_of
from selvedge.joining.actions.revoking import revoke
from selvedge.mail.actions import queue_mail
from selvedge.marketplace.tests import installing
from selvedge.marketplace.tests.publishing import submit
from selvedge.organizations.actions import Terms, add_member
from selvedge.organizations.roles import Assignment
from selvedge.packets.models import Flood
from selvedge.rollouts.models import Rollout, RolloutStatus, Subject
from selvedge.rules.tests.rulesets import custom_ruleset, put_rules, rule
from selvedge.spectrum.tests.support import application, give_ports
from selvedge.sso.models import Connection
from selvedge.tls.models import CertificatePack, ManagedCertificate
from selvedge.traffic.tests.rules import page_rule
from selvedge_workers.certificates.store import install
from tests.api.routes import operations
from tests.support.api import policy
from tests.support.certificates import client_order, leaf, origin_order
from tests.support.conformance import IS_THOROUGH

# These have the same rows whatever is stored.
FIXED = (
    "/permission_groups",
    "/settings",
    "/custom_pages",
    "/keyless_certificates",
    "/managed_sets",
    "/quota_usage",
    "/edge_modules",
)
MANY = 100 if IS_THOROUGH else 5


def add_one_of_each(owner, member, zone, number):
    def custom_role(of):
        draft = {"name": f"Role {number}", "permission_keys": ["dns_records:read"]}
        return of.call("POST", f"{of.account}/roles", draft)["id"]

    other = member(f"other{number}")
    role = other.organization.custom_roles.get(id=custom_role(other))
    add_member(other.organization, owner.user, Terms([Assignment(role.id)]), actor=SYSTEM)
    owner.admit(other, {"id": custom_role(owner)})
    other.call("POST", f"{other.add_zone(f'z{number}.test')}/transfer", {"account": {"id": owner.organization.id.hex}})
    owner.call("POST", f"{zone}/dns_records", {"name": f"h{number}", "type": "MX", "content": "@", "priority": 1})
    owner.call("POST", f"{zone}/grants", {"name": f"g{number}.shop.test", "account": {"id": other.organization.id.hex}})
    token = {"name": "spare", "policies": [policy(["Zone Read"], {"com.cloudflare.api.account.zone.*": "*"})]}
    for holder in ("/user", owner.account):
        owner.call("POST", f"{holder}/tokens", token)
    owner.invite(f"guest{number}@example.test", "DNS")
    owner.browser()
    owner.call("POST", f"{owner.account}/rules/lists", {"name": f"list{number}", "kind": "ip"})
    owner.call("POST", f"{zone}/pagerules", page_rule(f"shop.test/{number}"))
    for holder in (zone, owner.account):
        ban = {"mode": "block", "configuration": {"target": "ip", "value": f"192.0.2.{number}"}}
        owner.call("POST", f"{holder}/firewall/access_rules/rules", ban)
    for holder in (zone, owner.account, "/operator"):
        custom_ruleset(owner, holder)
    submit(owner, name=f"Submitted {number}")
    add_balancer(owner, zone, f"lb{number}", add_pool(owner, monitor=add_monitor(owner)["id"]))
    add_event(owner, zone)
    owner.call("DELETE", owner.add_zone(f"deleted{number}.test"))
    add_alerts(owner)
    give_ports(owner, 2000 + number, 2000 + number)
    owner.call("POST", f"{zone}/spectrum/apps", application(f"tcp/{2000 + number}"))
    owner.call("POST", f"{zone}/drafts")
    add_packets(owner, zone, number)
    add_rollout(owner, number)
    add_install(owner, zone, f"app{number}")
    add_certificates(owner, zone, f"h{number}.shop.test")
    edge = set_edge(f"edge-{number}", "127.0.0.1:1", ["192.0.2.1"], actor=SYSTEM)
    set_group_of(edge, create_group(f"group-{number}", [], actor=SYSTEM), actor=SYSTEM)
    owner.call("POST", "/operator/edge_invitations", {"name": f"invited-{number}"})
    revoke(set_edge(f"revoked-{number}", "127.0.0.1:1", ["192.0.2.1"], actor=SYSTEM), actor=SYSTEM)
    Connection.objects.create(organization=other.organization, name=f"sso{number}", client_secret=Secret.keep("x"))


def add_packets(owner, zone, number):
    for name in ("block", "allow"):
        owner.call("POST", f"/operator/packets/{name}_list", [{"ip": f"192.0.2.{number}"}])
    owner.call("POST", "/operator/packets/signatures", {"name": "Short", "action": "count", "lengths": number})
    now, zone_id = timezone.now(), UUID(zone.removeprefix("/zones/"))
    ids = {"edge_id": UUID(int=0), "zone_id": zone_id, "organization_id": owner.organization.id}
    Flood.objects.create(**ids, kind="real_names", started_on=now, seen_on=now, peak_per_second=1, mitigated=1)


def add_rollout(owner, number):
    ended = Rollout.objects.create(subject=Subject.OWASP, status=RolloutStatus.PROMOTED, is_candidate=False)
    ended.stages.create(edge_ids=[], edge_names=[], version=1, ended_on=timezone.now())
    group = owner.call("POST", "/operator/edge_groups", {"name": f"switched-{number}"})
    owner.call("POST", "/operator/off_switches", {"module": "cache", "group_id": group["id"]})


def add_alerts(owner):
    subscribe(owner, AlertType.REFUSED, webhooks=[add_webhook(owner)], emails=[owner.user.email])
    about = {"organization_id": owner.organization.id, "alert_type": AlertType.REFUSED, "data": {}}
    incident = Incident.objects.create(**about, stage=0, ended_on=timezone.now())
    Delivery.objects.create(**about, incident=incident, mail=queue_mail(owner.user.email, "", ""), due_on=None)


def add_install(owner, zone, name):
    record, header = {"type": "TXT", "name": name, "content": name}, {"name": name, "operation": "remove"}
    installing.install(owner, zone, installing.publish(owner, {"dns": [record], "headers": [header]}))


def add_event(owner, zone):
    """Of a rule of its own, which the listing has to name."""
    now, ruleset = timezone.now(), put_rules(owner, zone, rule())
    owners = {"zone_id": UUID(zone.removeprefix("/zones/")), "organization_id": owner.organization.id}
    logbook, _ = Logbook.objects.get_or_create(**owners, defaults={"prune_on": now})
    verdict = {"source": "custom_rule", "action": "block", "matches": [], "score": 0, "threshold": 0}
    ids = {"ruleset_id": ruleset["id"], "rule_id": ruleset["rules"][0]["id"]}
    SecurityEvent.objects.create(logbook=logbook, occurred_at=now, client_ip="::1", is_secure=True, **verdict, **ids)


def add_certificates(owner, zone, host):
    pulls = f"{zone}/origin_tls_client_auth"
    for path in (f"{zone}/custom_certificates", pulls, f"{pulls}/hostnames/certificates"):
        uploaded = owner.call("POST", path, leaf(host).upload())
    owner.call("PUT", f"{pulls}/hostnames", {"config": [{"hostname": host, "cert_id": uploaded["id"]}]})
    owner.call("POST", "/certificates", origin_order(host))
    pack = owner.call("POST", f"{zone}/ssl/certificate_packs/order", {"type": "advanced", "hosts": [host]})
    issued, now = leaf(host), timezone.now()
    install(CertificatePack.objects.get(id=pack["id"]), [issued.certificate], issued.key, directory="", ordered_on=now)
    ManagedCertificate.objects.update(deployed_on=now)
    owner.call("POST", f"{zone}/client_certificates", client_order(host))


def measure(owner, ids):
    """For each route that answers with a list: how many rows it gave, and how many queries that took."""
    found = {}
    for operation in (operation for operation in operations() if operation.method == "GET"):
        query = operation.query(per_page=500, limit=500)
        caller = owner.browser() if operation.route.needs == BROWSER else owner
        with CaptureQueriesContext(connection) as queries:
            response = caller.send("GET", operation.path(**ids), query_params=query)
        if response["Content-Type"] == "application/json" and isinstance(rows := response.json()["result"], list):
            found[operation.pattern] = (len(rows), len(queries))
    return found


def test_no_list_makes_more_queries_for_many_rows_than_for_one(owner, member, monkeypatch):
    monkeypatch.setattr("selvedge.marketplace.limits.MAX_IN_REVIEW", MANY)
    monkeypatch.setattr("selvedge.alerts.limits.MAX_WEBHOOKS", MANY)
    monkeypatch.setattr("selvedge.packets.actions.rules.MAX_SIGNATURES", MANY)
    # Noting the token's use again would add a query to whichever list is read as the minute ends.
    monkeypatch.setattr("selvedge.accounts.actions.tokens.LAST_USE_PRECISION", timedelta(days=1))
    User.objects.update(is_operator=True, strongest_factor=Factor.SECURITY_KEY)
    zone = owner.add_zone("shop.test")
    ids = {"account_id": owner.organization.id.hex, "zone_id": zone.removeprefix("/zones/")}
    add_one_of_each(owner, member, zone, 0)
    few = measure(owner, ids)
    for number in range(1, MANY):
        add_one_of_each(owner, member, zone, number)
    many = measure(owner, ids)

    assert "/zones" in many
    assert [path for path, (rows, _) in many.items() if rows < MANY and not path.endswith(FIXED)] == []
    # A full page also has to count the rows that follow it.
    grown = {path: (few[path], now) for path, now in many.items() if now[1] > few[path][1] + (now[0] == 500)}
    assert grown == {}
