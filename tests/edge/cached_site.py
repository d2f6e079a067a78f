"""A site whose visitors and origin a test drives step by step, to see what the cache does between them."""

from contextlib import closing

from tests.edge.http_peers import OK

FRESH = "Cache-Control: max-age=600"
# A response that arrives older than its lifetime is stale at once, so no test has to wait for that.
AGED = "Age: 700"
CLOSE = "Connection: close"


def outcome(response):
    return response.status, response["CF-Cache-Status"], response.body


class CachedSite:
    """Each fetch comes on a new connection, since the origin closes every one."""

    def __init__(self, proxy):
        self.proxy, self.origin = proxy, proxy.origin

    def ask(self, target, *fields, method="GET", **options):
        return self.proxy.visit(**options).ask(*fields, line=f"{method} {target} HTTP/1.1")

    def answer(self, body, *fields, line=OK):
        """Returns the request that the origin got."""
        with closing(self.origin.accept()) as link:
            request = link.read_message()
            link.respond(body, CLOSE, *fields, line=line)
        return request

    def fetch(self, target, body, *fields, asking=(), line=OK, method="GET"):
        """Of a request that must reach the origin."""
        visitor = self.ask(target, *asking, method=method)
        self.request = self.answer(body, *fields, line=line)
        return visitor.read_message()

    def get(self, target, *fields):
        """Of a request that must not."""
        return self.ask(target, *fields).read_message()

    def settle(self):
        """Once the server has answered a later request, it has looked at all the earlier ones."""
        assert self.proxy.status(host="nowhere.test") == 404
