"""An organization's lists of redirects on a running edge."""

import itertools
import random
from copy import deepcopy

from selvedge.contract.traffic_pb2 import RedirectList
from selvedge.rules.redirect_items import Source
from tests.edge import scopes
from tests.edge.traffic_scopes import bulk_redirects, by_list, listed, redirect, redirect_list, traffic
from tests.support.conformance import IS_THOROUGH

pytest_plugins = ["tests.edge.firewall_fixtures"]

LISTS = 200 if IS_THOROUGH else 4


def test_a_list_redirects_for_its_own_organization_after_the_zones_rules(one_site):
    site, sibling, stranger = one_site, one_site.neighbour(is_sibling=True), one_site.neighbour()
    everywhere = listed("test/all", "https://new.test/", include_subdomains=True, status_code=308)
    items = [
        listed(f"{site.host}/docs/", "https://new.test/d?own#top", subpath_matching=True, preserve_query_string=True),
        listed(f"{site.host}/go", "https://new.test", subpath_matching=True),
        listed(f"{site.host}/flat", "https://new.test/", subpath_matching=True, preserve_path_suffix=False),
        listed(f"{site.host.upper()}/caf\u00e9 %41", "https://new.test/\u00e9"),
        listed(f"https://{site.host}/secure", "https://new.test/"),
    ]
    folded = by_list("folded", "true", "lower(http.request.full_uri)")
    site.change_organization(bulk_redirects(by_list("missing", "true"), by_list("moves"), folded))
    assert site.went("/all") == (200, None)
    site.change_organization(redirect_list("moves", *items) | redirect_list("folded", everywhere))
    wanted = {
        "/docs/a/b?q=%41": "https://new.test/d/a/b?q=%41#top",
        "/docs/": "https://new.test/d?own#top",
        "/go//.other.test?q": "https://new.test/.other.test",
        "/flat/a": "https://new.test/",
        "/caf%c3%a9%20A": "https://new.test/%C3%A9",
    } | dict.fromkeys(("/docs", "/gone", "/secure", "/100%", "/a" * 10_000))
    assert {target: site.went(target)[1] for target in wanted} == wanted
    assert [each.went("/ALL")[0] for each in (site, sibling, stranger)] == [308, 308, 200]

    site.change(traffic(redirect("true", "/own")))
    assert site.went("/all") == (301, "/own")


def closest(items, scheme, host, path):
    """The rules of precedence, said plainly."""

    def rank(item):
        source = Source.split(item["source_url"])
        is_below = path.startswith(source.path.removesuffix("/") + "/")
        fits = (
            source.scheme in ("", scheme)
            and (host == source.host or (item["include_subdomains"] and host.endswith(f".{source.host}")))
            and (path == source.path or (item["subpath_matching"] and is_below))
        )
        return fits, len(source.path), len(source.host), source.scheme

    best = max(items, key=rank)
    return best["target_url"] if rank(best)[0] else None


def test_the_longest_path_wins_then_the_longest_host_then_a_scheme(one_site):
    site, chance = one_site, random.Random(8)
    hosts = [f"a.{site.host}", site.host, site.host.removeprefix("www.")]
    paths = ["/", "/a", "/a/", "/a-b", "/ab", "/a/b", "/a/b/", "/a/b/c", "/b"]
    sources = list(map("".join, itertools.product(("", "http://", "https://"), hosts, paths)))
    for host in hosts:
        site.change(scopes.proxied(host, site.origin.record))
    site.change_organization(bulk_redirects(by_list("moves")))
    for _ in range(LISTS):
        items = [
            listed(source, f"https://new.test/{number}", preserve_path_suffix=False)
            | {name: chance.random() < 0.5 for name in ("include_subdomains", "subpath_matching")}
            for number, source in enumerate(chance.sample(sources, chance.choice([8, 40])))
        ]
        site.change_organization(redirect_list("moves", *items))
        for host, path in itertools.product(hosts, [*paths, "/a/b/c/d", "/abc"]):
            assert site.went(path, host=host)[1] == closest(items, "http", host, path), (host, path, items)


def test_a_faulty_table_is_refused(one_site):
    site = one_site
    ((key, packed),) = redirect_list("a", *(listed(f"{host}.test", "http://c.test") for host in "ab")).items()
    table = RedirectList.FromString(packed).table
    faulty = {
        "cut short": table[:-1],
        "ascending": table.replace(b"b.test", b"a.test"),
        "lower case": table.replace(b"a.test", b"A.test"),
        "scheme or a host": table.replace(b"//c", b"///"),
        "status": table.replace((301).to_bytes(2), (200).to_bytes(2)),
    }
    for words, broken in faulty.items():
        (result,) = site.edge.offer(
            deepcopy(site.organization).delta({key: RedirectList(table=broken).SerializeToString()})
        )
        assert (result.outcome, words in result.reason) == (result.REFUSED, True), result.reason
