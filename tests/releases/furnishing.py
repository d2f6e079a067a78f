"""Gives a stack with the demo site one of everything."""

import os
import signal
import subprocess
from pathlib import Path

from tests.support.certificates import client_order, leaf, origin_order
from tests.support.stack import descendants, name_of, outside_environment
from tests.support.waiting import wait_for

HERE = Path(__file__).parent
# In place of the Core Rule Set, which is not ours to store.
OWN_RULE_SET = {"SELVEDGE_CRS_DIR": str(HERE / "rule_set")}
CENTURY = 36500


def command(stack, *arguments):
    """One of those that talk to the API."""
    access = {"SELVEDGE_API": stack.info["api"], "SELVEDGE_TOKEN": stack.info["token"]}
    environment = outside_environment() | stack.settings | access
    done = subprocess.run([stack.program, *arguments], env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def furnish(stack):
    """With what the last release has too. Returns the zone's path."""
    account, zone = f"/accounts/{stack.account}", f"/zones/{stack.add_zone('shop.test')['id']}"
    _furnish_the_platform(stack)
    _furnish_the_organization(stack, account)
    command(stack, "apply", HERE / "shop.yaml", "--yes")
    managed = [{"expression": "true", "action": "execute", "action_parameters": {"id": each}} for each in _sets(stack)]
    stack.api("PUT", f"{zone}/rulesets/phases/http_request_firewall_managed/entrypoint", {"rules": managed})
    stack.api("POST", f"{zone}/custom_certificates", leaf("own.shop.test", days=(-1, CENTURY)).upload())
    stack.api("POST", f"{zone}/origin_tls_client_auth", leaf("shop.test", days=(-1, CENTURY)).upload())
    stack.api("POST", f"{zone}/client_certificates", client_order("phone") | {"validity_days": 3650})
    stack.api("POST", "/certificates", origin_order("shop.test"))
    stack.api("POST", f"{zone}/purge_cache", {"tags": ["news"]})
    for name in ("Announcement bar", "WordPress protection"):
        (app,) = stack.api("GET", "/apps", params={"search": name})
        stack.api("POST", f"{zone}/apps", {"app_id": app["id"]})
    draft = {"Selvedge-Draft": stack.api("POST", f"{zone}/drafts")["id"]}
    record = {"name": "soon", "type": "A", "content": "198.51.100.1"}
    stack.client.post(f"{zone}/dns_records", json=record, headers=draft).raise_for_status()
    stack.add_zone("unproved.example.com")
    stack.wait_until_secure("www.shop.test")
    wait_for(lambda: stack.edges[0].values("shop.test", "DNSKEY"), "the zone to be signed")
    return zone


def furnish_with_the_newest(stack):
    _crash_a_server(stack)
    _roll_out(stack)
    stack.api("POST", "/operator/edge_groups", {"name": "anycast", "public_addresses": ["198.51.100.53"]})
    stack.api("POST", "/operator/edge_invitations", {"name": "next"})
    stack.api("PUT", f"/operator/organizations/{stack.account}/quotas", {"limits": {"zones": 50}})
    stack.api("POST", "/operator/off_switches", {"module": "compression", "comment": "To be found later"})
    stack.api("PUT", f"/operator/zones/{stack.add_zone('suspended.test')['id']}/suspension", {"reason": "Abuse"})
    stack.manage(
        "shell", "--no-imports", "--command", "import runpy; " + f"runpy.run_path({str(HERE / 'people.py')!r})"
    )


def _crash_a_server(stack):
    server = next(pid for pid in descendants(stack.pids["edge-1"]) if name_of(pid) == "server-0")
    os.kill(server, signal.SIGSEGV)
    wait_for(lambda: stack.sql("SELECT id FROM vitals_crash"), "the crash's report")


def _roll_out(stack):
    stack.manage("rollouts", "canaries", "edge-1")
    stack.api("PATCH", "/operator/packets/limits", {"responses_per_second": 6000})
    wait_for(lambda: stack.api("GET", "/operator/rollouts"), "the rollout")
    stack.manage("rollouts", "promote", "packet_rules")


def _sets(stack):
    (demo,) = stack.api("GET", "/zones", params={"name": "demo.localhost"})
    ruleset = stack.api("GET", f"/zones/{demo['id']}/rulesets/phases/http_request_firewall_managed/entrypoint")
    return [rule["action_parameters"]["id"] for rule in ruleset["rules"]]


def _furnish_the_platform(stack):
    stack.api("POST", "/operator/packets/block_list", [{"ip": "203.0.113.0/25"}])
    stack.api("POST", "/operator/packets/signatures", {"name": "NTP", "action": "drop", "source_ports": "123"})
    stack.api("PATCH", "/operator/packets/limits", {"responses_per_second": 5000})
    ports = {"account": {"id": stack.account}, "ports": "2000-2009"}
    stack.api("POST", "/operator/spectrum/allotments", ports)
    rule = {"expression": 'http.request.uri.path eq "/banned-everywhere"', "action": "block"}
    stack.api("PUT", "/operator/rulesets/phases/http_request_firewall_custom/entrypoint", {"rules": [rule]})


def _furnish_the_organization(stack, account):
    move = {"source_url": "www.shop.test/blog", "target_url": "https://blog.shop.test/"}
    for name, kind, item in (("office", "ip", {"ip": "198.51.100.0/28"}), ("moves", "redirect", {"redirect": move})):
        made = stack.api("POST", f"{account}/rules/lists", {"name": name, "kind": kind})
        stack.api("POST", f"{account}/rules/lists/{made['id']}/items", [item])
    by_list = {"from_list": {"name": "moves", "key": "http.request.full_uri"}}
    redirect = {"expression": "true", "action": "redirect", "action_parameters": by_list}
    stack.api("PUT", f"{account}/rulesets/phases/http_request_redirect/entrypoint", {"rules": [redirect]})
    monitor = stack.api("POST", f"{account}/load_balancers/monitors", {"type": "tcp", "port": 9})
    pool = {"name": "main", "origins": [{"address": "127.0.0.1"}], "monitor": monitor["id"]}
    stack.api("POST", f"{account}/load_balancers/pools", pool)
    role = stack.api("POST", f"{account}/roles", {"name": "Reader", "permission_keys": ["dns_records:read"]})
    stack.api("POST", f"{account}/members", {"email": "guest@example.test", "roles": [{"id": role["id"]}]})
    webhook = {"name": "Pager", "url": "http://127.0.0.1:9/hook", "secret": "shared"}
    mechanisms = {
        "webhooks": [{"id": stack.api("POST", f"{account}/alerting/v3/destinations/webhooks", webhook)["id"]}]
    }
    policy = {"name": "Watch", "alert_type": "change_refused_alert", "mechanisms": mechanisms}
    stack.api("POST", f"{account}/alerting/v3/policies", policy)
