/* What a keyholder makes of the challenges' keys as days pass, and whom a stamp made with one is good for. */
#include "../support/sample_tls.h"
#include "../support/unit.h"
#include "challenge/stamp.h"
#include "keys/challenge_keys.h"

#define TODAY UINT64_C(20000)

static const struct secret wrapper;
static struct store *store;
static const struct store_view *view;

static int set_up(void **state)
{
    (void)state;
    struct arena arena = arena_with_limit(1 << 20);
    Selvedge__Update *platform = sample_platform(&arena);
    sample_put_challenge_keys(&arena, platform, (uint64_t[]){(TODAY - 9) * DAY_SECONDS, TODAY * DAY_SECONDS + 1}, 2);
    sample_push_keyring(store = sample_open_store());
    sample_push(store, platform);
    arena_clear(&arena);
    return !(view = store_view_begin(store));
}

static int tear_down(void **state)
{
    (void)state;
    store_view_end(store);
    store_close(store);
    return 0;
}

TEST(a_day_keeps_its_own_key_for_a_year)
{
    static struct challenge_keys now, later;
    assert_true(challenge_keys_list(view, &wrapper, TODAY, &now));
    assert_true(challenge_keys_list(view, &wrapper, TODAY + 365, &later));
    assert_int_equal(now.count, 11);
    assert_int_equal(later.count, CHALLENGE_DAYS);
    assert_memory_equal(&now.days[0], &later.days[CHALLENGE_DAYS - 2], 2 * sizeof(struct secret));
    assert_memory_not_equal(&now.days[1], &now.days[2], sizeof(struct secret));
}

TEST(nothing_is_listed_under_another_wrapper)
{
    static struct challenge_keys keys;
    assert_false(challenge_keys_list(view, &(struct secret){{1}}, TODAY, &keys));
}

static bool signs(uint64_t day, uint8_t filling, size_t length)
{
    uint8_t input[4 + TOKEN_MODULUS_SIZE + 1];
    memset(input, filling, sizeof input);
    put_u32(input, (uint32_t)day);
    return challenge_keys_sign(view, &wrapper, TODAY, bytes_of(input, 4 + length), (uint8_t[TOKEN_MODULUS_SIZE]){0});
}

TEST(only_a_whole_message_below_the_modulus_is_signed_and_only_for_these_days)
{
    for (uint64_t day = TODAY - 2; day <= TODAY + 2; day++)
        assert_int_equal(signs(day, 1, TOKEN_MODULUS_SIZE), day != TODAY - 2 && day != TODAY + 2);
    assert_false(signs(TODAY, 0xff, TOKEN_MODULUS_SIZE));
    assert_false(signs(TODAY, 1, TOKEN_MODULUS_SIZE - 1));
    assert_false(signs(TODAY, 1, TOKEN_MODULUS_SIZE + 1));
}

static struct bearer *bearer_at(const char *address)
{
    static struct bearer bearer;
    bearer = (struct bearer){.zone_id = (const uint8_t *)SAMPLE_ZONE_ID, .user_agent = BYTES("A browser")};
    assert_true(ip_address_parse(address, &bearer.address));
    return &bearer;
}

TEST(a_stamp_holds_within_an_ipv6_network_and_with_no_bit_changed)
{
    const struct secret key = {{7}};
    uint8_t sealed[STAMP_SIZE];
    assert_true(stamp_make(&key, STAMP_CLEARANCE, bearer_at("2001:db8::1"), (struct stamp){1, 2, 3}, sealed));
    assert_true(stamp_is_genuine(&key, STAMP_CLEARANCE, bearer_at("2001:db8::ffff:0:0:9"), sealed));
    assert_false(stamp_is_genuine(&key, STAMP_CLEARANCE, bearer_at("2001:db8:0:1::1"), sealed));
    assert_false(stamp_is_genuine(&key, STAMP_CLEARANCE, bearer_at("32.1.13.184"), sealed));
    for (size_t bit = 0; bit < 8 * sizeof sealed; bit++) {
        sealed[bit / 8] ^= 1 << bit % 8;
        assert_false(stamp_is_genuine(&key, STAMP_CLEARANCE, bearer_at("2001:db8::1"), sealed));
        sealed[bit / 8] ^= 1 << bit % 8;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_day_keeps_its_own_key_for_a_year),
        cmocka_unit_test(nothing_is_listed_under_another_wrapper),
        cmocka_unit_test(only_a_whole_message_below_the_modulus_is_signed_and_only_for_these_days),
        cmocka_unit_test(a_stamp_holds_within_an_ipv6_network_and_with_no_bit_changed),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
