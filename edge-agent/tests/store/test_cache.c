#include "../support/sample.h"
#include "../support/unit.h"
#include "tls/policy.h"

#include <stdlib.h>

enum {
    ROOM = 8
};

static size_t decoded_count, alive_count;

static void destroy(struct cached *cached)
{
    alive_count--;
    free(cached);
}

static struct cached *decode(const struct entry_name *name, struct bytes packed)
{
    (void)name, (void)packed;
    decoded_count++;
    alive_count++;
    struct cached *cached = calloc(1, sizeof *cached);
    REQUIRE(cached);
    cached->weight = 1;
    cached->destroy = destroy;
    return cached;
}

static const struct cache_kind things = {KIND_CERTIFICATE, ROOM, decode};

/* Tells whether the thing had to be decoded. */
static bool misses(struct entry_cache *cache, const struct store_view *view, uint8_t zone, uint8_t thing)
{
    size_t before = decoded_count;
    cached_release(entry_cache_find(cache, view, (uint8_t[STORE_ID_SIZE]){zone}, (uint8_t[STORE_ID_SIZE]){thing}));
    return decoded_count > before;
}

TEST(a_full_cache_forgets_what_went_unused_longest_but_a_large_zone_only_its_own)
{
    static struct entry_cache cache;
    entry_cache_init(&cache, &things, 1);
    struct store *store = sample_open_filled_store();
    const struct store_view *view = store_view_begin(store);
    for (unsigned zone = 1; zone <= ROOM; zone++)
        assert_true(misses(&cache, view, (uint8_t)zone, 0));
    assert_false(misses(&cache, view, 1, 0));

    for (uint8_t thing = 0; thing < 100; thing++)
        assert_true(misses(&cache, view, 99, thing));
    assert_int_equal(alive_count, ROOM);
    const uint8_t spared[] = {1, 4, 5, 6, 7, 8};
    for (size_t i = 0; i < COUNT_OF(spared); i++)
        assert_false(misses(&cache, view, spared[i], 0));
    assert_true(misses(&cache, view, 2, 0));
    store_view_end(store);
    store_close(store);
}

static struct tls_policy *push_and_find(struct store *store, struct entry_cache *cache, char *hsts)
{
    struct arena arena = arena_with_limit(1 << 20);
    Selvedge__Update *zone = sample_bare_zone(&arena, SAMPLE_ZONE_ID, "shop.test");
    Selvedge__ZoneTls settings = SELVEDGE__ZONE_TLS__INIT;
    settings.hsts = hsts;
    if (hsts)
        sample_put(&arena, zone, KIND_ZONE_TLS, BYTES(""), &settings.base);
    sample_push(store, zone);
    arena_clear(&arena);
    struct tls_policy *policy = tls_policy_find(cache, store_view_begin(store), (const uint8_t *)SAMPLE_ZONE_ID);
    store_view_end(store);
    return policy;
}

TEST(only_a_changed_entry_is_decoded_again_and_its_holders_keep_the_old_one)
{
    static struct entry_cache cache;
    entry_cache_init(&cache, &tls_policies, 1);
    struct store *store = sample_open_store();
    char *const values[] = {"max-age=1", "max-age=1", "max-age=2", NULL};
    struct tls_policy *found[COUNT_OF(values)];
    for (size_t i = 0; i < COUNT_OF(values); i++)
        found[i] = push_and_find(store, &cache, values[i]);
    assert_ptr_equal(found[0], found[1]);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        assert_string_equal(found[i]->settings->hsts, values[i] ? values[i] : "");
        tls_policy_release(found[i]);
    }
    store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_cache_forgets_what_went_unused_longest_but_a_large_zone_only_its_own),
        cmocka_unit_test(only_a_changed_entry_is_decoded_again_and_its_holders_keep_the_old_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
