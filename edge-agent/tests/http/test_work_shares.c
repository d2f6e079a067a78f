#include "../support/unit.h"
#include "http/work_shares.h"

#define GREEDY ((const uint8_t *)"a greedy tenant.")
#define MODEST ((const uint8_t *)"a modest tenant.")
#define SECOND UINT64_C(1000000)

/* Asks for `each` at a time, without a pause, for 100 seconds. Gives how many of those it got. */
static uint64_t seconds_granted(struct work_shares *shares, uint64_t each, bool is_contended)
{
    uint64_t granted = 0;
    for (uint64_t now = 0; now < 100 * SECOND; now += each) {
        if (is_contended)
            work_shares_note_request(shares, MODEST, now);
        work_shares_note_request(shares, GREEDY, now);
        assert_false(work_share_is_used_up(shares, MODEST, now));
        if (!work_share_is_used_up(shares, GREEDY, now)) {
            work_shares_charge(shares, GREEDY, each, now);
            granted += each;
        }
    }
    return granted / SECOND;
}

TEST(costly_work_gets_a_quarter_of_a_server_that_others_want)
{
    assert_in_range(seconds_granted(&(struct work_shares){0}, SECOND / 10, true), 25, 26);
}

TEST(ordinary_work_is_not_limited)
{
    assert_int_equal(seconds_granted(&(struct work_shares){0}, COSTLY_WORK / 2, true), 100);
}

TEST(one_that_is_alone_gets_all_and_is_soon_forgiven)
{
    struct work_shares shares = {0};
    assert_int_equal(seconds_granted(&shares, SECOND / 10, false), 100);
    work_shares_note_request(&shares, MODEST, 100 * SECOND);
    assert_true(work_share_is_used_up(&shares, GREEDY, 100 * SECOND));
    assert_false(work_share_is_used_up(&shares, GREEDY, 104 * SECOND));
}

TEST(many_small_debts_do_not_wipe_out_a_large_one)
{
    struct work_shares shares = {.contended_until = UINT64_MAX};
    work_shares_charge(&shares, GREEDY, 2 * SECOND, 0);
    for (uint8_t other = 1; other < 100; other++)
        work_shares_charge(&shares, (uint8_t[STORE_ID_SIZE]){other}, COSTLY_WORK, 0);
    assert_true(work_share_is_used_up(&shares, GREEDY, 0));
}

TEST(loads_come_out_of_the_share_and_wait_once_they_have_used_it_up)
{
    struct work_shares shares = {.contended_until = UINT64_MAX};
    work_shares_charge_load(&shares, GREEDY, SECOND, 0);
    assert_true(work_share_allows_load(&shares, GREEDY, 0));
    work_shares_charge_load(&shares, GREEDY, SECOND / 4, 0);
    assert_true(work_share_is_used_up(&shares, GREEDY, 0));
    assert_false(work_share_allows_load(&shares, GREEDY, SECOND - 1));
    assert_true(work_share_allows_load(&shares, MODEST, 0));
    assert_true(work_share_allows_load(&shares, GREEDY, SECOND));
}

TEST(costly_visitors_keep_out_no_new_rule)
{
    struct work_shares shares = {.contended_until = UINT64_MAX};
    work_shares_charge(&shares, GREEDY, 2 * SECOND, 0);
    assert_true(work_share_allows_load(&shares, GREEDY, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(costly_work_gets_a_quarter_of_a_server_that_others_want),
        cmocka_unit_test(ordinary_work_is_not_limited),
        cmocka_unit_test(one_that_is_alone_gets_all_and_is_soon_forgiven),
        cmocka_unit_test(many_small_debts_do_not_wipe_out_a_large_one),
        cmocka_unit_test(loads_come_out_of_the_share_and_wait_once_they_have_used_it_up),
        cmocka_unit_test(costly_visitors_keep_out_no_new_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
