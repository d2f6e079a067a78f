from selvedge.contract import delivery_pb2 as pb
from selvedge.contract import edge_pb2
from selvedge_workers.compile.delivery import DELIVERY_KEY, ERROR_PAGES_KEY


def change(site, **settings):
    items = [{"id": name, "value": value} for name, value in settings.items()]
    site.member.call("PATCH", f"{site.path}/settings", {"items": items})


def test_a_zone_has_entries_only_while_it_differs_from_the_defaults(site):
    maintenance = {"enabled": True, "allowed_ips": ["192.0.2.0/24"]}
    page = f"{site.path}/custom_pages/waf_block"
    assert not site.entries().keys() & {DELIVERY_KEY, ERROR_PAGES_KEY}
    change(site, compression="off")
    assert pb.Delivery.FromString(site.entries()[DELIVERY_KEY]) == pb.Delivery(skips_compression=True)
    change(site, compression="on")
    change(site, brotli="on", automatic_https_rewrites="on", pseudo_ipv4="add_header", maintenance=maintenance)
    site.member.call("PUT", page, {"state": "customized", "content": "é ::RAY_ID::::GEO:: a::before ::OTHER::"})
    entries = site.entries()
    assert pb.Delivery.FromString(entries[DELIVERY_KEY]) == pb.Delivery(
        offers_brotli=True,
        upgrades_links=True,
        pseudo_ipv4="ADD_HEADER",
        maintenance={"allowed": [{"address": bytes([192, 0, 2, 0]), "prefix_length": 24}], "retry_after": 300},
    )
    parts = [{"text": "é ".encode(), "blank": "RAY_ID"}, {"blank": "COUNTRY"}, {"text": b" a::before ::OTHER::"}]
    assert list(pb.ErrorPages.FromString(entries[ERROR_PAGES_KEY]).pages) == [
        pb.ErrorPage(occasion="BLOCK", parts=parts)
    ]

    change(site, brotli="off", automatic_https_rewrites="off", pseudo_ipv4="off", maintenance={"enabled": False})
    site.member.call("PUT", page, {"state": "default"})
    assert not site.entries().keys() & {DELIVERY_KEY, ERROR_PAGES_KEY}
    change(site, maintenance={"enabled": True, "allowed_ips": [], "retry_after": 0})
    assert pb.Delivery.FromString(site.entries()[DELIVERY_KEY]).HasField("maintenance")


def test_without_ipv6_proxied_names_keep_it_only_if_their_record_insists(site):
    site.add("www", "A", "192.0.2.1", proxied=True)
    site.add("six", "A", "192.0.2.1", proxied=True, settings={"ipv6_only": True})
    site.add("direct", "AAAA", "2001:db8::1")
    for value, wanted in (
        ("on", edge_pb2.Name.EDGES),
        ("off", edge_pb2.Name.EDGES_IPV4_ONLY),
        ("on", edge_pb2.Name.EDGES),
    ):
        change(site, ipv6=value)
        assert [site.entry(name).addresses for name in ("www", "six")] == [wanted, edge_pb2.Name.EDGES_IPV6_ONLY]
        assert site.served("direct") == ["300 AAAA 2001:db8::1"]
