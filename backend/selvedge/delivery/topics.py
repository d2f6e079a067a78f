from collections.abc import Iterable

from selvedge.changes.kinds import Snapshot
from selvedge.changes.scopes import EVERYTHING

# A zone's Delivery entry, and its ErrorPages entry.
DELIVERY = "delivery"
ERROR_PAGES = "error-pages"


def of_setting(before: Snapshot | None, after: Snapshot | None) -> Iterable[str]:
    """IPv6 is a property of every proxied name."""
    return [EVERYTHING if row["name"] == "ipv6" else DELIVERY for row in (before, after) if row]
