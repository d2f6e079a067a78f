"""A site whose origin never gives the same body twice, so that a repeated one came from the cache."""

from http.client import HTTPConnection
from itertools import count

import pytest

from tests.edge import scopes
from tests.edge.harness import LOOPBACK, Edge
from tests.edge.http_peers import HOST
from tests.support.waiting import PATIENCE_SECONDS
from tests.support.web import serving


class Site:
    def __init__(self, edge):
        self.edge, self.zone, self.requests = edge, scopes.zone("site.test"), []
        self._numbers = count()

    def answer(self, request):
        """The request says, in headers that no key has, what else the response is to have."""
        self.requests.append(request)
        asked = {name.removeprefix("Reply-"): value for name, value in request.headers.items() if "Reply-" in name}
        headers = {"Cache-Control": "max-age=600", "Content-Type": "text/css"} | asked
        return int(headers.pop("Status", 200)), headers, b"%d" % next(self._numbers)

    def change(self, entries):
        self.edge.push(self.zone.delta(entries))

    def fetch(self, target, headers=None):
        connection = HTTPConnection(*self.edge.http, timeout=PATIENCE_SECONDS)
        connection.request("GET", target, headers={"Host": HOST, **(headers or {})})
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    def body(self, *request):
        return self.fetch(*request).body

    def is_cached(self, *request):
        return self.body(*request) == self.body(*request)


@pytest.fixture(scope="module")
def caching_edge(tmp_path_factory):
    with Edge(tmp_path_factory.mktemp("edge"), flags=["--cache-disk=0"]) as edge:
        edge.push(scopes.platform(allowed=["127.0.0.0/8"]))
        server = edge.children()["server-0"]
        yield edge
        assert edge.children()["server-0"] == server, edge.log


@pytest.fixture
def shop(caching_edge):
    site = Site(caching_edge)
    with serving(site.answer) as port:
        site.zone.delta(scopes.proxied("*.site.test", scopes.origin(LOOPBACK, port)))
        caching_edge.push(site.zone)
        yield site
    caching_edge.push(scopes.Scope(id=site.zone.id))
