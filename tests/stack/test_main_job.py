"""A saved change is served by every edge, as DNS and as proxied HTTP."""

import re
import subprocess

import dns.rcode
import httpx
import pytest

from selvedge_deploy.demo import HOST
from selvedge_deploy.demo.origin import SITE
from selvedge_deploy.ports import DEMO_ORIGIN, loopback_addresses

HOME_PAGE = (SITE / "index.html").read_bytes()


def test_a_newcomer_signs_in_adds_a_proxied_record_and_is_served(stack):
    with httpx.Client(base_url=stack.info["api"], trust_env=False, timeout=90) as browser:

        def post(path, **body):
            headers = {"X-CSRFToken": browser.cookies["csrftoken"], "Prefer": "wait=60"}
            return browser.post(path, json=body, headers=headers).raise_for_status()

        browser.get("/session")
        post("/session", email=stack.info["email"], password=stack.info["password"])
        zone = post("/zones", name="newcomer.test", account={"id": stack.account}).json()["result"]
        origin = {"content": "127.0.0.1", "proxied": True, "settings": {"origin_port": stack.port_base + DEMO_ORIGIN}}
        saved = post(f"/zones/{zone['id']}/dns_records", name="www", type="A", **origin)

    assert saved.headers["Selvedge-Live"] == "3/3"
    for edge in stack.edges:
        for address in loopback_addresses():
            assert (
                edge.ask("www.newcomer.test", "A", address).answer[0].to_text()
                == "www.newcomer.test. 60 IN A 127.0.0.1"
            )
            assert edge.fetch("www.newcomer.test", "/", address) == (200, HOME_PAGE)
    change = stack.change(saved)
    assert (change["status"], change["actor"]["email"]) == ("live", stack.info["email"])


def test_every_edge_serves_a_change_by_the_time_its_receipt_says_so(stack):
    zone = stack.add_zone()
    record = stack.add_record(zone, "a", "198.51.100.1").json()["result"]
    for number in range(2, 30):
        address = f"198.51.100.{number}"
        saved = stack.call("PATCH", f"/zones/{zone['id']}/dns_records/{record['id']}", {"content": address})
        assert saved.headers["Selvedge-Live"] == "3/3"
        assert stack.answers(record["name"]) == [{address}] * 3


def test_a_deleted_zone_is_refused_and_its_name_starts_afresh(stack):
    zone = stack.add_zone()
    stack.add_record(zone, "old", "198.51.100.1")
    stack.call("DELETE", f"/zones/{zone['id']}")
    assert [edge.ask(f"old.{zone['name']}").rcode() for edge in stack.edges] == [dns.rcode.REFUSED] * 3
    stack.add_zone(zone["name"])
    assert [edge.ask(f"old.{zone['name']}").rcode() for edge in stack.edges] == [dns.rcode.NXDOMAIN] * 3


def test_a_zone_is_served_only_once_it_is_proved(stack):
    zone = stack.add_zone("unproved.example.com")
    stack.add_record(zone, "www", "198.51.100.1")
    assert zone["status"] == "pending"
    assert stack.edges[0].ask("www.unproved.example.com").rcode() == dns.rcode.REFUSED

    stack.resolver.set(zone["verification_name"], "TXT", zone["verification_key"])
    stack.call("PUT", f"/zones/{zone['id']}/activation_check")
    stack.wait_until_served("www.unproved.example.com", "198.51.100.1")


def test_an_apex_cname_to_an_outside_name_is_flattened_and_kept_fresh(stack):
    zone = stack.add_zone()
    stack.resolver.set("shop.hosting.example.net", "CNAME", "pool.hosting.example.net", ttl=1)
    stack.resolver.set("pool.hosting.example.net", "A", "198.51.100.1", ttl=1)
    stack.add_record(zone, "@", "mail.example.net", "MX", priority=10)
    stack.add_record(zone, "@", "shop.hosting.example.net", "CNAME")
    stack.wait_until_served(zone["name"], "198.51.100.1")
    assert stack.answers(zone["name"], "CNAME") == [set()] * 3
    assert stack.answers(zone["name"], "MX") == [{"10 mail.example.net."}] * 3

    stack.resolver.set("pool.hosting.example.net", "A", "198.51.100.2", "198.51.100.3", ttl=1)
    stack.wait_until_served(zone["name"], "198.51.100.2", "198.51.100.3")
    stack.call("DELETE", f"/zones/{zone['id']}")


def test_an_origin_named_by_a_cname_is_found_through_the_stacks_resolver(stack):
    zone = stack.add_zone()
    stack.resolver.set("origin.example.net", "A", "127.0.0.1")
    settings = {"origin_port": stack.port_base + DEMO_ORIGIN}
    stack.add_record(zone, "www", "origin.example.net", "CNAME", proxied=True, settings=settings)
    assert stack.edges[0].fetch(f"www.{zone['name']}") == (200, HOME_PAGE)


@pytest.mark.parametrize("address", loopback_addresses())
def test_the_stacks_own_api_cannot_be_an_origin(stack, address):
    zone = stack.add_zone()
    rtype = "AAAA" if ":" in address else "A"
    stack.resolver.set(f"{rtype}.inside.example.net", rtype, address)
    settings = {"origin_port": stack.port_base}
    stack.add_record(zone, "www", f"{rtype}.inside.example.net", "CNAME", proxied=True, settings=settings)
    status, _ = stack.edges[0].fetch(f"www.{zone['name']}", "/healthz")
    assert status == 403


def test_the_printed_commands_work_when_pasted(stack):
    def paste(program):
        (line,) = re.findall(rf"^ +({program} .*)$", stack.output, re.MULTILINE)
        return subprocess.run(line, shell=True, capture_output=True, text=True, check=True).stdout

    assert re.search(rf"^{HOST}\.\s+60\s+IN\s+A\s+127\.0\.0\.1$", paste("dig"), re.MULTILINE)
    for head, status in ((paste(r"curl(?=.* http:)"), "HTTP/1.1 200"), (paste(r"curl(?=.* https:)"), "HTTP/2 200")):
        assert head.startswith(status)
        assert "cf-ray" in head.lower()


def test_the_printed_addresses_and_sign_in_are_the_stacks(stack):
    site = f"{HOST}:{stack.edges[0].http_port}"
    for fact in (stack.info["dashboard"], stack.info["email"], stack.info["password"], f"http://{site}"):
        assert fact in stack.output
    assert '<div id="root">' in httpx.get(stack.info["dashboard"], trust_env=False).text
    for path in re.findall(r'(?:href|src)="(/[^"]*)"', HOME_PAGE.decode()):
        assert stack.edges[0].fetch(site, path)[0] == 200, path


def test_manage_works_on_the_running_stacks_database(stack):
    assert "[X] 0001_initial" in stack.manage("showmigrations", "zones")
