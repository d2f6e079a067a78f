from datetime import timedelta

import pytest
from django.utils import timezone

from selvedge.api.errors import NotFound
from selvedge.zones.actions import set_paused
from selvedge.zones.models import Zone, ZoneTransfer


@pytest.fixture
def zone(owner):
    path = owner.add_zone("shop.test")
    owner.call("POST", f"{path}/dns_records", {"name": "www", "type": "A", "content": "192.0.2.1"})
    return path


def offer(giver, zone, recipient):
    made = giver.call("POST", f"{zone}/transfer", {"account": {"id": recipient.organization.id.hex}})
    return f"zone_transfers/{made['id']}"


def test_a_zone_moves_with_the_consent_of_both(zone, owner, stranger, member):
    editor = member("editor")
    owner.admit(editor, {"id": owner.role("DNS"), "zones": [zone.removeprefix("/zones/")]})
    transfer = offer(owner, zone, stranger)
    stranger.refusal("GET", zone, status=404)
    owner.refusal("PUT", f"{owner.account}/{transfer}")
    editor.refusal("PUT", f"{editor.account}/{transfer}", status=404)
    assert stranger.get(f"{stranger.account}/zone_transfers")[0]["from_account"]["name"] == "Owner"

    stranger.call("PUT", f"{stranger.account}/{transfer}")
    moved = stranger.get(zone)
    assert (moved["status"], moved["name_servers"]) == ("active", stranger.organization.name_servers)
    assert moved["former_name_servers"] == owner.organization.name_servers
    assert len(stranger.get(f"{zone}/dns_records")) == 1
    for former in (owner, editor):
        former.refusal("GET", zone, status=404)


def test_a_write_that_was_allowed_before_the_move_is_refused_after_it(zone, owner, stranger):
    read_before = Zone.objects.get()
    stranger.call("PUT", f"{stranger.account}/{offer(owner, zone, stranger)}")
    with pytest.raises(NotFound, match="has just moved"):
        set_paused(read_before, True, actor=owner.actor)


def test_only_a_super_administrator_offers_and_the_offer_goes_with_them(zone, owner, stranger):
    path = owner.admit(stranger, "Administrator")
    stranger.refusal("POST", f"{zone}/transfer", {"account": {"id": stranger.organization.id.hex}}, status=403)
    owner.call("PUT", path, {"roles": [owner.role("Super Administrator")]})
    transfer = offer(stranger, zone, stranger)
    owner.call("DELETE", path)
    assert "no longer" in stranger.refusal("PUT", f"{stranger.account}/{transfer}")["message"]


@pytest.mark.parametrize("how", ["withdrawn", "declined", "expired"])
def test_an_offer_ends(zone, owner, stranger, how):
    transfer = offer(owner, zone, stranger)
    if how == "expired":
        ZoneTransfer.objects.update(expires_on=timezone.now() - timedelta(seconds=1))
    else:
        side = owner if how == "withdrawn" else stranger
        side.call("DELETE", f"{side.account}/{transfer}")
    stranger.refusal("PUT", f"{stranger.account}/{transfer}", status=404)


def test_a_name_that_the_recipient_has_is_refused(zone, owner, stranger):
    stranger.add_zone("shop.test")
    assert "already" in stranger.refusal("PUT", f"{stranger.account}/{offer(owner, zone, stranger)}")["message"]
    assert owner.get(zone)["account"]["name"] == "Owner"


def test_whoever_declines_is_named_in_their_own_log_and_not_in_the_offerers(zone, owner, stranger):
    stranger.call("DELETE", f"{stranger.account}/{offer(owner, zone, stranger)}")
    assert "stranger@" not in str(owner.get(f"{owner.account}/audit_logs"))
    declined = stranger.get(f"{stranger.account}/audit_logs", **{"action.type": "decline_zone"})
    assert [line["actor"]["email"] for line in declined] == ["stranger@example.test"]
