"""Redirects, rewrites and header rules reach every edge, and leave again."""

import httpx
import pytest

from selvedge.rules.tests.rulesets import entrypoint
from selvedge.traffic.phases.names import BULK_REDIRECTS, REDIRECTS, RESPONSE_HEADERS, REWRITES
from selvedge.traffic.tests.rules import by_list, computed, item, new_url, page_rule, redirect, rewrite
from selvedge_deploy.ports import DEMO_ORIGIN


class Site:
    def __init__(self, stack, visitor):
        self.stack, self.visitor, zone = stack, visitor, stack.add_zone()
        self.name, self.path = zone["name"], f"/zones/{zone['id']}"
        self.account = f"/accounts/{zone['account']['id']}"
        for name in ("@", "*"):
            stack.add_record(
                zone, name, "127.0.0.1", proxied=True, settings={"origin_port": stack.port_base + DEMO_ORIGIN}
            )

    def write(self, *request):
        response = self.stack.call(*request)
        assert response.headers["Selvedge-Live"] == "3/3", response.text
        return response.json()["result"]

    def save(self, phase, *rules):
        self.write("PUT", entrypoint(self.account if phase == BULK_REDIRECTS else self.path, phase), {"rules": rules})

    def answer(self, target, label=""):
        """The one that all edges give."""
        urls = [f"http://127.0.0.1:{edge.http_port}{target}" for edge in self.stack.edges]
        responses = [self.visitor.get(url, headers={"Host": label + self.name}) for url in urls]
        (answer,) = {(each.status_code, each.headers.get("Location"), each.headers.get("X-Path")) for each in responses}
        return answer


@pytest.fixture
def site(stack):
    with httpx.Client(trust_env=False) as visitor:
        yield (site := Site(stack, visitor))
    stack.call("DELETE", site.path)


def test_rules_are_live_on_every_edge_with_their_receipt(site):
    target = computed('wildcard_replace(http.request.uri.path, "/old/*", "https://new.test/${1}")')
    site.save(REDIRECTS, redirect(target, 'http.request.uri.path wildcard "/old/*"', preserve_query_string=True))
    site.save(REWRITES, new_url(path="/"))
    site.save(RESPONSE_HEADERS, rewrite({"X-Path": computed("http.request.uri.path", operation="set")}))
    assert site.answer("/old/a?q=1") == (301, "https://new.test/a?q=1", "/old/a")
    assert site.answer("/elsewhere") == (200, None, "/")

    site.save(RESPONSE_HEADERS)
    assert site.answer("/") == (200, None, None)


def test_page_rules_forward_by_their_patterns(site):
    for pattern, url in (
        ("{}/docs/*", "https://docs.test/$1?price=\\$1"),
        ("{}/docs/caf\u00e9", "/particular"),
        ("*.{}/*", "https://new.test/$1/$2"),
        ("https://{}/secure", "/never"),
        ("http*://old.{}*", "http$1://new.test$2"),
    ):
        made = site.write("POST", f"{site.path}/pagerules", page_rule(pattern.format(site.name), url))
    site.write("PATCH", f"{site.path}/pagerules/{made['id']}", {"priority": 2})
    wanted = {
        ("/DOCS/a/b", ""): "https://docs.test/a/b?price=$1",
        ("/docs/caf%C3%A9", ""): "/particular",
        ("/b?c", "a."): "https://new.test/a/b?c",
        ("/b?c", "old."): "http://new.test/b?c",
        (f"/?other.test/.{site.name}/", ""): None,
        ("/secure", ""): None,
    }
    assert {asked: site.answer(*asked)[1] for asked in wanted} == wanted
    site.write("DELETE", f"{site.path}/pagerules/{made['id']}")
    assert site.answer("/b", "old.")[1] == "https://new.test/old/b"


def test_a_list_of_redirects_is_followed_as_it_changes(site):
    lists, name = f"{site.account}/rules/lists", f"moves_{site.path[-8:]}"
    path = f"{lists}/{site.stack.call('POST', lists, {'name': name, 'kind': 'redirect'}).json()['result']['id']}"
    site.save(BULK_REDIRECTS, by_list(name))
    try:
        site.write("POST", f"{path}/items", [item(f"{site.name}/old", "https://new.test", subpath_matching=True)])
        assert site.answer("/old/a") == (301, "https://new.test/a", None)
        site.write("PUT", f"{path}/items", [])
        assert site.answer("/old/a")[1] is None
    finally:
        site.save(BULK_REDIRECTS)
        site.stack.call("DELETE", path)
