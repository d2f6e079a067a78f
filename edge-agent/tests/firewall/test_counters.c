#include "../support/unit.h"
#include "firewall/counters.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SECOND = 1000,
    START = 1000 * SECOND,
};

static struct counters *counters;

static int map(__attribute__((unused)) void **state)
{
    return !(counters = counters_map(64));
}

static int unmap(__attribute__((unused)) void **state)
{
    counters_unmap(counters);
    return 0;
}

static struct counter ten_a_minute(void)
{
    return (struct counter){(const uint8_t *)"the first zone..", BYTES("key"), .period_seconds = 60, .limit = 10};
}

static unsigned admitted(const struct counter *counter, unsigned attempts, uint64_t now)
{
    unsigned count = 0;
    while (attempts--)
        count += !counters_admit(counters, counter, 1, now);
    return count;
}

TEST(zones_and_keys_are_counted_apart)
{
    struct counter counter = ten_a_minute();
    assert_int_equal(admitted(&counter, 30, START), 10);
    counter.key = BYTES("another");
    assert_int_equal(admitted(&counter, 30, START), 10);
    counter.zone_id = (const uint8_t *)"the second zone.";
    assert_int_equal(admitted(&counter, 30, START), 10);
}

TEST(no_period_admits_more_than_the_limit_and_none_is_turned_away_for_long)
{
    struct counter counter = ten_a_minute();
    uint64_t latest[10] = {0};
    size_t count = 0;
    unsigned seed = 5;
    for (uint64_t now = START; count < 5000; now += (uint64_t)rand_r(&seed) % (1U << rand_r(&seed) % 17)) {
        uint64_t age = now - latest[count % COUNT_OF(latest)];
        if (counters_admit(counters, &counter, 1, now)) {
            assert_true(age < 63 * SECOND);
        } else {
            assert_true(age > 60 * SECOND);
            latest[count++ % COUNT_OF(latest)] = now;
        }
    }
}

TEST(the_wait_that_is_given_is_just_enough)
{
    struct counter counter = ten_a_minute();
    admitted(&counter, 4, START);
    admitted(&counter, 6, START + 30 * SECOND);
    uint64_t retry = START + 40 * SECOND + counters_admit(counters, &counter, 1, START + 40 * SECOND) * SECOND;
    assert_int_equal(admitted(&counter, 10, retry - SECOND), 0);
    assert_int_equal(admitted(&counter, 10, retry), 4);
}

TEST(a_mitigation_outlasts_the_window_and_is_not_prolonged)
{
    struct counter counter = ten_a_minute();
    counter.mitigation_seconds = 600;
    assert_int_equal(admitted(&counter, 11, START), 10);
    assert_int_equal(counters_admit(counters, &counter, 0, START + 599 * SECOND), 1);
    assert_int_equal(admitted(&counter, 11, START + 600 * SECOND), 10);
}

TEST(what_is_added_later_counts_once_it_exceeds_the_limit)
{
    struct counter counter = ten_a_minute();
    counters_add(counters, &counter, 10, START);
    assert_int_equal(counters_admit(counters, &counter, 0, START), 0);
    counters_add(counters, &counter, UINT32_MAX, START);
    assert_int_not_equal(counters_admit(counters, &counter, 0, START), 0);
    assert_int_equal(counters_read(counters, &counter, START), UINT32_MAX);
    assert_int_equal(counters_read(counters, &counter, START + 63 * SECOND), 0);
}

TEST(a_clock_that_is_a_little_behind_loses_nothing)
{
    struct counter counter = ten_a_minute();
    assert_int_equal(admitted(&counter, 5, START + 3 * SECOND) + admitted(&counter, 10, START), 10);
}

static void flood(struct counter counter)
{
    for (uint32_t key = 0; key < 10000; key++) {
        counter.key = bytes_of(&key, sizeof key);
        counters_add(counters, &counter, 1, START + 1);
    }
}

TEST(a_flood_of_keys_frees_no_one_who_is_at_the_limit)
{
    struct counter counter = ten_a_minute();
    admitted(&counter, 10, START);
    flood(counter);
    assert_int_equal(admitted(&counter, 1, START + 2), 0);
}

TEST(one_zone_cannot_push_out_the_counts_of_another)
{
    struct counter counter = ten_a_minute();
    admitted(&counter, 1, START);
    flood((struct counter){(const uint8_t *)"the second zone.", .period_seconds = 86400, .limit = 1});
    assert_int_equal(counters_read(counters, &counter, START + 2), 1);
}

TEST(processes_share_one_exact_count)
{
    struct counter counter = ten_a_minute();
    struct counter successes = {counter.zone_id, BYTES("successes"), .period_seconds = 60};
    counter.limit = 30000;
    pid_t children[4];
    for (size_t i = 0; i < COUNT_OF(children); i++)
        if (!(children[i] = fork())) {
            counters_add(counters, &successes, admitted(&counter, 10000, START), START);
            _exit(0);
        }
    for (size_t i = 0; i < COUNT_OF(children); i++)
        assert_int_equal(waitpid(children[i], NULL, 0), children[i]);
    assert_int_equal(counters_read(counters, &successes, START), counter.limit);
}

TEST(a_process_that_is_killed_while_counting_stops_no_other)
{
    struct counter counter = ten_a_minute();
    for (int round = 0; round < 20; round++) {
        uint64_t before = counters_read(counters, &counter, START);
        pid_t child = fork();
        if (!child)
            for (;;)
                counters_add(counters, &counter, 1, START);
        while (counters_read(counters, &counter, START) == before)
            continue;
        assert_int_equal(kill(child, SIGKILL), 0);
        assert_int_equal(waitpid(child, NULL, 0), child);
    }
    assert_true(counters_read(counters, &counter, START) >= 20);
}

static void zero_shared_memory(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    assert_non_null(maps);
    for (char line[512]; fgets(line, sizeof line, maps);) {
        void *start;
        void *end;
        if (strstr(line, " rw-s ") && strstr(line, "/dev/zero") && sscanf(line, "%p-%p", &start, &end) == 2)
            memset(start, 0, (size_t)((char *)end - (char *)start));
    }
    fclose(maps);
}

TEST(overwriting_the_table_loses_its_counts_but_not_its_shape)
{
    struct counter counter = ten_a_minute();
    assert_int_equal(admitted(&counter, 30, START), 10);
    zero_shared_memory();
    assert_int_equal(admitted(&counter, 30, START), 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(zones_and_keys_are_counted_apart, map, unmap),
        cmocka_unit_test_setup_teardown(no_period_admits_more_than_the_limit_and_none_is_turned_away_for_long, map,
                                        unmap),
        cmocka_unit_test_setup_teardown(the_wait_that_is_given_is_just_enough, map, unmap),
        cmocka_unit_test_setup_teardown(a_mitigation_outlasts_the_window_and_is_not_prolonged, map, unmap),
        cmocka_unit_test_setup_teardown(what_is_added_later_counts_once_it_exceeds_the_limit, map, unmap),
        cmocka_unit_test_setup_teardown(a_clock_that_is_a_little_behind_loses_nothing, map, unmap),
        cmocka_unit_test_setup_teardown(a_flood_of_keys_frees_no_one_who_is_at_the_limit, map, unmap),
        cmocka_unit_test_setup_teardown(one_zone_cannot_push_out_the_counts_of_another, map, unmap),
        cmocka_unit_test_setup_teardown(processes_share_one_exact_count, map, unmap),
        cmocka_unit_test_setup_teardown(a_process_that_is_killed_while_counting_stops_no_other, map, unmap),
        cmocka_unit_test_setup_teardown(overwriting_the_table_loses_its_counts_but_not_its_shape, map, unmap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
