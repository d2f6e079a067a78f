"""Reading a list's items. By hand, since a serializer would take ten seconds over 100,000."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from selvedge.api.errors import Invalid
from selvedge.dns.names import is_host_name, looks_like_address
from selvedge.rules.addresses import read_as_number, read_range
from selvedge.rules.models.lists import ListKind
from selvedge.rules.redirect_items import read_redirect
from selvedge.zones.names import to_ascii

MAX_ITEMS = 250_000
MAX_COMMENT = 500


class ItemDraft(NamedTuple):
    value: str
    comment: str = ""
    includes_base: bool = False
    redirect: dict[str, Any] | None = None


def read_items(kind: str, body: object) -> Iterator[ItemDraft]:
    if not isinstance(body, list):
        raise Invalid("The body must be an array of items.")
    if len(body) > MAX_ITEMS:
        raise Invalid(f"A list may have at most {MAX_ITEMS:,} items.")
    redirects: dict[str, ItemDraft] = {}
    for index, item in enumerate(body):
        try:
            draft = _read_item(kind, item)
            if draft.redirect and _deed_of(redirects.setdefault(draft.value, draft)) != _deed_of(draft):
                raise ValueError(f"An earlier item redirects {draft.value[:80]} in another way.")
            yield draft
        except ValueError as error:
            raise Invalid(f"Item {index + 1:,}: {error}", pointer=f"/{index}") from None


def _deed_of(draft: ItemDraft) -> dict[str, Any]:
    return {**(draft.redirect or {}), "source_url": draft.value}


def _read_item(kind: str, item: object) -> ItemDraft:
    if not isinstance(item, dict) or item.get(kind) is None:
        raise ValueError(f"In this list, an item is an object with `{kind}`.")
    for other in ("ip", "asn", "hostname", "redirect"):
        if other != kind and item.get(other) is not None:
            raise ValueError(f"In this list, an item has `{kind}` and no `{other}`.")
    comment = item.get("comment") or ""
    if not isinstance(comment, str) or len(comment) > MAX_COMMENT:
        raise ValueError(f"A comment is a text of at most {MAX_COMMENT} characters.")
    if kind == ListKind.IP:
        return ItemDraft(str(read_range(str(item[kind]))), comment)
    if kind == ListKind.ASN:
        return ItemDraft(str(read_as_number(item[kind])), comment)
    if kind == ListKind.REDIRECT:
        source, redirect = read_redirect(item[kind])
        return ItemDraft(source, comment, redirect=redirect)
    return _read_hostname(item[kind], comment)


def _read_hostname(given: Any, comment: str) -> ItemDraft:
    if not isinstance(given, Mapping) or not isinstance(text := given.get("url_hostname"), str):
        raise ValueError("`hostname` is an object with `url_hostname`.")
    name = to_ascii(text.strip()[:1000]).removesuffix(".")
    if len(name) > 253 or not is_host_name(name.removeprefix("*.")) or looks_like_address(name):
        raise ValueError(f"{text[:80]!r} is not a host name such as www.example.com or *.example.com.")
    excludes_base = given.get("exclude_exact_hostname")
    if not isinstance(excludes_base, bool | None):
        raise ValueError("`exclude_exact_hostname` is true or false.")
    return ItemDraft(name, comment, includes_base=name.startswith("*.") and excludes_base is False)
