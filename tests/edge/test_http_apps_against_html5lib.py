"""An independent parser finds one more script in each invented page, and nothing else changed."""

import random

import html5lib

from tests.edge.app_scopes import SCRIPT, path_of, tag
from tests.edge.app_site import NAVIGATION, with_apps
from tests.support.conformance import IS_THOROUGH

pytest_plugins = ["tests.edge.firewall_fixtures"]

PAGES = 5_000 if IS_THOROUGH else 400
CHARSET = b"<meta charset=koi8-r>"
DOCTYPES = (
    b"",
    b"<!doctype html>",
    b'<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Transitional//EN" "a">',
    b"<!doctype a>",
)
SCRAPS = (*(bytes([byte]) for byte in b"<>-!=/\"' \n\fa"), b"--", b"-->", b"<!--", b"<head>", b"</title>", b"</script>")
NAMES = b"html head HEAD header body br p title style script meta link base noscript frameset headheadhead".split()


def scraps(chance):
    return b"".join(chance.choices(SCRAPS, k=chance.choice((0, 0, 1, 2, 5))))


def attributes(chance):
    forms = (b"", b"", b' a="%b"', b" b = '%b'", b" c=%b", b" %b", b"/%b")
    return b"".join(form.replace(b"%b", scraps(chance)) for form in chance.choices(forms, k=2))


def piece(chance):
    name = chance.choice(NAMES)
    return chance.choice(
        (
            b"\n ",
            b"<!--%b-->" % scraps(chance),
            b"<%b%b>" % (chance.choice((b"!", b"?", b"/", b"![CDATA[")), scraps(chance)),
            b"<%b%b>" % (name, attributes(chance)),
            b"</%b%b>" % (name, attributes(chance)),
            b"<%b>%b</%b>" % (name, scraps(chance), name),
        )
    )


def invent_page(chance):
    parts = (chance.choice(DOCTYPES), b"<html%b>" % attributes(chance), b"<head%b>" % attributes(chance))
    page = b"\xef\xbb\xbf" * (chance.random() < 0.1)
    for part in parts:
        page += b"".join(piece(chance) for _ in range(chance.choice((0, 0, 0, 1, 2)))) + part * (chance.random() < 0.8)
    page += b"".join(piece(chance) for _ in range(chance.randrange(3)))
    if chance.random() < 0.5:
        page = page.ljust(chance.randrange(800, 1024)) + CHARSET
    # The last line closes whatever is still open, so that every page has a place for the tag.
    return page + b"<!--\"'>\"'>\"'>--><p>end"


def parse(page):
    parser = html5lib.HTMLParser(html5lib.getTreeBuilder("dom"), namespaceHTMLElements=False)
    return parser.parse(page.decode("utf-8-sig")), parser.compatMode


def outline(node):
    node.normalize()
    attributes = node.attributes.items() if node.attributes else None
    return node.nodeName, node.nodeValue, attributes, [outline(child) for child in node.childNodes]


def test_the_tag_is_a_script_in_the_head_and_the_rest_parses_as_before(one_site):
    site, moved = with_apps(one_site), 0
    for seed in range(PAGES):
        page = invent_page(random.Random(seed))
        site.origin.answer(page, kind="Content-Type: text/html")
        visitor = site.visit()
        result = visitor.ask(*NAVIGATION).read_message().body
        visitor.close()
        assert result.replace(tag(), b"", 1) == page != result, page

        (before, mode), (after, new_mode) = parse(page), parse(result)
        [ours] = [each for each in after.getElementsByTagName("script") if each.getAttribute("src") == path_of(SCRIPT)]
        earlier = ours.parentNode.childNodes[: ours.parentNode.childNodes.index(ours)]
        assert (ours.parentNode.nodeName, "base" in [node.nodeName for node in earlier]) == ("head", False), result
        ours.parentNode.removeChild(ours)
        assert (outline(after), new_mode) == (outline(before), mode), result
        moved += CHARSET + tag() in result
    assert moved > PAGES / 50
