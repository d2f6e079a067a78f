"""Lists of redirects, and the rules that use them."""

from selvedge.rules.actions import lists
from selvedge.rules.tests.rulesets import add_list, entrypoint, put_rules, refusal_of, rule
from selvedge.traffic.phases.names import BULK_REDIRECTS
from selvedge.traffic.tests.rules import by_list, item, redirect
from tests.support.api import policy

ACCOUNTS = {"com.cloudflare.api.account.*": "*"}


def test_an_item_reads_back_as_written_and_is_one_whatever_its_spelling(owner):
    items = f"{add_list(owner, 'moves', 'redirect')}/items"
    written = item("B\u00fccher.test//caf\u00e9", status_code=308, subpath_matching=True, include_subdomains=None)
    owner.call("POST", items, [written, item("b.test"), item("b.test/")])
    (found,) = owner.get(items, search=written["redirect"]["source_url"])
    defaults = {"include_subdomains": False, "preserve_path_suffix": True, "preserve_query_string": False}
    assert (found["redirect"], "ip" in found) == (written["redirect"] | defaults, False)

    owner.call("POST", items, [item("xn--bcher-kva.test/caf%c3%a9", "https://other.test")])
    assert [each["id"] for each in owner.get(items, search="OTHER.test")] == [found["id"]]
    assert len(owner.get(items)) == 2


def test_a_faulty_item_is_refused_with_its_number_and_nothing_is_saved(owner, monkeypatch):
    items = f"{add_list(owner, 'moves', 'redirect')}/items"
    cases = [
        ({"redirect": "a.test"}, "is an object"),
        (item("a.test/", "https://other.test"), "earlier item"),
        *((item(source), "host name") for source in ("/old", "a.test:8080/", "me@a.test/", "")),
        *((item(source), "no wildcard") for source in ("*.a.test/", "a.test/old/*")),
        (item("ftp://a.test/"), "http://"),
        (item("a.test/?page=1"), "no query"),
        (item("a.test/a/../b"), "between its slashes"),
        (item("a.test/" + "\u00e9" * 400), "2,048 bytes"),
        *((item("b.test", target), "a scheme and a host") for target in ("/new", "https:///a", "http://a/\r\nX: 1")),
        *((item("b.test", status_code=status), "301, 302") for status in (200, "301", 301.0, [])),
        (item("b.test", subpath_matching="yes"), "true or false"),
        (item("b.test", subpaths=True), "no 'subpaths'"),
    ]
    for faulty, words in cases:
        error = owner.refusal("PUT", items, [item("a.test"), faulty])
        assert (error["source"]["pointer"], words in error["message"]) == ("/1", True), error
    monkeypatch.setattr(lists, "MAX_REDIRECT_BYTES", 40)
    assert "MiB of addresses" in owner.refusal("PUT", items, [item("a.test"), item("b.test")])["message"]
    assert owner.get(items) == []


def test_only_a_bulk_rule_uses_such_a_list_and_then_keeps_it(owner):
    path, zone = add_list(owner, "moves", "redirect"), owner.add_zone("shop.test")
    add_list(owner, "office")
    for faulty, pointer, words in (
        (by_list("office", "true"), "/action_parameters/from_list/name", "no list of redirects"),
        (by_list("moves", "true", "ip.src"), "/action_parameters/from_list/key", "a string"),
        (redirect(), "/action_parameters/from_value", "are a zone's"),
    ):
        found, message = refusal_of(owner, owner.account, faulty, phase=BULK_REDIRECTS)
        assert (found, words in message) == (f"/rules/0{pointer}", True), message
    assert "only a bulk redirect rule" in refusal_of(owner, zone, rule("http.host in $moves"))[1]
    assert "is not offered" in refusal_of(owner, zone, by_list("moves"), phase=BULK_REDIRECTS)[1]

    put_rules(owner, owner.account, by_list("moves", "not ip.src in $office"), phase=BULK_REDIRECTS)
    assert "A rule uses" in owner.refusal("DELETE", path)["message"]


def test_redirects_and_the_firewall_have_their_own_permissions_on_the_routes_that_they_share(owner):
    account, tokens = owner.account, {}
    for name, kind, phase, made in (
        ("Mass URL Redirects", "redirect", BULK_REDIRECTS, by_list("redirect")),
        ("Account WAF", "ip", "http_request_firewall_custom", rule()),
    ):
        token = owner.token(policy([f"{name} Write", "Zone Read"], ACCOUNTS))
        path = (
            f"{account}/rules/lists/{token.call('POST', f'{account}/rules/lists', {'name': kind, 'kind': kind})['id']}"
        )
        put_rules(token, account, made, phase=phase)
        tokens[name] = token, kind, phase, path
    for (name, (token, kind, phase, path)), (other, *_) in zip(tokens.items(), reversed(tokens.values()), strict=True):
        assert [each["name"] for each in token.get(f"{account}/rules/lists")] == [kind]
        summaries = [change["summary"] for change in token.get(f"{account}/changes")]
        assert [each.split()[-1] for each in summaries if " the list " in each] == [kind]
        for request in (
            ("POST", f"{account}/rules/lists", {"name": "new", "kind": kind}),
            *((method, path) for method in ("GET", "DELETE")),
            ("PUT", f"{path}/items", []),
            ("PUT", entrypoint(account, phase), {"rules": []}),
        ):
            assert name in other.refusal(*request, status=403)["message"]
