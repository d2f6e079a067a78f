#include "../support/unit.h"
#include "cache/storage/file.h"
#include "rig.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static int start(void **state)
{
    static struct rig rig;
    rig = (struct rig){.sizes = {.memory = 4ULL * MIB, .disk = 33ULL * MIB}};
    rig_start(&rig);
    *state = &rig;
    return 0;
}

static int destroy(void **state)
{
    rig_destroy(*state);
    return 0;
}

static void save(struct rig *rig, struct sample sample)
{
    assert_true(rig_store(rig, sample));
    cache_disk_flush(rig->disk);
}

static void remove_key(struct rig *rig, struct sample sample)
{
    struct cache_key key = rig_key(rig, sample);
    cache_remove(rig->cache, &key);
}

static struct cache_object find(struct rig *rig, struct sample sample)
{
    struct cache_key key = rig_key(rig, sample);
    struct cache_found found;
    assert_int_equal(cache_find(rig->cache, &key, &found, &rig->waiter), CACHE_OK);
    return found.stored;
}

static void restart(struct rig *rig)
{
    rig_stop(rig);
    rig_start(rig);
}

static size_t file_size(const struct rig *rig)
{
    struct stat status;
    assert_int_equal(stat(rig->path, &status), 0);
    return (size_t)status.st_size;
}

static void transfer(const struct rig *rig, int mode, uint8_t *bytes, size_t length)
{
    int fd = open(rig->path, mode | O_CLOEXEC);
    assert_true((mode == O_RDONLY ? read(fd, bytes, length) : write(fd, bytes, length)) >= 0);
    close(fd);
}

TEST(objects_of_every_size_outlast_a_restart_as_they_last_were)
{
    struct rig *rig = *state;
    const uint32_t lengths[] = {0, 1, 4096, 16383, 16384, 16385, CACHE_STRIDE, CACHE_STRIDE + 1, 6 * MIB + 5};
    for (uint32_t i = 0; i < COUNT_OF(lengths); i++)
        save(rig, (struct sample){.name = i, .version = 1, .length = lengths[i]});
    struct sample replaced = {.name = 2, .version = 2, .length = 100};
    struct sample removed = {.name = 3};
    struct sample refreshed = {.name = 4, .version = 1, .length = lengths[4]};
    struct sample unfinished = {.name = 100, .length = MIB};
    save(rig, replaced);
    remove_key(rig, removed);
    struct cache_fill fill;
    struct cache_key key = rig_key(rig, refreshed);
    struct cache_object object = find(rig, refreshed);
    static uint8_t head[CACHE_MAX_HEAD];
    memcpy(head, &refreshed, sizeof refreshed);
    assert_int_equal(cache_fill_begin(rig->cache, &key, &object, 77, &fill), CACHE_CLAIMED);
    assert_true(cache_fill_refresh(rig->cache, &fill, &object, bytes_of(head, 40000)));
    assert_true(rig_begin(rig, unfinished, &fill) && rig_write(rig, unfinished, &fill, unfinished.length));
    cache_disk_flush(rig->disk);

    for (int round = 0; round < 2; round++) {
        restart(rig);
        for (uint32_t i = 0; i < COUNT_OF(lengths); i++)
            assert_int_equal(rig_has(rig, (struct sample){.name = i, .version = 1}),
                             i != replaced.name && i != removed.name);
        assert_true(rig_has(rig, replaced));
        assert_int_equal(rig_look_up(rig, &unfinished), FOUND_NOTHING);
        assert_int_equal(find(rig, refreshed).stamp, 77);
        assert_int_equal(word_value(find(rig, refreshed).head), 40000);
        rig->sizes.disk += 16ULL * MIB;
    }
}

TEST(what_changes_before_the_file_is_read_is_not_undone_by_it)
{
    struct rig *rig = *state;
    struct sample samples[] = {{.name = 0, .length = 10}, {.name = 1, .length = 10}, {.name = 2, .length = 10}};
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        save(rig, samples[i]);
    rig_stop(rig);
    rig_start_without_disk(rig);
    struct cache_key key = rig_key(rig, samples[0]);
    assert_int_equal(cache_find(rig->cache, &key, &(struct cache_found){0}, &rig->waiter), CACHE_WAIT);
    remove_key(rig, samples[1]);
    samples[2].version++;
    assert_true(rig_store(rig, samples[2]));
    rig_start_disk(rig);
    rig_wait(rig);
    assert_true(rig_has(rig, samples[0]) && !rig_has(rig, samples[1]) && rig_has(rig, samples[2]));
}

TEST(disk_process_takes_up_where_a_killed_one_left_off)
{
    struct rig *rig = *state;
    struct sample large = {.name = 0, .length = 6 * MIB};
    struct sample removed = {.name = 1, .length = 10};
    struct sample meanwhile = {.name = 2, .length = 10};
    struct sample halfway = {.name = 3, .length = 600 * KIB};
    struct cache_fill fill;
    save(rig, large);
    save(rig, removed);
    assert_true(rig_begin(rig, halfway, &fill) && rig_write(rig, halfway, &fill, 300ULL * KIB));
    cache_disk_flush(rig->disk);
    rig_kill_disk(rig);
    remove_key(rig, removed);
    assert_true(rig_store(rig, meanwhile));
    rig_start_disk(rig);
    assert_true(rig_write(rig, halfway, &fill, halfway.length));
    cache_fill_finish(rig->cache, &fill);
    cache_disk_flush(rig->disk);
    for (int round = 0; round < 2; round++, restart(rig))
        assert_true(rig_has(rig, large) && !rig_has(rig, removed) && rig_has(rig, meanwhile) && rig_has(rig, halfway));
}

TEST(flood_stays_within_the_size_and_spares_a_quiet_zone)
{
    struct rig *rig = *state;
    rig->sizes.disk = 17ULL * MIB;
    restart(rig);
    for (uint32_t name = 0; name < 20; name++)
        save(rig, (struct sample){.zone = 1, .name = name, .length = 40000});
    /* Blocks run out, and then records. */
    for (uint32_t name = 0; name < 800; name++)
        save(rig, (struct sample){.zone = 2, .name = name, .length = name < 40 ? 500 * KIB : 0});
    assert_in_range(file_size(rig), 15 * MIB, rig->sizes.disk);
    restart(rig);
    for (uint32_t name = 0; name < 20; name++)
        assert_true(rig_has(rig, (struct sample){.zone = 1, .name = name}));
    assert_true(rig_has(rig, (struct sample){.zone = 2, .name = 799}));
}

TEST(smaller_size_cuts_the_file_and_keeps_what_lies_before_the_cut)
{
    struct rig *rig = *state;
    for (uint32_t name = 0; name < 3; name++)
        save(rig, (struct sample){.name = name, .length = 5 * MIB});
    rig->sizes.disk = 16ULL * MIB;
    restart(rig);
    assert_in_range(file_size(rig), 1, 13 * MIB);
    assert_true(rig_has(rig, (struct sample){.name = 1}));
    assert_int_equal(rig_look_up(rig, &(struct sample){.name = 2}), FOUND_NOTHING);
}

/* Of what was written since the last sync, any sectors may have arrived. */
TEST(power_cut_leaves_each_object_whole_or_absent)
{
    struct rig *rig = *state;
    enum {
        OBJECTS = 24,
        SECTOR = 512
    };
    static uint8_t before[2 * MIB];
    static uint8_t after[2 * MIB];
    static uint8_t mixed[2 * MIB];
    for (uint32_t name = 0; name < OBJECTS; name++)
        save(rig, (struct sample){.name = name, .version = 1, .length = name * 1000});
    transfer(rig, O_RDONLY, before, sizeof before);
    for (uint32_t name = 0; name < OBJECTS / 2; name++)
        save(rig, (struct sample){.name = name, .version = 2, .length = name * 2000});
    transfer(rig, O_RDONLY, after, sizeof after);

    unsigned found_versions = 0;
    for (uint64_t round = 1; round <= 12; round++) {
        rig_stop(rig);
        for (size_t at = 0; at < sizeof mixed; at += SECTOR) {
            bool is_lost = !at || bytes_hash(bytes_of(&at, sizeof at), round) % (round * round + 1) == 0;
            memcpy(mixed + at, (is_lost ? before : after) + at, SECTOR);
        }
        transfer(rig, O_WRONLY, mixed, sizeof mixed);
        rig_start(rig);
        for (uint32_t name = 0; name < OBJECTS; name++) {
            struct sample sample = {.name = name};
            enum finding finding = rig_look_up(rig, &sample);
            assert_true(finding == FOUND_WHOLE || (finding == FOUND_NOTHING && name < OBJECTS / 2));
            found_versions |= name < OBJECTS / 2 ? 1U << sample.version : 0;
        }
    }
    assert_int_equal(found_versions, 7);
}

TEST(rot_is_never_served_and_costs_only_its_object)
{
    struct rig *rig = *state;
    static uint8_t file[2 * MIB];
    struct sample samples[] = {{.name = 0, .length = 20000}, {.name = 1, .length = MIB}, {.name = 2, .length = 20000}};
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        save(rig, samples[i]);
    restart(rig);
    transfer(rig, O_RDONLY, file, sizeof file);
    size_t first_block = FILE_HEADER_SIZE + SEGMENT_TABLES_SIZE;
    file[first_block + 19999] ^= 1;
    file[first_block + 600UL * KIB] ^= 1;
    transfer(rig, O_WRONLY, file, sizeof file);
    assert_int_equal(rig_look_up(rig, &samples[0]), FOUND_NOTHING);
    assert_int_equal(rig_look_up(rig, &samples[1]), FOUND_PART);
    assert_int_equal(rig_look_up(rig, &samples[1]), FOUND_NOTHING);
    assert_true(rig_has(rig, samples[2]));
}

TEST(full_disk_ends_a_large_fill_and_leaves_memory_working)
{
    struct rig *rig = *state;
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){3ULL * MIB, usual.rlim_max});
    struct sample large = {.length = 8 * MIB};
    struct cache_fill fill;
    bool is_written = rig_begin(rig, large, &fill) && rig_write(rig, large, &fill, large.length);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(is_written);
    cache_fill_abandon(rig->cache, &fill);

    uint64_t offset = 0;
    assert_int_equal(rig_read(rig, &fill.object, large, &offset), CACHE_GONE);
    assert_int_equal(offset, fill.written);
    assert_in_range(offset, 3 * MIB, 4 * MIB);
    assert_int_equal(cache_largest_body(rig->cache), MIB);
    struct sample small = {.name = 1, .length = 500 * KIB};
    assert_true(rig_store(rig, small) && rig_has(rig, small));
}

TEST(disk_that_hangs_is_not_waited_for)
{
    struct rig *rig = *state;
    struct sample large = {.name = 0, .length = 6 * MIB};
    struct sample small = {.name = 1, .length = 10000};
    save(rig, large);
    save(rig, small);
    struct cache_object reading = find(rig, large);
    size_t count;
    uint8_t byte;
    while (cache_read(rig->cache, &reading, 0, &byte, 1, &count, &rig->waiter) == CACHE_WAIT)
        rig_wait(rig);
    rig_kill_disk(rig);
    rig->region->commons->disk_seen_at = loop_now(rig->loop) - DISK_PATIENCE_MS;
    assert_int_equal(rig_look_up(rig, &large), FOUND_NOTHING);
    assert_int_equal(rig_read(rig, &reading, large, &(uint64_t){0}), CACHE_GONE);
    assert_true(rig_has(rig, small));
    assert_false(rig_store(rig, large));
}

#define ON_DISK(test) cmocka_unit_test_setup_teardown(test, start, destroy)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DISK(objects_of_every_size_outlast_a_restart_as_they_last_were),
        ON_DISK(what_changes_before_the_file_is_read_is_not_undone_by_it),
        ON_DISK(disk_process_takes_up_where_a_killed_one_left_off),
        ON_DISK(flood_stays_within_the_size_and_spares_a_quiet_zone),
        ON_DISK(smaller_size_cuts_the_file_and_keeps_what_lies_before_the_cut),
        ON_DISK(power_cut_leaves_each_object_whole_or_absent),
        ON_DISK(rot_is_never_served_and_costs_only_its_object),
        ON_DISK(full_disk_ends_a_large_fill_and_leaves_memory_working),
        ON_DISK(disk_that_hangs_is_not_waited_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
