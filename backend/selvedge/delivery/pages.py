"""When an error page is shown, what it may hold, and what the edges are given of it."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

from selvedge.api.errors import Invalid, NotFound
from selvedge.contract import delivery_pb2 as pb
from selvedge.delivery.models import ErrorPage
from selvedge.outbound.http import FetchFailed, fetch
from selvedge.zones.models import Zone

MAX_PAGE_BYTES = 256 << 10
MAX_TOKENS = 100


class Occasion(NamedTuple):
    description: str
    on_edge: "pb.ErrorPage.Occasion"


# The names are Cloudflare's, but for the last.
OCCASIONS = {
    "500_errors": Occasion("Origin errors", pb.ErrorPage.ORIGIN_ERROR),
    "1000_errors": Occasion("Edge errors", pb.ErrorPage.EDGE_ERROR),
    "waf_block": Occasion("Firewall blocks", pb.ErrorPage.BLOCK),
    "ratelimit_block": Occasion("Rate limits", pb.ErrorPage.RATE_LIMIT),
    "maintenance": Occasion("Maintenance", pb.ErrorPage.MAINTENANCE),
}
_CHALLENGES = ("basic_challenge", "country_challenge", "managed_challenge", "under_attack", "waf_challenge")
_LACKING = {
    "ip_block": "waf_block is shown for access rules too",
    **dict.fromkeys(_CHALLENGES, "the challenge page cannot be replaced"),
}

TOKENS = {
    "::RAY_ID::": pb.PagePart.RAY_ID,
    "::CLIENT_IP::": pb.PagePart.CLIENT_IP,
    "::GEO::": pb.PagePart.COUNTRY,
    "::STATUS::": pb.PagePart.STATUS,
    "::ERROR_BOX::": pb.PagePart.EXPLANATION,
    "::CLOUDFLARE_ERROR_500S_BOX::": pb.PagePart.EXPLANATION,
    "::CLOUDFLARE_ERROR_1000S_BOX::": pb.PagePart.EXPLANATION,
}
_TOKEN = re.compile(f"({'|'.join(TOKENS)})")


def require_occasion(name: str) -> None:
    if name in _LACKING:
        raise NotFound(f"The page {name} is not offered: {_LACKING[name]}.")
    if name not in OCCASIONS:
        raise NotFound(f"There is no page {name[:100]!r}. Choose from {', '.join(OCCASIONS)}.")


def require_fit(content: str, pointer: str) -> None:
    if not content.strip():
        raise Invalid("The page is empty.", pointer=pointer)
    if len(content.encode()) > MAX_PAGE_BYTES:
        raise Invalid(f"A page may have at most {MAX_PAGE_BYTES >> 10} KiB.", pointer=pointer)
    if len(_TOKEN.findall(content)) > MAX_TOKENS:
        raise Invalid(f"A page may have at most {MAX_TOKENS} tokens.", pointer=pointer)


def fetch_page(zone: Zone, url: str) -> str:
    try:
        reply = fetch(zone.organization, "GET", url)
    except FetchFailed as failure:
        raise Invalid(str(failure), pointer="/url") from None
    if reply.status != 200:
        raise Invalid(f"{url} answered with status {reply.status}, not 200.", pointer="/url")
    is_wide = reply.body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        content = reply.body.decode("utf-16" if is_wide else "utf-8")
    except UnicodeDecodeError:
        content = None
    if content is None or "\0" in content:
        raise Invalid(f"What {url} gave is not text in UTF-8.", pointer="/url")
    return content


def lower_pages(zone: Zone) -> pb.ErrorPages:
    return pb.ErrorPages(
        pages=[
            pb.ErrorPage(occasion=OCCASIONS[page.occasion].on_edge, parts=_parts(page.content))
            for page in ErrorPage.objects.filter(zone=zone).order_by("occasion")
        ]
    )


def _parts(content: str) -> Iterator[pb.PagePart]:
    pieces = _TOKEN.split(content)
    blanks = [*(TOKENS[token] for token in pieces[1::2]), pb.PagePart.NOTHING]
    return (pb.PagePart(text=text.encode(), blank=blank) for text, blank in zip(pieces[::2], blanks, strict=True))
