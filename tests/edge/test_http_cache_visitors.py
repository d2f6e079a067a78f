"""What one visitor has fetched reaches another only if the origin would have given that one the same."""

from selvedge.caching.tests.rules import cache_rule, fixed, keyed
from selvedge.contract import edge_pb2 as pb
from tests.edge.cache_scopes import cache_policy
from tests.edge.cached_site import CLOSE, FRESH, CachedSite, outcome
from tests.edge.http_peers import HOST
from tests.edge.tls_scopes import Ca, issued
from tests.edge.traffic_scopes import computed, edit, request_rules, rewrite

pytest_plugins = ["tests.edge.http_fixtures", "tests.edge.purged_site"]


def test_client_certificates_count_as_credentials(secure):
    site, authority = CachedSite(secure.plain), Ca("Devices")
    alice, bob, revoked = (authority.issue(name, client=True) for name in ("alice", "bob", "revoked"))
    secure.change(issued(alice, pb.Issued.CLIENT) | issued(bob, pb.Issued.CLIENT))

    def demand(*, is_required):
        host = pb.ClientCertificateHost(host=HOST, is_required=is_required)
        secure.configure(client_certificate_hosts=[host], client_authorities=[authority.der])

    def ask(device, target):
        return secure.visit(client=secure.client(identity=device)).ask(line=f"GET {target} HTTP/1.1")

    def fetch(device, target, body, *fields):
        visitor = ask(device, target)
        site.answer(body, *fields)
        return outcome(visitor.read_message())

    demand(is_required=False)
    first, link = ask(alice, "/own.css"), secure.origin.take_request()
    waiting = ask(None, "/own.css")
    site.settle()
    link.respond(b"alice", FRESH, CLOSE)
    site.answer(b"anybody", FRESH)
    assert (first.read_message().body, waiting.read_message().body) == (b"alice", b"anybody")

    assert fetch(revoked, "/a.css", b"refused", FRESH + ", public") == (200, "BYPASS", b"refused")
    assert fetch(None, "/a.css", b"anybody", FRESH) == (200, "MISS", b"anybody")
    assert fetch(bob, "/a.css", b"bob", FRESH) == (200, "BYPASS", b"bob")
    assert outcome(ask(None, "/a.css").read_message()) == (200, "HIT", b"anybody")

    owners = {b"alice": alice, b"bob": bob, b"anybody": None}
    for body, device in owners.items():
        fetch(device, "/each.css", body, FRESH + ", public", "Vary: Cf-Cert-Subject-DN")
    assert [ask(device, "/each.css").read_message().body for device in owners.values()] == list(owners)

    fetch(alice, "/all.css", b"all", FRESH + ", public")
    assert fetch(revoked, "/all.css", b"refused") == (200, "BYPASS", b"refused")
    demand(is_required=True)
    assert [ask(device, "/all.css").read_message().status for device in (bob, revoked, None)] == [200, 403, 403]
    assert not secure.origin.has_caller()


def test_leave_to_share_only_after_asking_does_not_become_a_lifetime(shop):
    def is_shared(target, directives):
        own = shop.body(target, {"Authorization": "Bearer a", "Reply-Cache-Control": directives, "Reply-ETag": '"1"'})
        return shop.body(target) == own

    assert not is_shared("/default.css", "must-revalidate")
    shop.change(cache_policy(cache_rule(edge_ttl=fixed(600))))
    for number, directives in enumerate(("no-cache, must-revalidate, max-age=0", "public, no-cache", "s-maxage=0")):
        assert not is_shared(f"/{number}.css", directives), directives
    assert is_shared("/public.css", "public")


def test_authorization_that_a_rule_makes_counts(shop):
    shop.change(request_rules(rewrite("true", edit("SET", "Authorization", computed("http.cookie")))))
    assert shop.body("/a.css", {"Cookie": "alice"}) != shop.body("/a.css")


def test_authorization_that_a_rule_removes_counts(shop):
    shop.change(request_rules(rewrite("true", edit("REMOVE", "Authorization"))))
    assert shop.body("/a.css", {"Authorization": "Bearer alice"}) != shop.body("/a.css")


def test_a_signed_in_visitors_error_page_is_not_stored_for_its_extension(shop):
    page = {"Reply-Status": "404", "Reply-Content-Type": "text/html", "Reply-Cache-Control": "no-transform"}
    own = shop.body("/account/x.css", page | {"Cookie": "session=a"})
    assert shop.body("/account/x.css", page) != own
    assert shop.is_cached("/missing.css", page)


def test_a_name_that_an_origin_reads_as_a_keyed_one_cannot_poison_the_plain_copy(shop):
    shop.change(
        cache_policy(
            keyed(
                query_string={"include": {"list": ["item_id"]}},
                header={"include": ["X-Tenant"]},
                cookie={"include": ["shop_id"]},
                user={"lang": True, "device_type": True},
            )
        )
    )
    twins = [
        *((f"?{name}=1", {}) for name in ("item.id", "item+id", "item%20id", "item[id", "+item_id", "item_id%00x")),
        *(("", {name: "1"}) for name in ("X.Tenant", "Accept_Language", "X~Theme", "X~Host")),
        *(("", {"Cookie": f"{name}=1"}) for name in ("shop.id", "shop_id[]")),
    ]
    shared = []
    for number, (query, headers) in enumerate(twins):
        odd = shop.body(f"/{number}.css{query}", headers | {"Reply-Vary": "X-Theme"})
        if shop.body(f"/{number}.css") == odd:
            shared.append((query, headers))
    shop.body("/device.css", {"CF_Device_Type": "mobile"})
    assert (shared, shop.requests[-1].headers["CF_Device_Type"]) == ([], None)
