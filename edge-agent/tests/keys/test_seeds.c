/* Which ticket keys a keyholder makes, and when. */
#include "../support/sample_tls.h"
#include "../support/unit.h"
#include "keys/seeds.h"

#define HOUR UINT64_C(3600)
#define NOON (500000 * HOUR)

/* Each list comes from a store of its own, as on another edge. */
static struct ticket_keys list_at(uint64_t now, const uint64_t *beginnings, size_t count)
{
    struct store *store = sample_open_store();
    struct arena arena = arena_with_limit(1 << 20);
    Selvedge__Update *platform = sample_platform(&arena);
    sample_put_seeds(&arena, platform, beginnings, count);
    sample_push_keyring(store);
    sample_push(store, platform);
    arena_clear(&arena);

    struct ticket_keys keys;
    assert_true(seeds_list_ticket_keys(store_view_begin(store), &(struct secret){0}, now, &keys));
    store_view_end(store);
    store_close(store);
    return keys;
}

static size_t count_shared(const struct ticket_keys *a, const struct ticket_keys *b)
{
    size_t count = 0;
    for (size_t i = 0; i < a->count; i++)
        for (size_t j = 0; j < b->count; j++)
            count += memcmp(a->items[i].cipher_secret, b->items[j].cipher_secret, TICKET_SECRET_SIZE) == 0;
    return count;
}

TEST(each_hour_adds_a_key_and_drops_the_oldest)
{
    struct ticket_keys before = list_at(NOON - 1, (uint64_t[]){0}, 1);
    struct ticket_keys after = list_at(NOON, (uint64_t[]){0}, 1);
    assert_int_equal(after.count, 14);
    assert_int_equal(after.items[0].not_before, NOON - TICKET_LIFETIME_SECONDS);
    assert_int_equal(after.items[13].not_before, NOON + HOUR);
    assert_int_equal(count_shared(&before, &after), 13);
    assert_memory_equal(&before.items[1], &after.items[0], 13 * sizeof(struct ticket_key));
}

TEST(new_seed_takes_over_when_it_begins_and_old_tickets_last_while_theirs_is_listed)
{
    struct ticket_keys old = list_at(NOON, (uint64_t[]){0}, 1);
    struct ticket_keys both = list_at(NOON, (uint64_t[]){0, NOON + 60}, 2);
    struct ticket_keys new = list_at(NOON, (uint64_t[]){NOON + 60}, 1);
    assert_int_equal(both.count, 15);
    assert_int_equal(both.items[13].not_before, NOON + 60);
    assert_int_equal(count_shared(&both, &old), 13);
    assert_int_equal(count_shared(&both, &new), 2);
    assert_int_equal(count_shared(&old, &new), 0);
}

TEST(most_seeds_fit_and_those_far_ahead_make_no_key)
{
    uint64_t beginnings[MAX_TICKET_SEEDS] = {0};
    for (size_t i = 1; i < MAX_TICKET_SEEDS; i++)
        beginnings[i] = NOON + i;
    assert_int_equal(list_at(NOON, beginnings, MAX_TICKET_SEEDS).count, 14 + MAX_TICKET_SEEDS - 1);
    assert_int_equal(list_at(NOON, (uint64_t[]){NOON + 2 * HOUR, UINT64_MAX}, 2).count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_hour_adds_a_key_and_drops_the_oldest),
        cmocka_unit_test(new_seed_takes_over_when_it_begins_and_old_tickets_last_while_theirs_is_listed),
        cmocka_unit_test(most_seeds_fit_and_those_far_ahead_make_no_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
