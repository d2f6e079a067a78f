"""A site moves here under steady HTTPS traffic, and no request fails."""

from pathlib import Path

import pytest

from tests.support.moving import live_site
from tests.support.waiting import wait_for


@pytest.fixture
def site(stack):
    with live_site(stack, Path(stack.info["ca"]).read_text()) as visited:
        yield visited


def switch_universal_ssl(site, is_on):
    site.api("PATCH", "/ssl/universal/settings", {"enabled": is_on})


def test_name_servers_that_switch_before_the_certificate_lose_no_visitor(site):
    site.add_zone()
    switch_universal_ssl(site, False)
    site.prove()
    site.switch_name_servers()
    site.wait_for_visits(("ours", "origin"))
    switch_universal_ssl(site, True)
    site.wait_for_visits(("ours", "edge"))
    site.wait_until_moved()
    site.wait_for_visits(("ours", "edge"))


def test_a_partial_zone_moves_by_its_cnames_and_can_be_paused(site):
    site.add_zone(type="partial")
    switch_universal_ssl(site, False)
    site.prove()
    site.add_at_old_host("traffic")
    site.wait_for_visits(("ours", "origin"))
    switch_universal_ssl(site, True)
    wait_for(lambda: not site.api("GET")["awaits_certificate"], "the move to end")
    site.wait_for_visits(("ours", "edge"))
    site.api("PATCH", body={"paused": True})
    site.wait_for_visits(("ours", "origin"))
