#include "../support/sample.h"
#include "../support/unit.h"
#include "store/check.h"
#include "store/lookup.h"
#include "store/memo.h"
#include "store/ports.h"

static bool is_routed(struct store *store, const char *host)
{
    struct store_route route;
    bool found = store_find_route(store_view_begin(store), bytes_of_text(host), &route);
    store_view_end(store);
    return found;
}

TEST(hosts_are_found_as_dns_would_find_them)
{
    struct store *store = sample_open_filled_store();
    const char *const routed[] = {"www.shop.test", "WWW.Shop.Test.", "x.apps.shop.test", "y.x.apps.shop.test"};
    for (size_t i = 0; i < COUNT_OF(routed); i++)
        assert_true(is_routed(store, routed[i]));
    const char *const others[] = {"shop.test",       "apps.shop.test", "x.www.shop.test", "ns.cut.shop.test",
                                  "alias.shop.test", "www..shop.test", "www.shop.tests",  ""};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(is_routed(store, others[i]));
    store_close(store);
}

TEST(route_and_policy_say_what_the_workers_sent)
{
    struct store *store = sample_open_filled_store();
    const struct store_view *view = store_view_begin(store);
    struct store_route route;
    assert_true(store_find_route(view, BYTES("www.shop.test"), &route));
    assert_memory_equal(route.zone_id, SAMPLE_ZONE_ID, STORE_ID_SIZE);
    assert_memory_equal(route.organization_id, SAMPLE_ORGANIZATION_ID, STORE_ID_SIZE);
    assert_int_equal(route.origin_count, 2);
    char text[INET6_ADDRSTRLEN];
    assert_string_equal(ip_address_format(&route.origins[0].address, text), "198.51.100.7");
    assert_true(bytes_equal(route.origins[1].hostname, BYTES("origin.example")));
    assert_int_equal(route.origins[1].port, 8080);
    assert_int_equal(route.origins[1].tls_port, 8443);

    struct store_origin_policy policy;
    store_read_origin_policy(view, route.organization_id, &policy);
    assert_true(ip_ranges_contain(policy.own_ranges, &(struct ip_address){4, {203, 0, 113, 9}}));
    assert_true(bytes_equal(policy.reserved_ports, BYTES("\x12\x34")));
    assert_int_equal(policy.platform_allowed.count + policy.organization_allowed.count, 0);
    store_close(store);
}

TEST(closest_zone_is_found_among_its_neighbours)
{
    /* Each id is the start of its zone's name, padded. */
    static const char apexes[][STORE_ID_SIZE + 1] = {"b.t", "a.b.t", "a.c.b.t", "a.a.c.b.t", "d.b.t", "bb.t"};
    static const struct {
        const char *name;
        const char *apex;
    } cases[] = {
        {"b.t", "b.t"},   {"x.a.b.t", "a.b.t"}, {"c.b.t", "b.t"}, {"z.c.b.t", "b.t"}, {"b.a.c.b.t", "a.c.b.t"},
        {"e.b.t", "b.t"}, {"bb.t", "bb.t"},     {"t", NULL},      {"a.t", NULL},      {"c.t", NULL},
        {"b.u", NULL},
    };
    struct store *store = sample_open_store();
    struct arena arena = arena_with_limit(1 << 20);
    for (size_t i = 0; i < COUNT_OF(apexes); i++)
        sample_push(store, sample_bare_zone(&arena, apexes[i], apexes[i]));

    const struct store_view *view = store_view_begin(store);
    /* Twice, the second time with what the first has left in the memo. */
    for (size_t turn = 0; turn < 2 * COUNT_OF(cases); turn++) {
        size_t i = turn % COUNT_OF(cases);
        uint8_t name[DOMAIN_MAX_NAME];
        struct domain_path path;
        struct store_zone zone;
        bool found = store_find_served_zone(
            view, domain_to_path(domain_from_text(bytes_of_text(cases[i].name), name), &path), &zone);
        assert_string_equal(found ? (const char *)zone.id : "none", cases[i].apex ? cases[i].apex : "none");
    }
    arena_clear(&arena);
    store_close(store);
}

TEST(new_zone_takes_over_from_a_remembered_one_above_it)
{
    struct store *store = sample_open_filled_store();
    assert_true(is_routed(store, "www.shop.test"));
    struct arena arena = arena_with_limit(1 << 20);
    sample_push(store, sample_bare_zone(&arena, "a zone beneath..", "www.shop.test"));
    assert_true(is_routed(store, "x.apps.shop.test"));
    assert_false(is_routed(store, "www.shop.test"));
    arena_clear(&arena);
    store_close(store);
}

TEST(memo_gives_nothing_from_any_earlier_generation_or_other_table)
{
    struct memo *memo = memo_create();
    const char *text = "keyvalue";
    struct store_row row = {bytes_of(text, 3), bytes_of(text + 3, 5)};
    memo_enter_generation(memo, 1);
    memo_add(memo, TABLE_ENTRIES, row.key, row);
    assert_false(memo_find(memo, TABLE_CLAIMS, BYTES("key"), &row));
    assert_true(memo_find(memo, TABLE_ENTRIES, BYTES("key"), &row));
    assert_true(bytes_equal(row.value, BYTES("value")));
    for (uint64_t generation = 2; generation < 200000; generation++) {
        memo_enter_generation(memo, generation);
        assert_false(memo_find(memo, TABLE_ENTRIES, BYTES("key"), &row));
    }
    memo_destroy(memo);
}

TEST(check_notices_a_missing_entry)
{
    struct store *store = sample_open_filled_store();
    assert_true(store_is_sound(store_view_begin(store)));
    store_view_end(store);
    store_begin(store);
    uint8_t key[MAX_KEY_SIZE];
    table_delete(store, TABLE_ENTRIES, entry_key(platform_scope_id, KIND_PLATFORM, BYTES(""), key));
    assert_null(store_commit(store));
    assert_false(store_is_sound(store_view_begin(store)));
    store_close(store);
}

TEST(sweep_removes_just_the_claims_to_ports_that_have_no_entry)
{
    const uint16_t ports = 1000;
    const uint16_t kept_every = 7;
    struct store *store = sample_open_filled_store();
    store_begin(store);
    for (uint16_t port = 1; port <= ports; port++) {
        uint8_t room[MAX_KEY_SIZE];
        struct port_key rest = port_key_of(IPPROTO_TCP, port);
        struct bytes key =
            entry_key((const uint8_t *)SAMPLE_ZONE_ID, KIND_SPECTRUM_PORT, bytes_of(rest.bytes, PORT_KEY_SIZE), room);
        store_set_port_claim(store, key, true);
        if (port % kept_every == 0)
            table_put(store, TABLE_ENTRIES, key, BYTES("an application"));
    }
    assert_null(store_commit(store));
    assert_null(store_sweep_port_claims(store));

    const struct store_view *view = store_view_begin(store);
    for (uint16_t port = 1; port <= ports; port++)
        assert_int_equal(store_first_port_claimant(view, port_key_of(IPPROTO_TCP, port)) != NULL,
                         port % kept_every == 0);
    store_view_end(store);
    assert_true(is_routed(store, "www.shop.test"));
    store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hosts_are_found_as_dns_would_find_them),
        cmocka_unit_test(route_and_policy_say_what_the_workers_sent),
        cmocka_unit_test(closest_zone_is_found_among_its_neighbours),
        cmocka_unit_test(new_zone_takes_over_from_a_remembered_one_above_it),
        cmocka_unit_test(memo_gives_nothing_from_any_earlier_generation_or_other_table),
        cmocka_unit_test(check_notices_a_missing_entry),
        cmocka_unit_test(sweep_removes_just_the_claims_to_ports_that_have_no_entry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
