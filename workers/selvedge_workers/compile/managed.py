"""The managed sets, which `selvedge_workers.managed` has already compiled and checked."""

from selvedge.firewall.actions.managed import MANAGED_SETS
from selvedge.firewall.managed import compiled_sets, managed_key
from selvedge_workers.compile.entries import Compiled


def managed_entries() -> dict[bytes, Compiled]:
    return {managed_key(set_id): Compiled(value, MANAGED_SETS) for set_id, value in compiled_sets().items()}
