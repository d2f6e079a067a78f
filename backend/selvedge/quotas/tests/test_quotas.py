from concurrent.futures import ThreadPoolExecutor
from io import StringIO
from threading import Barrier

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from selvedge.approvals.tests.support import Team, address, id_of
from selvedge.changes.actors import SYSTEM
from selvedge.dns.actions import import_zone_file
from selvedge.operators.actions.operators import promote
from selvedge.quotas.actions import set_quotas
from selvedge.quotas.enforcing import OverQuota
from selvedge.quotas.resources import RESOURCES
from selvedge.zones.models import Zone
from tests.api.test_every_list import add_one_of_each
from tests.support.api import Api


def limit(member, **limits):
    set_quotas(member.organization, limits, actor=SYSTEM)


def usage(member):
    return {each["name"]: (each["used"], each["limit"]) for each in member.get(f"{member.account}/quota_usage")}


def over(member, *request):
    refusal = member.refusal(*request)
    assert refusal["code"] == OverQuota.code, refusal
    return refusal["message"]


def test_an_organization_has_the_defaults_but_for_its_own_quotas(owner, stranger, member):
    promote((operator := member("operator")).user, actor=SYSTEM)
    assert {limit for _, limit in usage(owner).values()} == {None}
    operator.call("PUT", "/operator/quotas", {"limits": {"zones": 0, "members": 1, "rules": 7}})
    own = f"/operator/organizations/{owner.organization.id.hex}/quotas"
    operator.call("PUT", own, {"limits": {"zones": 1, "members": None}})
    assert [usage(owner)[name] for name in ("zones", "members", "rules")] == [(0, 1), (1, None), (0, 7)]

    owner.add_zone("shop.test")
    owner.invite("guest@example.test", "DNS")
    assert "would make 2, and the organization's quota is 1" in over(owner, "POST", "/zones", {"name": "blog.test"})
    over(stranger, "POST", f"{stranger.account}/members", {"email": "a@example.test", "roles": [stranger.role("DNS")]})
    for limits in ({"sites": 1}, {"zones": -1}, {"zones": 2**40}, {"zones": "many"}):
        operator.refusal("PUT", own, {"limits": limits})

    account = ("--account", owner.organization.id.hex)
    call_command("set_quotas", "zones=unlimited", "members=default", *account, stdout=(printed := StringIO()))
    assert {"zones: 1 of unlimited", "members: 2 of 1"} <= set(printed.getvalue().splitlines())
    with pytest.raises(CommandError, match="NAME=NUMBER"):
        call_command("set_quotas", "zones")


def test_every_resource_is_counted_for_its_own_organization(owner, member, stranger):
    promote(owner.user, actor=SYSTEM)
    zone = owner.add_zone("shop.test")
    add_one_of_each(owner, member, zone, 0)
    lists = f"{owner.account}/rules/lists"
    items = f"{lists}/{owner.call('POST', lists, {'name': 'counted', 'kind': 'ip'})['id']}/items"
    owner.call("POST", items, [{"ip": "192.0.2.1"}])
    used = {name: count for name, (count, _) in usage(owner).items()}
    assert [name for name in RESOURCES if not used[name]] == []
    assert [name for name, (count, _) in usage(stranger).items() if count] == ["members"]
    limit(owner, **used)
    assert "List items" in over(owner, "POST", items, [{"ip": "192.0.2.2"}])
    owner.call("PUT", items, [{"ip": "192.0.2.2"}])


def test_no_way_in_passes_a_quota_and_nothing_but_growth_is_refused(owner, stranger):
    shop, blog = owner.add_zone("shop.test"), owner.add_zone("blog.test")
    one, two, three = (owner.call("POST", f"{shop}/dns_records", address(name))["id"] for name in "abc")
    deletion = owner.send("DELETE", f"{shop}/dns_records/{three}")["Selvedge-Change"]
    owner.call("POST", f"{blog}/dns_records", address())
    owner.call("DELETE", blog)
    limit(owner, dns_records=1)

    over(owner, "POST", f"{owner.account}/changes/{deletion}/undo")
    over(owner, "POST", f"{owner.account}/deleted_zones/{id_of(blog)}/restore", {})
    with pytest.raises(OverQuota):
        import_zone_file(Zone.objects.get(), b"d 300 IN A 192.0.2.1\n", proxied=False, actor=owner.actor)
    theirs = stranger.add_zone("gift.test")
    stranger.call("POST", f"{theirs}/dns_records", address())
    offer = stranger.call("POST", f"{theirs}/transfer", {"account": {"id": id_of(owner.account)}})
    over(owner, "PUT", f"{owner.account}/zone_transfers/{offer['id']}")

    owner.call("PATCH", f"{shop}/dns_records/{one}", {"content": "192.0.2.9"})
    owner.call("POST", f"{shop}/dns_records/batch", {"deletes": [{"id": two}], "posts": [address("e")]})
    assert usage(owner)["dns_records"] == (2, 1)


def test_an_approval_does_not_pass_a_quota_that_was_set_meanwhile(owner, member):
    team = Team(owner, member("colleague"))
    team.protect(team.zone)
    proposal = team.ask("POST", team.records, address())
    limit(owner, dns_records=0)
    assert team.second.try_approving(proposal).json()["errors"][0]["code"] == OverQuota.code
    assert team.names() == []


@pytest.mark.django_db(transaction=True)
def test_writers_in_several_zones_cannot_share_the_last_place(owner):
    zones, barrier = [owner.add_zone(f"z{number}.test") for number in range(4)], Barrier(4)
    secret = owner.client.defaults["HTTP_AUTHORIZATION"].removeprefix("Bearer ")

    def add(zone, name):
        barrier.wait()
        try:
            return Api.with_token(secret).send("POST", f"{zone}/dns_records", address(name)).status_code
        finally:
            connection.close()

    for most in range(1, 6):
        limit(owner, dns_records=most)
        with ThreadPoolExecutor(4) as threads:
            assert sorted(threads.map(add, zones, [f"r{most}"] * 4)) == [200, 400, 400, 400]
