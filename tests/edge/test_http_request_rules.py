"""URL rewrites and request header rules on a running edge."""

from copy import deepcopy

from selvedge.contract import firewall_pb2
from tests.edge.firewall_scopes import execute, firewall, forbidding, managed_set, on, rate_limit, rule
from tests.edge.traffic_scopes import (
    REQUEST_RULES_KEY,
    TRAFFIC_KEY,
    computed,
    edit,
    new_url,
    redirect,
    request_rules,
    rewrite,
    traffic,
)

pytest_plugins = ["tests.edge.firewall_fixtures"]

QUERY = computed("url_decode(http.request.uri.query)")
UNDER_V2 = new_url(on("/blog"), computed('concat("/v2", http.request.uri.path)'))


def test_the_last_rewrite_of_each_part_stands_and_later_phases_see_it(site):
    seen = computed('concat(http.request.uri, " ", raw.http.request.uri)')
    site.change(
        request_rules(
            UNDER_V2,
            new_url(on("/v2"), "/never"),
            new_url(on("/blog/bare"), query=""),
            new_url(on("/blog/other"), computed('http.request.headers["x-to"][0]'), computed("http.request.method")),
            rewrite("true", edit("SET", "X-Seen", seen)),
        )
        | traffic(redirect(on("/blog/moved"), "/there"), rewrite("true", edit("SET", "X-Seen", seen)))
    )
    assert (
        site.fetch("/%62log/a?q=%41")["X-Seen"] == site.origin.requests[0]["X-Seen"] == "/v2/blog/a?q=A /%62log/a?q=%41"
    )
    assert site.statuses("/blog/bare?q", "/blog/other?q", "/x/../stay", "/blog/moved", "/100%") == [200] * 3 + [
        301,
        400,
    ]
    site.fetch("/blog/other", "X-To: to be?#", "X-Original-URL: /admin")
    assert site.origin.requests[-1]["X-Original-URL"] is None
    wanted = ["/v2/blog/a?q=%41", "/v2/blog/bare", "/v2/blog/other?GET", "/stay", "/to%20be%3F%23?GET"]
    assert site.origin.targets == wanted


def test_a_visitor_cannot_steer_a_rewrite_out_of_its_folder_or_its_line(one_site):
    site = one_site
    site.change(
        request_rules(
            new_url(on("/img"), computed('concat("/public/", substring(http.request.uri.path, 4))')),
            new_url(on("/get"), computed('concat("/public/", url_decode(http.request.uri.query))'), QUERY),
            new_url(on("/long"), computed("concat(http.request.uri, http.request.uri, http.request.uri)")),
            new_url(on("/cdn-cgi/"), "/own"),
        )
    )
    escapes = ("/img../secret", "/get?../secret", "/get?%252e%252E/secret", "/get?..%5Csecret", "/get?..%252Fsecret")
    assert site.statuses(*escapes, "/long" + "a" * 12_000) == [400] * 5 + [500]
    site.statuses("/img/a", "/get?a%20HTTP/1.1%0d%0aX:1%23", "/cdn-cgi/a")
    escaped = "a%20HTTP/1.1%0D%0AX:1%23"
    assert site.origin.targets == ["/public/a", f"/public/{escaped}?{escaped}", "/cdn-cgi/a"]


def test_a_question_about_the_whole_server_is_not_rewritten(one_site):
    one_site.change(request_rules(new_url("true", query="a")))
    assert (one_site.status("*", method="OPTIONS"), one_site.origin.targets) == (200, ["*"])


def test_the_zones_firewall_sees_the_new_path_and_those_above_it_both(one_site, platform):
    site, words = one_site, b"words of a query"
    site.change(request_rules(UNDER_V2, new_url(on("/find/"), "/", computed('concat("q=", http.request.uri.path)'))))
    platform.change(firewall(rule(on("/blog/banned"))) | managed_set(words, forbidding(["foo"])))
    site.change_organization(
        firewall(
            rule(on("/blog/staff/")),
            rule(on("/v2/blog/draft")),
            logged := rule("true", firewall_pb2.LOG),
            limits=[rate_limit('http.request.uri.path contains "twice"', 2)],
        )
    )
    site.set(rule(on("/v2/blog/own")), rule(on("/blog")), managed=[execute(words)])
    assert site.statuses("/blog/own", "/blog/banned", "/blog/staff%2Fa", "/blog/draft", "/find/foo") == [403] * 5
    assert site.rules_hit("/blog/a") == [logged.id]
    assert site.statuses(*["/blog/twice"] * 3) == [200, 200, 429]


def test_request_header_rules_come_after_the_firewall_and_replace_what_a_visitor_forges(site):
    site.set(rule('has_key(http.request.headers, "x-role") and http.request.uri.path eq "/guarded"'))
    site.change(
        request_rules(
            rewrite("true", edit("SET", "X-Role", "guest"), edit("REMOVE", "Cookie"), edit("SET", "X-Note", QUERY)),
            rewrite('http.cookie eq "a=1"', edit("ADD", "X-Role", "fed"), edit("SET", "X-Real-IP", computed("ip.src"))),
        )
        | traffic(rewrite("true", edit("SET", "X-Cookie", computed("http.cookie"))))
    )
    forged = ("X_Role: admin", "x.role: admin", "X-Real-IP: 192.0.2.1", "X-Forwarded-Host: other.test", "Cookie: a=1")
    assert site.fetch("/guarded?a%0d%0aX-Split:%201", *forged)["X-Cookie"] == "a=1"
    wanted = {"X-Role": ["guest", "fed"], "X-Real-IP": ["127.0.0.1"], "X-Note": ["a  X-Split: 1"]}
    wanted |= {name: [] for name in ("X_Role", "x.role", "Cookie", "X-Split", "X-Forwarded-Host")}
    assert {name: site.origin.requests[0].values(name) for name in wanted} == wanted
    assert site.status("/?" + "a" * 17_000) == 500


def test_an_origin_that_redirects_to_the_rewritten_path_makes_no_loop(one_site):
    site = one_site
    site.protocol = "h2"
    site.change(request_rules(UNDER_V2))
    moves = [("X-Status: 301", f"X-Field: Location: https://{site.host}{path}") for path in ("/v2/blog", "/blog")]
    assert [site.status("/blog", *move) for move in moves] == [301, 508]


def test_a_faulty_entry_is_refused(one_site):
    site, reserved = one_site, ("Host", "Content-Length", "X-Forwarded-For", "X_Real_IP", "CF-Connecting-IP")
    faulty = {f"header {name}": request_rules(rewrite("true", edit("SET", name, "1"))) for name in reserved} | {
        "path or the query": request_rules(new_url("true")),
        "no response yet": request_rules(rewrite("http.response.code eq 1", edit("REMOVE", "X"))),
        "another kind of entry": {TRAFFIC_KEY: request_rules(UNDER_V2)[REQUEST_RULES_KEY]},
    }
    for words, entries in faulty.items():
        (result,) = site.edge.offer(deepcopy(site.zone).delta(entries))
        assert (result.outcome, words in result.reason) == (result.REFUSED, True), result.reason
