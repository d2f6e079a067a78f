/* The set of spent tokens: full, contended, expiring and restarted. */
#include "../support/unit.h"
#include "challenge/spent.h"
#include "keys/protocol.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define ZONE ((const uint8_t *)"the first zone's")
#define OTHER_ZONE ((const uint8_t *)"the other zone's")
#define TODAY UINT64_C(20000)
#define NOW (TODAY * DAY_SECONDS + 1000)
#define EXPIRY ((TODAY + 2) * DAY_SECONDS)

static char path[64];
static int folder;
static struct spent_set *set;

static int set_up(void **state)
{
    (void)state;
    memcpy(path, "/tmp/selvedge-spent-XXXXXX", sizeof "/tmp/selvedge-spent-XXXXXX");
    folder = mkdtemp(path) ? open(path, O_RDONLY | O_DIRECTORY) : -1;
    set = mmap(NULL, sizeof *set, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return folder < 0 || set == MAP_FAILED || !spent_load(set, folder, NOW);
}

static int tear_down(void **state)
{
    (void)state;
    munmap(set, sizeof *set);
    return unlinkat(folder, "spent-tokens", 0) || close(folder) || rmdir(path);
}

static size_t claim_all(const uint8_t *zone, uint64_t count, uint64_t now)
{
    size_t claimed = 0;
    for (uint64_t number = 0; number < count; number++) {
        struct bytes text = bytes_of(&number, sizeof number);
        uint64_t name[] = {bytes_hash(text, 1), bytes_hash(text, 2)};
        claimed += spent_claim(set, zone, (const uint8_t *)name, now, EXPIRY + (now >= EXPIRY ? DAY_SECONDS : 0));
    }
    return claimed;
}

static void restart(uint64_t now)
{
    memset(set, 0, sizeof *set);
    assert_true(spent_load(set, folder, now));
}

TEST(a_name_is_spent_until_it_expires)
{
    assert_int_equal(claim_all(ZONE, 100, NOW), 100);
    assert_int_equal(claim_all(ZONE, 100, EXPIRY - 1), 0);
    assert_int_equal(claim_all(ZONE, 100, EXPIRY), 100);
}

TEST(a_zone_that_is_full_forgets_nothing_and_leaves_room_for_another)
{
    assert_in_range(claim_all(ZONE, 200000, NOW), 120000, SPENT_BUCKETS / 8 * SPENT_WAYS);
    assert_int_equal(claim_all(ZONE, 200000, NOW), 0);
    assert_in_range(claim_all(OTHER_ZONE, 10000, NOW), 9500, 10000);
}

TEST(processes_that_race_claim_each_name_once)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    size_t total = 0;
    for (int i = 0; i < 4; i++) {
        if (fork() == 0) {
            size_t claimed = claim_all(ZONE, 30000, NOW);
            _exit(write(ends[1], &claimed, sizeof claimed) < 0);
        }
    }
    for (size_t claimed; wait(NULL) > 0; total += claimed)
        assert_int_equal(read(ends[0], &claimed, sizeof claimed), sizeof claimed);
    assert_int_equal(total, 30000);
}

TEST(it_is_kept_across_an_orderly_restart)
{
    claim_all(ZONE, 1000, NOW);
    spent_save(set, folder, NOW);
    restart(NOW);
    assert_int_equal(set->whole_from, 0);
    assert_int_equal(claim_all(ZONE, 1001, NOW), 1);
}

TEST(after_a_crash_it_vouches_only_for_later_days)
{
    spent_save(set, folder, NOW);
    restart(NOW);
    restart(NOW);
    assert_int_equal(set->whole_from, TODAY + 1);
    spent_save(set, folder, NOW);
    restart(NOW + DAY_SECONDS);
    assert_int_equal(set->whole_from, TODAY + 1);
}

TEST(a_file_that_is_cut_short_counts_as_a_crash)
{
    claim_all(ZONE, 10, NOW);
    spent_save(set, folder, NOW);
    int file = openat(folder, "spent-tokens", O_WRONLY);
    assert_int_equal(ftruncate(file, lseek(file, -8, SEEK_END)), 0);
    close(file);
    restart(NOW);
    assert_int_equal(set->whole_from, TODAY + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_name_is_spent_until_it_expires, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_zone_that_is_full_forgets_nothing_and_leaves_room_for_another, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(processes_that_race_claim_each_name_once, set_up, tear_down),
        cmocka_unit_test_setup_teardown(it_is_kept_across_an_orderly_restart, set_up, tear_down),
        cmocka_unit_test_setup_teardown(after_a_crash_it_vouches_only_for_later_days, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_file_that_is_cut_short_counts_as_a_crash, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
