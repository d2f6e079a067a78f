/* What tests/edge cannot show of balancing: exact shares, the passing of time, and a server that lies. */
#include "../support/sample_dnssec.h"
#include "../support/unit.h"
#include "balancing/draw.h"
#include "balancing/loads.h"
#include "base/record_types.h"
#include "hot/making.h"
#include "keys/set_signing.h"
#include "samples.h"

#include <time.h>

#define NAME "\2lb\4shop\4test"

TEST(shares_follow_weights_among_the_least_loaded)
{
    struct contender contenders[] = {{1, 100, 1}, {2, 300, 3}, {3, 600, 6}, {4, 0, 0}, {5, 1000, 11}};
    size_t wins[COUNT_OF(contenders) + 1] = {0};
    for (uint64_t dice = 0; dice < 20000; dice++)
        wins[draw_winner(contenders, COUNT_OF(contenders), dice)]++;
    for (size_t i = 0; i < 3; i++)
        assert_in_range(wins[i], contenders[i].weight * 20 - 250, contenders[i].weight * 20 + 250);
    assert_int_equal(wins[0] + wins[1] + wins[2], 20000);
    assert_int_equal(draw_winner(&contenders[3], 1, 0), 1);
}

static void fail_requests(struct load *load, size_t count, uint64_t began_at, uint64_t now)
{
    while (count--)
        load_note_failure(load, CHANNEL_PLAIN, FAILURE_ORIGIN_TOO_SLOW, began_at, now);
}

TEST(a_failing_origin_rests_and_then_gets_one_request)
{
    assert_true(loads_create(1));
    loads_join(0);
    struct load *load = load_begin(7, CHANNEL_PLAIN, 1);
    load_note_success(load, CHANNEL_PLAIN, 2);
    fail_requests(load, 5, 1, 3);
    fail_requests(load, LOAD_FAILURES_IN_A_ROW - 1, 2, 3);
    assert_false(load_trouble(load, CHANNEL_PLAIN, 3));

    fail_requests(load, 1, 2, 3);
    uint64_t rested = 3 + LOAD_REST_MS;
    assert_int_equal(load_trouble(load, CHANNEL_PLAIN, rested - 1), FAILURE_ORIGIN_TOO_SLOW);
    assert_false(load_trouble(load, CHANNEL_TLS, rested - 1));
    assert_false(load_trouble(load, CHANNEL_PLAIN, rested));
    assert_ptr_equal(load_begin(7, CHANNEL_PLAIN, rested), load);
    assert_true(load_trouble(load, CHANNEL_PLAIN, rested));
    load_note_success(load, CHANNEL_PLAIN, rested);
    assert_false(load_trouble(load, CHANNEL_PLAIN, rested));

    for (uint64_t key = 8; key < 300000; key++)
        load_end(load_begin(key, CHANNEL_PLAIN, rested + key));
    assert_int_equal(load_outstanding(load_find(7)), 2);
    loads_leave();
}

static void push_balanced_zone(struct store *store, struct arena *arena)
{
    Selvedge__Update *organization = sample_bare_zone(arena, SAMPLE_ORGANIZATION_ID, "unused.test");
    organization->n_puts = 0;
    Selvedge__Pool pool = sample_pool(arena);
    sample_put(arena, organization, KIND_POOL, BYTES(SAMPLE_POOL_ID), &pool.base);
    sample_put(arena, organization, KIND_POOL, BYTES("an unlisted pool"), &pool.base);
    sample_push(store, organization);

    Selvedge__Update *zone = sample_signed_zone(arena);
    Selvedge__Name name = SELVEDGE__NAME__INIT;
    name.addresses = SELVEDGE__NAME__ADDRESSES__UNRESOLVED;
    Selvedge__Balancer balancer = sample_balancer(arena);
    sample_put(arena, zone, KIND_NAME, BYTES(NAME "\0"), &name.base);
    sample_put(arena, zone, KIND_BALANCER, BYTES(NAME "\0"), &balancer.base);
    sample_push(store, zone);
}

static bool signs(struct keyholder *holder, const struct store_view *view, const char *pool_id, uint64_t origins)
{
    uint8_t room[64];
    struct writer input = writer_on(room, sizeof room);
    write_u16(&input, TYPE_A);
    write_bytes(&input, BYTES(NAME "\0"));
    write_text(&input, pool_id);
    write_u64(&input, origins);
    const uint8_t *zone_id = (const uint8_t *)SAMPLE_ZONE_ID;
    struct key_request request = {KEY_SIGN_SET, zone_id, zone_id, writer_bytes(&input)};
    return keyholder_sign_set(holder, view, &request, (uint64_t)time(NULL));
}

TEST(only_a_balancers_own_addresses_are_signed_and_none_is_kept_hot)
{
    struct arena arena = arena_with_limit(1 << 20);
    struct keyholder holder = sample_keyholder(sample_open_filled_store());
    push_balanced_zone(holder.store, &arena);
    const struct store_view *view = store_view_begin(holder.store);
    assert_false(signs(&holder, view, "an unlisted pool", 1));
    assert_false(signs(&holder, view, SAMPLE_POOL_ID, ~UINT64_C(1)));
    assert_false(signs(&holder, view, "short", 1));
    assert_true(signs(&holder, view, SAMPLE_POOL_ID, 1));

    uint8_t packet[DNS_PLAIN_UDP_SIZE];
    assert_int_equal(ask(view, make_dnssec_query(BYTES(NAME "\0"), TYPE_A, packet), DNS_OVER_UDP).counts[DNS_ANSWER],
                     2);
    for (size_t i = 0; i < 2; i++) {
        struct hot_question question = {.name = BYTES(NAME "\0"), .type = i ? TYPE_AAAA : TYPE_A};
        struct hot_draft draft;
        assert_false(hot_make(view, NULL, NULL, &question, (struct hot_moment){0}, &draft));
    }
    store_view_end(holder.store);
    key_cache_destroy(holder.cache);
    store_close(holder.store);
    arena_clear(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shares_follow_weights_among_the_least_loaded),
        cmocka_unit_test(a_failing_origin_rests_and_then_gets_one_request),
        cmocka_unit_test(only_a_balancers_own_addresses_are_signed_and_none_is_kept_hot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
