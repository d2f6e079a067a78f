"""After random changes, a restore or an undo has the edges serve what they served then."""

import random

import httpx
import pytest

from selvedge.rules.tests.rulesets import CUSTOM, entrypoint, rule
from selvedge.traffic.phases.names import REDIRECTS, RESPONSE_HEADERS
from selvedge.traffic.tests.rules import page_rule, redirect, rewrite
from selvedge_deploy.ports import DEMO_ORIGIN
from tests.support.conformance import IS_THOROUGH
from tests.support.waiting import PATIENCE_SECONDS

SEEDS, STEPS = (range(8), 60) if IS_THOROUGH else ([0], 20)
LABELS, PATHS = ("a", "b", "x.b", "*.b"), ("/one", "/two", "/three")


class Site:
    def __init__(self, stack, visitor, chance):
        self.stack, self.visitor, self.chance, zone = stack, visitor, chance, stack.add_zone()
        self.name, self.path = zone["name"], f"/zones/{zone['id']}"
        self.changes = f"/accounts/{zone['account']['id']}/changes"
        port = {"origin_port": stack.port_base + DEMO_ORIGIN}
        self.first = stack.add_record(zone, "@", "127.0.0.1", proxied=True, settings=port).headers["Selvedge-Change"]

    def write(self, method, path, body=None):
        """The change's id, or None if it was refused or no edge needs it."""
        response = self.stack.client.request(method, path, json=body, headers={"Prefer": f"wait={PATIENCE_SECONDS}"})
        assert response.status_code in (200, 400), response.text
        assert response.headers.get("Selvedge-Live", "3/3") == "3/3"
        return response.headers.get("Selvedge-Change")

    def must(self, path, body=None):
        return self.stack.api("POST", path, body)["id"]

    def served(self):
        edge = self.chance.choice(self.stack.edges)
        names = (f"{label.replace('*', 'any')}.{self.name}" for label in LABELS)
        replies = [edge.ask(name, rtype) for name in names for rtype in ("A", "TXT")]
        answers = [(each.rcode(), sorted("\n".join(map(str, each.answer)).splitlines())) for each in replies]
        pages = [
            self.visitor.get(f"http://127.0.0.1:{edge.http_port}{each}", headers={"Host": self.name}) for each in PATHS
        ]
        return answers, [(page.status_code, *map(page.headers.get, ("Location", "X-Mark"))) for page in pages]

    def change_something(self):
        return self.chance.choice([*[self.edit_records] * 3, *[self.edit_rules] * 2, self.edit_the_rest])()

    def edit_records(self):
        pick, path = self.chance.choice, f"{self.path}/dns_records"

        def record():
            rtype, content = pick(
                [("A", f"198.51.100.{pick(range(4))}"), ("TXT", pick("xyz")), ("CNAME", f"b.{self.name}")]
            )
            return {"name": pick(LABELS), "type": rtype, "content": content, "ttl": pick([60, 300])}

        stored = sorted(self.stack.api("GET", path), key=lambda each: (each["name"], each["content"]))
        ids = [{"id": each["id"]} for each in stored if each["name"] != self.name]
        self.chance.shuffle(ids)
        batch = {"deletes": ids[: pick([0, 1])], "puts": [each | record() for each in ids[1:2]], "posts": [record()]}
        return self.write("POST", f"{path}/batch", batch)

    def edit_rules(self):
        pick = self.chance.choice
        phase, make = pick(
            [
                (CUSTOM, rule),
                (REDIRECTS, lambda matching: redirect(f"https://{pick('abc')}.test/", matching)),
                (RESPONSE_HEADERS, lambda matching: rewrite({"X-Mark": pick("abc")}, matching)),
            ]
        )
        paths = self.chance.sample(PATHS, pick([0, 1, 2]))
        rules = [make(f'http.request.uri.path eq "{path}"') | {"ref": path[1:]} for path in paths]
        return self.write("PUT", entrypoint(self.path, phase), {"rules": rules})

    def edit_the_rest(self):
        pick = self.chance.choice
        return self.write(
            *pick(
                [
                    ("PATCH", f"{self.path}/settings/always_use_https", {"value": pick(["on", "off"])}),
                    ("PATCH", f"{self.path}/settings/maintenance", {"value": {"enabled": pick([True, False])}}),
                    ("POST", f"{self.path}/pagerules", page_rule(f"{self.name}{pick(PATHS)}", "https://p.test/")),
                ]
            )
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_the_edges_serve_what_they_served_then(stack, seed):
    chance = random.Random(seed)
    with httpx.Client(trust_env=False) as visitor:
        site = Site(stack, visitor, chance)
        moments = [(site.first, site.served())]
        for _ in range(STEPS):
            if change := site.change_something():
                moments.append((change, site.served()))
        assert len({str(served) for _, served in moments}) > STEPS // 4

        for (change, _), (_, before) in list(zip(moments[1:], moments, strict=False))[:-4:-1]:
            moments.append((site.must(f"{site.changes}/{change}/undo"), site.served()))
            assert moments[-1][1] == before
        for change, then in chance.sample(moments, STEPS // 4):
            moments.append((site.must(f"{site.path}/restore", {"change": change}), site.served()))
            assert moments[-1][1] == then

        deletion = site.write("DELETE", site.path)
        assert site.served() != then
        site.must(f"{site.changes}/{deletion}/undo")
        assert site.served() == then
    stack.call("DELETE", site.path)
