"""Automatic HTTPS rewrites."""

import gzip
import random

import html5lib
import pytest

from tests.edge.app_site import PageOrigin, tagged, with_apps
from tests.edge.delivery_scopes import delivery
from tests.edge.scopes import proxied
from tests.edge.tls_scopes import DAY, certified, platform_tls
from tests.support.conformance import IS_THOROUGH

pytest_plugins = ["tests.edge.firewall_fixtures"]

PAGES = 2000 if IS_THOROUGH else 40
# @ stands for a link that is upgraded, and % for one that is not.
MARKED = """<!doctype html><head><link rel=stylesheet href="@/a.css"><script src=@/a.js></script>
<style>@@import '@'; p { background: URL( "@/b" ), url(@) } a[href^="%"]::after { content: "%" }</style>
<script>document.write('<img src="%/">')</script><title><a href="%"></title></head>
<a download HREF = ' @?to=%' title="%" data-href="%">%</a><a href="/go?to=%"><!-- <img src="%"> -->
<img srcset="@/1.png 1x, @/2.png 2x" alt=%><form action=@><input value="%"><textarea><a href="%"></textarea>
<object data="@#a"></object><p data="%" style='background: url(@)' itemtype="%"><a href="%"""


@pytest.fixture
def upgrading(one_site):
    one_site.protocol, one_site.origin = "h2", one_site.keep(PageOrigin())
    one_site.change(proxied(one_site.host, one_site.origin.record) | delivery(upgrades_links=True))
    return one_site


def through(site, page, *fields, **options):
    site.origin.answer(page.encode(), *fields, **options)
    return site.fetch().body.decode()


def test_addresses_in_attributes_and_styles_are_upgraded_and_nothing_else(upgrading):
    def page(scheme):
        parts = MARKED.replace("%", f"http://{upgrading.host}").split("@@")
        return "@".join(part.replace("@", f"{scheme}://{upgrading.host}") for part in parts)

    plain = page("http")
    assert through(upgrading, plain, 'ETag: "1"') == page("https")
    assert [upgrading.fetch()[name] for name in ("ETag", "Content-Length")] == ['W/"1"', None]
    assert through(upgrading, plain, "Cache-Control: no-transform") == plain
    assert through(upgrading, plain, kind="Content-Type: text/plain") == plain
    upgrading.protocol = "h1"
    assert through(upgrading, plain) == plain


def test_only_links_that_will_work_are_upgraded(upgrading, platform):
    zone, record = upgrading.host.removeprefix("www."), upgrading.origin.record
    leaves = platform.ca.issue(f"*.{zone}"), platform.ca.issue(f"a.old.{zone}", starts=-2 * DAY, ends=-DAY)
    upgrading.change(certified(upgrading.zone.id, *leaves))
    for name in ("cdn", "a.old", "a.bare"):
        upgrading.change(proxied(f"{name}.{zone}", record))
    platform.change(platform_tls(http_port=8080, https_port=8443))
    upgraded = {
        f"{name}{port}": f"{name}:8443" for name in (f"cdn.{zone}", f"CDN.{zone}.") for port in ("", ":80", ":8080")
    }
    kept = [f"{name}.{zone}" for name in ("unproxied", "a.old", "a.bare", "a..b", "a" * 300)]
    kept += [upgrading.neighbour().host, *(f"cdn.{zone}{rest}" for rest in (":81", ".example.test", "@example.test"))]
    links = [*upgraded, *kept]
    wanted = [f"https://{upgraded[link]}" if link in upgraded else f"http://{link}" for link in links]
    page = through(upgrading, "".join(f'<a href="http://{link}/">' for link in links))
    assert page == "".join(f'<a href="{link}/">' for link in wanted)


def test_a_compressed_page_gets_both_its_links_and_its_apps(upgrading):
    page = f"<html><head></head>{f'<img src=http://{upgrading.host}/a>' * 5000}".encode()
    with_apps(upgrading).origin.answer(gzip.compress(page), "Content-Encoding: gzip")
    response = upgrading.fetch("/", "Accept-Encoding: gzip, br")
    assert gzip.decompress(response.body) == tagged(page.replace(b"http:", b"https:"))


def test_a_parser_finds_only_upgraded_links_changed_in_invented_pages(upgrading):
    plain, secure = (f"{scheme}://{upgrading.host}/" for scheme in ("http", "https"))
    words = [
        plain,
        f" src={plain} ",
        f' href="{plain}"',
        f" alt='{plain}'",
        "<a",
        "<img ",
        "<p ",
        ">",
        ">",
        " ",
        "=",
        '"',
    ]
    words += ["'", "/", "<!--", "-->", "<textarea>", "</textarea>", "<title>", "</title>"]

    def parsed(page, change=lambda name, value: value):
        nodes = html5lib.parse(page).iter()
        return [
            (node.tag, node.text, node.tail, {name: change(name, value) for name, value in node.items()})
            for node in nodes
        ]

    def upgrade(name, value):
        is_link = name in ("src", "href") and value.lstrip().startswith(plain)
        return value.replace(plain, secure, 1) if is_link else value

    for seed in range(PAGES):
        page = "".join(random.Random(seed).choices(words, k=80))
        assert parsed(through(upgrading, page)) == parsed(page, upgrade), seed
