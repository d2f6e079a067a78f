import pytest

from selvedge.tls.actions import packs

ORDER = {
    "type": "advanced",
    "hosts": ["shop.test", "*.shop.test"],
    "certificate_authority": "lets_encrypt",
    "validation_method": "txt",
    "validity_days": 90,
}


@pytest.fixture
def path(owner):
    return f"{owner.add_zone('shop.test')}/ssl/certificate_packs"


def test_an_ordered_pack_is_initializing_and_in_the_audit_log(owner, path):
    pack = owner.call("POST", f"{path}/order", {**ORDER, "hosts": ["Bücher.shop.test.", "xn--bcher-kva.shop.test"]})
    assert (pack["hosts"], pack["status"]) == (["xn--bcher-kva.shop.test"], "initializing")
    assert owner.get(f"{path}/{pack['id']}") == pack
    assert owner.get(path, status="all") == [pack]
    summary = owner.get(f"{owner.account}/changes")[0]["summary"]
    assert summary == "Added the certificate pack for xn--bcher-kva.shop.test"


@pytest.mark.parametrize(
    ("fields", "pointer", "cause"),
    [
        ({"certificate_authority": "google"}, "/certificate_authority", "not google"),
        ({"validation_method": "email"}, "/validation_method", "by email is not supported"),
        ({"validity_days": 365}, "/validity_days", "decides the lifetime"),
        ({"cloudflare_branding": True}, "/cloudflare_branding", "no branding"),
        ({"validation_method": "http"}, "/hosts/1", "only the validation method txt"),
        ({"hosts": ["notshop.test"]}, "/hosts/0", "not in the zone"),
        ({"hosts": ["a.*.shop.test"]}, "/hosts/0", "not a host name"),
        ({"hosts": ["_a.shop.test"]}, "/hosts/0", "underscore"),
        ({"hosts": [f"h{number}.shop.test" for number in range(51)]}, "/hosts", "at most 50"),
    ],
)
def test_an_order_that_cannot_be_honoured_is_refused_by_name(owner, path, fields, pointer, cause):
    error = owner.refusal("POST", f"{path}/order", ORDER | fields)
    assert error["source"]["pointer"] == pointer
    assert cause in error["message"]


def test_an_unproved_zone_can_order_nothing(owner):
    path = f"{owner.add_zone('shop.org')}/ssl/certificate_packs/order"
    assert "must be proved" in owner.refusal("POST", path, {**ORDER, "hosts": ["shop.org"]})["message"]


def test_a_zone_has_only_so_many_advanced_packs(owner, path, monkeypatch):
    monkeypatch.setattr(packs, "MAX_ADVANCED_PACKS", 1)
    owner.call("POST", f"{path}/order", ORDER)
    assert "at most 1 advanced" in owner.refusal("POST", f"{path}/order", ORDER)["message"]


def test_a_pack_is_not_found_through_another_zone(owner, stranger, path):
    pack = owner.call("POST", f"{path}/order", ORDER)
    stranger.refusal("DELETE", f"{stranger.add_zone('other.test')}/ssl/certificate_packs/{pack['id']}", status=404)


def test_a_forgotten_cname_serves_no_later_claimant_of_the_name(owner):
    targets = set()
    for _ in range(2):
        zone = owner.add_zone("shop.test")
        targets.add(owner.get(f"{zone}/dcv_delegation/uuid")["cname_target"])
        owner.call("DELETE", zone)
    assert len(targets) == 2
