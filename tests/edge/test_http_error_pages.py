"""A zone's own error pages, maintenance, and what origins are told of visitors who come by IPv6."""

from ipaddress import ip_address, ip_network

from selvedge.contract import delivery_pb2 as pb
from tests.edge.delivery_scopes import DELIVERY_KEY, ERROR_PAGES_KEY, delivery, error_pages
from tests.edge.firewall_scopes import answering, on, rate_limit, rule
from tests.edge.guarded_site import TRUSTED_PROXY
from tests.edge.http_peers import Origin
from tests.edge.scopes import proxied

pytest_plugins = ["tests.edge.firewall_fixtures"]

OCCASIONS = ("origin_error", "edge_error", "block", "rate_limit", "maintenance")
NAMED_PAGES = error_pages(**{name: [(name.encode(), "NOTHING")] for name in OCCASIONS})


def test_each_failure_shows_its_page_with_the_usual_head(site):
    def shown(*request, **options):
        response = site.fetch(*request, **options)
        return response.status, response.body

    site.change(NAMED_PAGES)
    site.set(rule(on("/blocked")), answering(on("/own"), b"own"), limits=[rate_limit(on("/limited"), 1)])
    assert shown("/", "X-Status: 502") == (502, b"origin")
    assert [shown(path) for path in ("/blocked", "/own", "/100%", "/limited")] == [
        (403, b"block"),
        (403, b"own"),
        (400, b"edge_error"),
        (200, b"origin"),
    ]
    limited = site.fetch("/limited")
    assert (limited.status, limited.body, limited["Cache-Control"]) == (429, b"rate_limit", "no-store")
    assert limited["Retry-After"]
    site.change(proxied(site.host, site.keep(Origin()).record))
    assert shown() == (521, b"origin_error")
    assert site.fetch(method="HEAD")["Content-Length"] == str(len("origin_error"))
    site.change({ERROR_PAGES_KEY: None})
    assert b"Origin Is Down" in site.fetch().body


def test_the_largest_page_arrives_whole_with_its_blanks_filled(site):
    blanks = ("RAY_ID", "CLIENT_IP", "COUNTRY", "STATUS", "EXPLANATION")
    filler = b"x" * ((256 << 10) - len(blanks))
    site.change(error_pages(block=[*((b"|", blank) for blank in blanks), (filler, "NOTHING")]))
    site.set(rule("true"))
    response = site.fetch()
    start = f'|{response["CF-Ray"]}|127.0.0.1|XX|403|<div class="selvedge-error"><h1>Request Blocked</h1><p>'
    assert response.body.startswith(start.encode())
    assert response.body.endswith(b"</p></div>" + filler)


def test_maintenance_closes_a_site_to_all_but_the_allowed_and_certificate_authorities(one_site):
    allowed = {"address": ip_address("127.7.0.0").packed, "prefix_length": 24}
    one_site.change(delivery(maintenance={"allowed": [allowed], "retry_after": 120}))
    closed = one_site.fetch("/pay", body=b"once")
    assert (closed.status, closed["Retry-After"], closed["Cache-Control"]) == (503, "120", "no-store")
    assert b"Down for Maintenance" in closed.body
    folder = "/.well-known/acme-challenge"
    assert one_site.statuses(f"{folder}/../../{'a' * 22}", f"{folder}/{'a' * 22}") == [503, 200]
    assert one_site.status("/", "X-Forwarded-For: 127.7.0.9") == 503
    assert one_site.status("/inside", source="127.7.0.9") == 200
    assert one_site.origin.targets == [f"{folder}/{'a' * 22}", "/inside"]
    one_site.change(delivery(maintenance={}) | NAMED_PAGES)
    closed = one_site.fetch()
    assert (closed.body, closed["Retry-After"]) == (b"maintenance", None)


def test_pseudo_ipv4_stands_for_a_visitors_network(one_site):
    def told(client):
        forged = ("Cf-Pseudo-IPv4: 192.0.2.1", "CF-Connecting-IPv6: ::1")
        one_site.fetch("/", f"X-Forwarded-For: {client}", *forged, source=TRUSTED_PROXY)
        names = ("Cf-Pseudo-IPv4", "CF-Connecting-IP", "X-Forwarded-For", "CF-Connecting-IPv6")
        return [one_site.origin.requests[-1][name] for name in names]

    client = "2001:db8::1"
    assert told(client) == [None, client, client, None]
    one_site.change(delivery(pseudo_ipv4="ADD_HEADER"))
    pseudo, *rest = told(client)
    assert (ip_address(pseudo) in ip_network("240.0.0.0/4"), rest) == (True, [client, client, None])
    assert told("2001:db8::ffff:2")[0] == pseudo != told("2001:db8:0:1::1")[0]
    one_site.change(delivery(pseudo_ipv4="OVERWRITE_HEADER"))
    assert told(client) == [None, pseudo, pseudo, client]
    assert told("::ffff:198.51.100.7") == [None, "198.51.100.7", "198.51.100.7", None]


def test_a_faulty_entry_is_refused_with_its_cause(one_site):
    twice = pb.ErrorPages(pages=[{"occasion": "BLOCK"}] * 2).SerializeToString()
    for entries, cause in [
        ({DELIVERY_KEY: b"\x78\x01"}, "a field that is unknown"),
        (delivery(pseudo_ipv4=3), "Pseudo IPv4"),
        (delivery(maintenance={"allowed": [{"address": bytes(4), "prefix_length": 33}]}), "malformed"),
        (delivery(maintenance={"allowed": [{"address": bytes(4)}] * 101}), "more than 100 ranges"),
        (error_pages(occasion_unspecified=[]), "occasion is unknown"),
        ({ERROR_PAGES_KEY: twice}, "same occasion"),
        (error_pages(block=[(b"", 6)]), "blank"),
        (error_pages(block=[(b"", "RAY_ID")] * 102), "more than 101 parts"),
        (error_pages(block=[(bytes((256 << 10) + 1), "NOTHING")]), "larger than 256 KiB"),
    ]:
        one_site.zone.delta({DELIVERY_KEY: None, ERROR_PAGES_KEY: None} | entries)
        assert cause in one_site.edge.offer(one_site.zone.whole())[0].reason
