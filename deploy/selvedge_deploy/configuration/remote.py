"""A zone behind an API, with what several sections need to know of it."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import count
from typing import Any

from selvedge.zones.names import to_ascii
from selvedge_deploy.client import Client, Refusal, printable
from selvedge_deploy.errors import StackError

Json = dict[str, Any]
# The most that Cloudflare's lists of zones and of rulesets give at once.
SMALL_PAGE = 50


def ascii_name(name: str) -> str:
    try:
        return to_ascii(name.removesuffix("."))
    except ValueError:
        raise StackError(f"{name[:300]!r} is not a zone's name.") from None


class RemoteZone:
    def __init__(self, client: Client, described: Json) -> None:
        self.client = client
        self.described = described
        self.name = ascii_name(described["name"])
        self.path = f"/zones/{described['id']}"
        self.account_path = f"/accounts/{described['account']['id']}"

    def get(self, path: str) -> Any:
        return self.client.call("GET", self.path + path)

    def listing(self, path: str, **query: Any) -> list[Json]:
        return list(self.client.listing(self.path + path, **query))

    @cached_property
    def rulesets(self) -> list[Json]:
        """Without their rules."""
        return self.listing("/rulesets", per_page=SMALL_PAGE)

    @cached_property
    def custom_rulesets(self) -> dict[str, Json]:
        """By name. Those that share one are numbered."""
        found: dict[str, Json] = {}
        for heading in self.rulesets:
            if heading["kind"] == "custom":
                name = next(name for name in _numbered(heading["name"]) if name not in found)
                found[name] = self.get(f"/rulesets/{heading['id']}")
        return found

    @cached_property
    def ruleset_ids(self) -> dict[str, str]:
        """Of the custom ones, by name. A plan adds those that it will create."""
        return {name: ruleset["id"] for name, ruleset in self.custom_rulesets.items()}

    @cached_property
    def pools(self) -> dict[str, Json]:
        """By name, those that the token may read and that have a name to themselves."""
        try:
            pools = list(self.client.listing(f"{self.account_path}/load_balancers/pools"))
        except Refusal as refusal:
            if not refusal.is_out_of_reach:
                raise
            return {}
        uses = Counter(pool["name"] for pool in pools)
        return {pool["name"]: pool for pool in pools if uses[pool["name"]] == 1}

    @cached_property
    def installs(self) -> list[Json]:
        return self.listing("/apps")


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name} ({number})" for number in count(2))


def zones_named(client: Client, name: str, account: str | None) -> list[RemoteZone]:
    query = {"name": ascii_name(name), **({"account.id": client.account(account)} if account else {})}
    return [RemoteZone(client, zone) for zone in client.listing("/zones", per_page=SMALL_PAGE, **query)]


def find_zone(client: Client, name: str, account: str | None) -> RemoteZone:
    zones = zones_named(client, name, account)
    if not zones:
        raise StackError(f"This token reaches no zone {printable(name)}.")
    if len(zones) > 1:
        choices = "".join(f"\n  {zone.account_path.removeprefix('/accounts/')}" for zone in zones)
        raise StackError(f"Several organizations have {zones[0].name}. Name one with --account ID.{choices}")
    return zones[0]
