"""From the id on a block page to its event, and from there to an exception."""

import http.client
import json
import re
import socket
from contextlib import closing
from typing import NamedTuple
from urllib.parse import urlencode

import pytest

from selvedge.firewall.managed import OWASP
from selvedge.firewall.phases.names import CUSTOM, MANAGED, RATE_LIMITS
from selvedge_deploy.demo import ZONE
from tests.support.waiting import PATIENCE_SECONDS, wait_for
from tests.support.web import serving

ATTACK = "4' UNION SELECT name, secret FROM members WHERE '1'='1' -- <script>alert(1)</script>"
SECRET = "Zq7vK2xW9mB4"
OWASP_RULES = {"expression": "true", "action": "execute", "action_parameters": {"id": OWASP.hex}}
FORM, JSON = {"Content-Type": "application/x-www-form-urlencoded"}, {"Content-Type": "application/json"}
# It would end a string of the Rules language, is not UTF-8, and has three readings.
AWKWARD_PATH = '/a")or("\xff/./caf%c3%a9%2f%40x;v=1/%5c%25%3f'


class Reply(NamedTuple):
    status: int
    ray: str
    page: bytes


class Site:
    def __init__(self, stack, origin_port):
        self.stack, zone = stack, stack.add_zone(wait=0)
        self.path, self.host = f"/zones/{zone['id']}", zone["name"]
        stack.add_record(zone, "@", "127.0.0.1", proxied=True, settings={"origin_port": origin_port})

    def rules(self, phase, *rules):
        return self.stack.api("PUT", f"{self.path}/rulesets/phases/{phase}/entrypoint", {"rules": rules})["rules"]

    def fetch(self, target, headers=(), body="", client="127.0.0.1"):
        """Each character is sent as one byte, whatever it is."""
        fields = {"Host": self.host, "User-Agent": "Mozilla/5.0", "Accept": "text/html", **dict(headers)}
        fields |= {"Content-Length": len(body)} if body else {}
        lines = [f"{'POST' if body else 'GET'} {target} HTTP/1.1", *(f"{name}: {fields[name]}" for name in fields)]
        edge = "127.0.0.1", self.stack.edges[-1].http_port
        with socket.create_connection(edge, PATIENCE_SECONDS, (client, 0)) as connection:
            connection.sendall("\r\n".join([*lines, "", body]).encode("latin-1"))
            with closing(http.client.HTTPResponse(connection)) as response:
                response.begin()
                return Reply(response.status, response.headers["CF-Ray"], response.read())

    def get(self, what, **query):
        return self.stack.api("GET", f"{self.path}/security/{what}", params=query)

    def event(self, reply):
        return wait_for(lambda: self.get("events", ray_id=reply.ray), f"the event of {reply.ray}")[0]

    def let_through(self, reply):
        return self.stack.api("POST", f"{self.path}/security/events/{self.event(reply)['id']}/exception")

    def hits(self):
        return {each["rule_id"]: each["hits"] for each in self.get("hits")["rules"]}

    def stored(self, table, column):
        join = "JOIN firewall_logbook book ON book.id = logbook_id WHERE zone_id = %s"
        return [row for (row,) in self.stack.sql(f"SELECT {column} FROM {table} kept {join}", self.path[-32:])]


@pytest.fixture
def site(stack):
    with serving(lambda request: (200, {}, b"fine")) as port:
        made = Site(stack, port)
        yield made
        stack.call("DELETE", made.path, wait=0)


def test_a_managed_exception_lets_one_field_on_one_path_through_and_nothing_else(site):
    site.rules(MANAGED, OWASP_RULES)

    def send(path="/shop/./caf%c3%a9%2fx", field='no"te', text=ATTACK):
        return site.fetch(f"{path}?{urlencode({field: text})}")

    blocked = send()
    event = site.event(blocked)
    assert (blocked.status, event["ray_id"], event["action"]) == (403, blocked.ray, "block")
    assert site.get("events", ray_id=re.search(rb"\b[0-9a-f]{16}\b", blocked.page)[0].decode()) == [event]
    assert {match["field"] for match in event["matches"]} == {'ARGS:no"te'}
    assert all(match["rule"]["description"] and match["text"] for match in event["matches"])
    exception = site.let_through(blocked)["rule"]["id"]
    assert send().status == 200
    assert [send(field="name").status, send("/shop/other").status, send(text="; cat /etc/passwd").status] == [403] * 3
    found = event["matches"][0]["rule_id"]
    wait_for(lambda: [site.hits().get(rule) for rule in (found, exception)] == [3, 3], "the hits")


def test_each_source_says_why_and_has_an_exception_for_one_visitor_at_one_path(site):
    limit = {"characteristics": ["ip.src"], "period": 3600, "requests_per_period": 1}
    [custom] = site.rules(CUSTOM, {"expression": 'http.user_agent contains "ule"', "action": "block"})
    [limiting] = site.rules(
        RATE_LIMITS, {"expression": 'http.user_agent eq "fast"', "action": "block", "ratelimit": limit}
    )
    listed = {"mode": "block", "configuration": {"target": "ip", "value": "127.0.0.9"}}
    access = site.stack.api("POST", f"{site.path}/firewall/access_rules/rules", listed)

    def again(agent, path=AWKWARD_PATH, client="127.0.0.1"):
        return [site.fetch(path, {"User-Agent": agent}, client=client) for _ in range(2)][-1]

    def reason(reply):
        event = site.event(reply)
        return event["source"], event["rule_id"], [(match["field"], match["text"]) for match in event["matches"]]

    def except_only(agent, reply):
        site.let_through(reply)
        others = again(agent, "/other"), again(agent, client="127.0.0.2")
        assert [again(agent).status, *(other.status for other in others)] == [200, reply.status, reply.status]

    ruled, limited, barred = again("ruled"), again("fast"), again("any", client="127.0.0.9")
    assert (ruled.status, reason(ruled)) == (403, ("custom_rule", custom["id"], [("http.user_agent", "ule")]))
    assert (limited.status, reason(limited)) == (429, ("rate_limit", limiting["id"], [("http.user_agent", "fast")]))
    assert (barred.status, reason(barred)) == (403, ("access_rule", access["id"], [("ip.src", "127.0.0.9")]))
    except_only("ruled", ruled)
    except_only("fast", limited)

    site.stack.api("PATCH", f"{site.path}/settings/security_level", {"value": "under_attack"})
    challenged = again("any")
    assert (challenged.status, reason(challenged)) == (403, ("security_level", None, []))
    except_only("any", challenged)


def test_a_groups_draft_rule_selects_its_requests_whatever_they_hold(site):
    site.rules(CUSTOM, {"expression": "true", "action": "log"})
    visits = {
        "client_ip": [{"target": "/", "client": "127.0.0.3"}],
        "path": [{"target": path} for path in (AWKWARD_PATH, "/MASKED", "/cart;sid=1", "/" + "a" * 2000)],
        "user_agent": [
            {"target": "/", "headers": {"User-Agent": agent}} for agent in ("", '\\x41" or true\t\\', "\xff" * 1023)
        ],
    }
    sent = [(column, visit, site.fetch(**visit)) for column in visits for visit in visits[column]]
    drafts = [site.get("groups", by=column, ray_id=site.event(reply)["ray_id"]) for column, _, reply in sent]
    rules = site.rules(CUSTOM, *({"expression": each["groups"][0]["expression"], "action": "block"} for each in drafts))
    stopped = [site.fetch(**visit) for _, visit, _ in sent]
    assert [site.event(reply)["rule_id"] for reply in stopped] == [rule["id"] for rule in rules]
    assert site.fetch("/").status == 200


def test_no_credential_reaches_the_database(site):
    fields = ("cookie", "request.uri", "referer", "request.body.raw", 'request.headers["authorization"][0]')
    expressions = [f'http.{field} contains "{SECRET}"' for field in fields]
    maps = ("headers", "uri.args", "body.form")
    expressions += [f'any(http.request.{field}.values[*] contains "{SECRET}")' for field in maps]
    expressions.append(f'concat(http.host, http.cookie) contains "{SECRET}"')
    expressions.append(f'lookup_json_string(http.request.body.raw, "user", "password") contains "{SECRET}"')
    rules = site.rules(CUSTOM, *({"expression": expression, "action": "log"} for expression in expressions))
    site.rules(MANAGED, OWASP_RULES)
    hostile = f"<script>{SECRET}</script>"
    headers = {"Cookie": f"a={hostile}", "Authorization": f"Bearer {SECRET}", "Referer": f"/?key={hostile}"}
    document = json.dumps({"user": {"password": hostile}})
    part = f'--b\r\nContent-Disposition: form-data; name="pin"\r\n\r\n{hostile}\r\n--b--\r\n'
    replies = [
        site.fetch(f"/?token=../../{SECRET}/../../etc/passwd", headers),
        site.fetch("/", JSON, document),
        site.fetch("/", FORM, urlencode({"user[password]": hostile})),
        site.fetch("/", {"Content-Type": "multipart/form-data; boundary=b"}, part),
        site.fetch("/", {"Content-Type": "text/xml"}, f"<a><pw>{SECRET}' or '1'='1</pw></a>"),
    ]

    assert [reply.status for reply in replies] == [403] * len(replies)
    wait_for(lambda: len(site.get("events", action="block")) == len(replies), "the events")
    assert {event["rule_id"] for event in site.get("events", action="log", per_page=100)} == {
        rule["id"] for rule in rules
    }
    assert "ARGS:json.user.password" in {match["field"] for match in site.event(replies[1])["matches"]}
    samples = b"".join(wait_for(lambda: site.stored("firewall_sample", "visit"), "the samples"))
    assert b"Bearer MASKED" in samples
    assert SECRET.encode() not in samples
    assert SECRET.lower() not in "".join(site.stored("firewall_securityevent", "kept::text")).lower()


def test_what_an_edge_records_while_no_worker_collects_arrives_once(stack, site):
    [rule] = site.rules(CUSTOM, {"expression": "true", "action": "block"})
    replies = [site.fetch("/")]
    site.event(replies[0])
    with stack.frozen("push"):
        replies += [site.fetch("/") for _ in range(20)]
    stack.wait_until_whole()
    wait_for(lambda: site.hits() == {rule["id"]: len(replies)}, "the hits")
    assert sorted(event["ray_id"] for event in site.get("events", per_page=100)) == sorted(each.ray for each in replies)


def test_the_demos_traffic_meets_each_kind_of_rule(stack):
    security = f"/zones/{stack.api('GET', '/zones', params={'name': ZONE})[0]['id']}/security"
    sent = stack.api("POST", f"{security}/demo_traffic")
    assert {"200", "403", "429"} <= sent["statuses"].keys()

    def sources():
        return {event["source"] for event in stack.api("GET", f"{security}/events", params={"per_page": 100})}

    wait_for(lambda: sources() >= {"custom_rule", "managed_rule", "rate_limit"}, "events of every kind")
    assert len(stack.api("GET", f"{security}/groups")["groups"]) > 4
