"""The managed sets, compiled once a run from the files that the workers would read."""

from functools import cache

import pytest


@cache
def compiled_set(set_id):
    # This module is loaded as a plugin, before Django is.
    from selvedge_workers.managed.compiler import compile_set
    from selvedge_workers.managed.refreshing import SOURCES

    return compile_set(set_id, SOURCES[set_id]())


def compiled(set_id):
    """The value of its MANAGED_SET entry."""
    return compiled_set(set_id).message.SerializeToString()


@pytest.fixture
def managed_rules(db):
    """Fills the catalogue, and returns the sets by id."""
    from selvedge.firewall.actions.managed import store_release
    from selvedge.firewall.managed import SET_IDS, managed_sets

    for set_id in SET_IDS:
        result = compiled_set(set_id)
        store_release(set_id, result.release, compiled(set_id), result.catalogue, fingerprint="")
    return {found.id: found for found in managed_sets()}
