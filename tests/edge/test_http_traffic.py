"""Redirects and response header rules on a running edge, and their place among the other phases."""

from copy import deepcopy

from selvedge.contract import edge_pb2, firewall_pb2
from tests.edge.app_site import with_apps
from tests.edge.challenges import challenge_keys
from tests.edge.firewall_scopes import access_rule, address_list, firewall, on, rule
from tests.edge.guarded_site import TRUSTED_PROXY
from tests.edge.traffic_scopes import TRAFFIC_KEY, computed, edit, redirect, rewrite, traffic

pytest_plugins = ["tests.edge.firewall_fixtures"]

PATH, QUERY = computed("http.request.uri.path"), computed("url_decode(http.request.uri.query)")


def test_the_first_redirect_that_has_a_target_answers_without_the_origin(site):
    moved = computed('concat("https://new.test", http.request.uri.path, "?own#top")')
    site.change(
        traffic(
            redirect("true", computed('http.request.headers["x-to"][0]'), 303),
            redirect(on("/old"), moved, 308, preserves_query=True),
            redirect(on("/o"), "/é", 302),
        )
    )
    assert site.went("/old/a?q=%41", body=b"unread") == (308, "https://new.test/old/a?q=%41#top")
    assert site.went("/old") == (308, "https://new.test/old?own#top")
    assert site.went("/other?q") == (302, "/%C3%A9")
    assert site.went("/old", "X-To: /there") == (303, "/there")
    assert (site.went("/stay"), site.origin.targets) == ((200, None), ["/stay"])

    site.change({TRAFFIC_KEY: None})
    assert site.status("/old") == 200


def test_a_computed_value_splits_nothing_and_a_local_target_stays_local(site):
    site.change(traffic(redirect(on("/go"), QUERY), rewrite("true", edit("SET", "X-Note", QUERY))))
    response = site.fetch("/go?/a%0d%0aX-Split:%201%00")
    assert [response[name] for name in ("Location", "X-Note", "X-Split")] == [
        "/a%0D%0AX-Split:%201%00",
        "/a  X-Split: 1",
        None,
    ]
    locations = [site.went(f"/go?{start}other.test")[1] for start in ("//", "/%5c", "/%09/")]
    assert locations == ["/other.test", "/%5Cother.test", "/%09/other.test"]


def test_rules_see_what_the_firewall_would_and_leave_the_origins_target_alone(one_site):
    site, seen = one_site, edit("SET", "X-Seen", computed('concat(to_string(ip.src), " ", http.request.uri.path)'))
    site.change(traffic(rewrite("true", seen)))
    response = site.fetch("//a/../%62", "X-Forwarded-For: 198.51.100.7", source=TRUSTED_PROXY)
    assert (response["X-Seen"], site.fetch("/100%")["X-Seen"]) == ("198.51.100.7 /b", "127.0.0.1 /100%")
    assert site.origin.targets == ["//a/../%62", "/100%"]

    site.change(traffic(redirect(on("/b"), "/moved"), rewrite("true", seen)))
    assert site.statuses("/a/..//%62", "/cdn-cgi/../b", "/a/..%2fb") == [301, 301, 400]

    site.set(normalization="RFC_3986", trusted_proxies=["127.0.0.1/32"])
    assert site.fetch("/a//./c", "X-Forwarded-For: 198.51.100.8")["X-Seen"] == "198.51.100.8 /a//c"


def test_only_the_operator_and_the_edges_own_endpoints_come_before_a_redirect(one_site, platform):
    site = one_site
    site.change(traffic(redirect(f"not {on('/stay')}", "/moved")))
    site.change(firewall(rule("true"), has_access_rules=True) | access_rule("127.0.0.2/32"))
    site.change_organization(firewall(rule("true")))
    platform.change(challenge_keys() | firewall(rule(on("/banned/a")), rule(on("/doubted"), firewall_pb2.CHALLENGE)))
    assert site.statuses("/", "/stay", "/banned/a", "/banned%2Fa", "/doubted") == [301, 403, 403, 403, 403]
    assert site.status(source="127.0.0.2") == 301
    assert site.went("/cdn-cgi/challenge-platform/clearance")[1] is None

    answer = edge_pb2.HttpChallenge(key_authorization="token.key").SerializeToString()
    site.change({bytes([edge_pb2.HTTP_CHALLENGE]) + b"token": answer})
    assert site.fetch("/.well-known/acme-challenge/token").body == b"token.key"


def test_header_rules_apply_in_order_and_each_sees_the_response_as_it_came(site):
    html = 'http.response.content_type.media_type eq "text/html"'
    site.change(
        traffic(
            rewrite("true", edit("REMOVE", "x-private"), edit("SET", "X-Frame", "first"), edit("ADD", "Link", "<b>")),
            rewrite(html, edit("SET", "x-frame", "last"), edit("SET", "Content-Type", "text/plain")),
            rewrite(f'{html} and has_key(http.response.headers, "x-private")', edit("ADD", "X-Saw", "both")),
            rewrite("http.response.code ge 400", edit("SET", "X-Code", computed("http.response.code"))),
            rewrite(
                "true",
                edit("SET", "X-Given", computed("http.x_forwarded_for")),
                edit("SET", "X-Ip", computed("ip.src")),
            ),
        )
    )
    fields = ("X-Private: 1", "x-private: 2", "Link: <a>", "Content-Type: text/html", "X-Given: origin")
    response = site.fetch("/", "X-Status: 404", *(f"X-Field: {field}" for field in fields))
    wanted = {
        "X-Private": [],
        "X-Frame": ["last"],
        "Link": ["<a>", "<b>"],
        "Content-Type": ["text/plain"],
        "X-Saw": ["both"],
        "X-Code": ["404"],
        "X-Given": [],  # The visitor sent none, though the edge then told the origin one.
        "X-Ip": ["127.0.0.1"],
    }
    assert ({name: response.values(name) for name in wanted}, response.body) == (wanted, b"origin")
    plain = site.fetch()
    assert (plain["X-Frame"], plain["X-Code"]) == ("first", None)


def test_header_rules_reach_the_edges_pages_but_not_its_challenge(one_site, platform):
    site = one_site
    platform.change(challenge_keys())
    site.change(traffic(redirect(on("/old"), "/new"), rewrite("true", edit("SET", "X-Rule", "1"))))
    site.set(rule(on("/blocked")), rule(on("/doubted"), firewall_pb2.CHALLENGE))
    paths = ("/old", "/blocked", "/cdn-cgi/of-the-origin", "/doubted", "/cdn-cgi/challenge-platform/clearance")
    assert [site.fetch(path)["X-Rule"] for path in paths] == ["1", "1", "1", None, None]


def test_the_apps_tag_takes_the_nonce_of_a_policy_that_a_rule_set(one_site):
    site = with_apps(one_site)
    site.change(traffic(rewrite("true", edit("SET", "Content-Security-Policy", "script-src 'nonce-cnVsZQ'"))))
    assert b' nonce="cnVsZQ"' in site.fetch().body


def test_both_phases_can_use_lists(one_site):
    site, staff = one_site, "ip.src in $staff"
    site.change_organization(address_list("staff", "127.0.0.2/32"))
    site.change(traffic(redirect(f"not {staff}", "/closed"), rewrite(staff, edit("SET", "X-Staff", "1"))))
    responses = [site.fetch(source=source) for source in ("127.0.0.1", "127.0.0.2")]
    assert [(each.status, each["X-Staff"]) for each in responses] == [(301, None), (200, "1")]


def test_a_request_keeps_the_rules_that_it_began_with(one_site):
    site = one_site
    origin = site.use_manual_origin()
    site.change(traffic(rewrite("true", edit("SET", "X-Version", "old"))))
    visitor = site.visit()
    visitor.ask()
    link = origin.accept()
    link.read_message()
    site.change(traffic(redirect("true", "/new"), rewrite("true", edit("SET", "X-Version", "new"))))
    assert {site.fetch()["X-Version"] for _ in range(8)} == {"new"}
    link.respond(b"late")
    assert visitor.read_message()["X-Version"] == "old"


def test_rules_that_cannot_finish_fail_the_request_rather_than_go_unapplied(site):
    long_path = "/" + "a" * 9000
    site.change(traffic(rewrite("true", *(edit("ADD", "X-Path", PATH) for _ in range(4)))))
    assert site.statuses("/a", long_path) == [200, 500]
    site.change(traffic(redirect("true", computed("concat(http.request.uri, http.request.uri)"))))
    assert site.statuses("/a", long_path) == [301, 500]

    costly = [f'len(concat("{number}"{", http.request.uri" * 8})) eq 1' for number in range(150)]
    for rules in ([redirect(each, "/") for each in costly], [rewrite(each, edit("REMOVE", "X")) for each in costly]):
        site.change(traffic(*rules))
        assert site.statuses("/a", long_path) == [200, 503]


def test_a_faulty_entry_is_refused_and_the_last_good_one_stays(one_site):
    site, pattern = one_site, redirect('http.host matches "a"', "/")
    pattern.expression.nodes[1].text = b"(?=a)"
    site.change(traffic(redirect("true", "/good")))
    faulty = {
        f"rule {pattern.id.hex()}": traffic(pattern),
        "not the status": traffic(redirect("true", "/", 200)),
        "no response yet": traffic(redirect("http.response.code eq 1", "/")),
        "request's body": traffic(redirect("true", computed("http.request.body.raw"))),
        "control character": traffic(rewrite("true", edit("SET", "X", "a\r\nb"))),
        "name is malformed": traffic(rewrite("true", edit("SET", "X: 1\r\nY", "a"))),
        "change the header Transfer-Encoding": traffic(rewrite("true", edit("ADD", "Transfer-Encoding", "chunked"))),
        "too old to know": {TRAFFIC_KEY: b"\x7a\x00"},
    }
    for words, entries in faulty.items():
        (result,) = site.edge.offer(deepcopy(site.zone).delta(entries))
        assert (result.outcome, words in result.reason) == (result.REFUSED, True), result.reason
    (result,) = site.edge.offer(deepcopy(site.organization).delta(traffic(redirect("true", "/"))))
    assert "outside the scope's zone" in result.reason
    assert site.went() == (301, "/good")
