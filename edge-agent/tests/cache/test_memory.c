#include "../support/unit.h"
#include "cache/storage/shares.h"
#include "rig.h"

static uint8_t buffer[CACHE_MAX_HEAD];

static struct cache_found find(struct rig *rig, struct sample sample)
{
    struct cache_key key = rig_key(rig, sample);
    struct cache_found found;
    assert_int_equal(cache_find(rig->cache, &key, &found, &rig->waiter), CACHE_OK);
    return found;
}

static enum cache_claim claim(struct rig *rig, struct sample sample, const struct cache_object *replaces,
                              struct cache_fill *fill)
{
    struct cache_key key = rig_key(rig, sample);
    return cache_fill_begin(rig->cache, &key, replaces, sample.version, fill);
}

static enum cache_status read_head(struct rig *rig, struct cache *reader, struct cache_object *object)
{
    size_t length;
    return cache_read_head(reader, object, buffer, &length, &rig->waiter);
}

static enum cache_status read_at(struct rig *rig, struct cache *reader, const struct cache_object *object,
                                 uint64_t offset)
{
    size_t count;
    return cache_read(reader, object, offset, buffer, sizeof buffer, &count, &rig->waiter);
}

/* One turn is too few for the clock to be what wakes it. */
static void expect_waking(struct rig *rig)
{
    rig->is_woken = false;
    loop_turn(rig->loop);
    assert_true(rig->is_woken);
}

static int start(void **state)
{
    static struct rig rig;
    rig = (struct rig){.sizes.memory = 4ULL * MIB};
    rig_start(&rig);
    *state = &rig;
    return 0;
}

static int destroy(void **state)
{
    rig_destroy(*state);
    return 0;
}

TEST(keys_differ_by_zone_and_by_where_parts_end)
{
    struct rig *rig = *state;
    struct cache_key keys[4];
    assert_true(cache_key_make(rig->cache, BYTES("z"), (struct bytes[]){BYTES("ab"), BYTES("c")}, 2, &keys[0]));
    assert_true(cache_key_make(rig->cache, BYTES("z"), (struct bytes[]){BYTES("a"), BYTES("bc")}, 2, &keys[1]));
    assert_true(cache_key_make(rig->cache, BYTES("y"), (struct bytes[]){BYTES("ab"), BYTES("c")}, 2, &keys[2]));
    assert_true(cache_key_make(rig->cache, BYTES("za"), (struct bytes[]){BYTES("b"), BYTES("c")}, 2, &keys[3]));
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        for (size_t j = 0; j < i; j++)
            assert_memory_not_equal(keys[i].digest, keys[j].digest, CACHE_DIGEST_SIZE);
}

TEST(another_server_follows_a_fill_step_by_step)
{
    struct rig *rig = *state;
    struct cache *other = cache_join(rig->region, 1, rig->loop);
    loop_turn(rig->loop);
    struct sample sample = {.length = 10000};
    struct cache_fill fill;
    struct cache_fill rival;
    assert_int_equal(claim(rig, sample, NULL, &fill), CACHE_CLAIMED);
    assert_int_equal(claim(rig, sample, NULL, &rival), CACHE_OUTRUN);
    struct cache_object object = find(rig, sample).filling;

    assert_int_equal(read_head(rig, other, &object), CACHE_WAIT);
    assert_true(cache_fill_head(rig->cache, &fill, bytes_of(&sample, sizeof sample), sample.length));
    expect_waking(rig);
    assert_int_equal(read_head(rig, other, &object), CACHE_OK);
    assert_int_equal(object.length, sample.length);
    for (uint64_t length = 2500; length <= sample.length; length += 2500) {
        assert_int_equal(read_at(rig, other, &object, fill.written), CACHE_WAIT);
        assert_true(rig_write(rig, sample, &fill, length));
        expect_waking(rig);
        assert_int_equal(read_at(rig, other, &object, length - 2500), CACHE_OK);
        assert_memory_equal(buffer, sample_bytes(sample, length - 2500, 2500).data, 2500);
    }
    assert_int_equal(read_at(rig, other, &object, sample.length), CACHE_WAIT);
    assert_false(rig_write(rig, sample, &fill, sample.length + 1));
    cache_fill_finish(rig->cache, &fill);
    expect_waking(rig);
    assert_int_equal(read_at(rig, other, &object, sample.length), CACHE_END);
    assert_true(rig_has(rig, sample));
    cache_leave(other);
}

TEST(fill_that_ends_badly_keeps_its_readers_and_replaces_nothing)
{
    struct rig *rig = *state;
    struct sample old = {.version = 1, .length = 5000};
    struct sample new = {.version = 2, .length = 9000};
    assert_true(rig_store(rig, old));
    enum {
        ABANDONED,
        SHORT,
        REMOVED,
        KILLED
    };
    for (int way = ABANDONED; way <= KILLED; way++) {
        struct cache_fill fill;
        assert_int_equal(claim(rig, new, NULL, &fill), CACHE_CLAIMED);
        assert_true(cache_fill_head(rig->cache, &fill, bytes_of(&new, sizeof new), new.length));
        assert_true(rig_write(rig, new, &fill, 6000));
        if (way == ABANDONED)
            cache_fill_abandon(rig->cache, &fill);
        if (way == REMOVED) {
            cache_remove_object(rig->cache, &fill.object);
            assert_true(rig_write(rig, new, &fill, new.length));
        }
        if (way == SHORT || way == REMOVED)
            cache_fill_finish(rig->cache, &fill);
        if (way == KILLED) {
            cache_leave(rig->cache);
            rig->cache = cache_join(rig->region, 0, rig->loop);
        }
        uint64_t offset = 0;
        assert_int_equal(rig_read(rig, &fill.object, new, &offset), way == REMOVED ? CACHE_END : CACHE_GONE);
        assert_int_equal(offset, fill.written);
        assert_true(rig_has(rig, old));
    }
}

TEST(replaced_object_stays_readable_and_does_not_come_back)
{
    struct rig *rig = *state;
    struct sample first = {.version = 1, .length = 5000};
    assert_true(rig_store(rig, first));
    struct cache_object object = find(rig, first).stored;
    /* So often that it loses its slot. */
    struct sample later = first;
    while (++later.version < 40)
        assert_true(rig_store(rig, later) && rig_has(rig, later));
    uint64_t offset = 0;
    assert_int_equal(rig_read(rig, &object, first, &offset), CACHE_END);
    assert_int_equal(offset, first.length);

    struct cache_fill fill;
    assert_int_equal(claim(rig, later, &object, &fill), CACHE_OUTRUN);
    struct cache_key key = rig_key(rig, later);
    cache_remove(rig->cache, &key);
    assert_int_equal(rig_look_up(rig, &later), FOUND_NOTHING);
}

TEST(refresh_changes_head_and_stamp_unless_overtaken)
{
    struct rig *rig = *state;
    struct sample sample = {.version = 1, .length = 5000};
    assert_true(rig_store(rig, sample));
    struct cache_object before = find(rig, sample).stored;
    cache_restamp(rig->cache, &before, 3);
    assert_int_equal(find(rig, sample).stored.stamp, 3);

    static uint8_t head[CACHE_MAX_HEAD];
    head[CACHE_MAX_HEAD - 1] = 7;
    memcpy(head, &sample, sizeof sample);
    struct cache_fill fill;
    assert_int_equal(claim(rig, (struct sample){.version = 5}, &before, &fill), CACHE_CLAIMED);
    assert_true(cache_fill_refresh(rig->cache, &fill, &before, bytes_of(head, sizeof head)));
    assert_int_equal(read_head(rig, rig->cache, &fill.object), CACHE_GONE);
    cache_restamp(rig->cache, &before, 9);
    struct cache_object after = find(rig, sample).stored;
    assert_int_equal(read_head(rig, rig->cache, &after), CACHE_OK);
    assert_memory_equal(buffer, head, sizeof head);
    assert_int_equal(after.stamp, 5);
    assert_true(rig_has(rig, sample));

    assert_int_equal(claim(rig, sample, &before, &fill), CACHE_OUTRUN);
    assert_int_equal(claim(rig, sample, &after, &fill), CACHE_CLAIMED);
    cache_remove_object(rig->cache, &fill.object);
    assert_false(cache_fill_refresh(rig->cache, &fill, &after, BYTES("too late")));
    assert_int_equal(find(rig, sample).stored.head, after.head);
}

TEST(body_is_refused_where_it_outgrows_the_cache)
{
    struct rig *rig = *state;
    struct sample sample = {.length = MIB + 1};
    assert_int_equal(cache_largest_body(rig->cache), MIB);
    struct cache_fill fill;
    assert_int_equal(claim(rig, sample, NULL, &fill), CACHE_CLAIMED);
    assert_false(cache_fill_head(rig->cache, &fill, BYTES("head"), sample.length));
    assert_true(cache_fill_head(rig->cache, &fill, BYTES("head"), CACHE_UNKNOWN_LENGTH));
    assert_false(rig_write(rig, sample, &fill, sample.length));
    cache_fill_abandon(rig->cache, &fill);
    uint64_t offset = 0;
    assert_int_equal(rig_read(rig, &fill.object, sample, &offset), CACHE_GONE);
    assert_int_equal(offset, MIB);
}

TEST(flood_evicts_neither_a_quiet_zone_nor_what_is_in_use)
{
    struct rig *rig = *state;
    for (uint32_t name = 0; name < 20; name++)
        assert_true(rig_store(rig, (struct sample){.zone = 1, .name = name, .length = 10000}));
    struct sample popular = {.zone = 2, .length = 50000};
    struct sample unpopular = {.zone = 2, .name = 1, .length = 50000};
    assert_true(rig_store(rig, popular) && rig_store(rig, unpopular));
    struct cache_object stalled = find(rig, unpopular).stored;

    for (uint32_t name = 2; name < 3000; name++) {
        /* The clock must move for age to count. */
        for (uint64_t then = loop_now(rig->loop); name % 20 == 0 && loop_now(rig->loop) == then; rig_wait(rig))
            timer_start(rig->loop, &rig->wake, 0);
        assert_true(rig_store(rig, (struct sample){.zone = 2, .name = name, .length = name % 3 * 5000}));
        if (name % 20 == 0)
            assert_true(rig_has(rig, popular));
    }
    for (uint32_t name = 0; name < 20; name++)
        assert_true(rig_has(rig, (struct sample){.zone = 1, .name = name}));
    assert_int_equal(rig_look_up(rig, &unpopular), FOUND_NOTHING);
    assert_int_equal(read_at(rig, rig->cache, &stalled, 0), CACHE_GONE);
}

TEST(promise_shrinks_with_more_zones_and_lapses_unused)
{
    static struct zone_shares shares;
    for (int i = 0; i < 25; i++)
        share_take(&shares, 1);
    share_take(&shares, 2);
    assert_true(share_is_promised(&shares, 1, 100, 1, PROMISE_MS));
    assert_false(share_is_promised(&shares, 1, 100, 0, PROMISE_MS));
    share_take(&shares, 3);
    assert_false(share_is_promised(&shares, 1, 100, 1, 1));
    share_return(&shares, 3);
    assert_true(share_is_promised(&shares, 1, 100, 1, 1));
}

#define IN_MEMORY(test) cmocka_unit_test_setup_teardown(test, start, destroy)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_MEMORY(keys_differ_by_zone_and_by_where_parts_end),
        IN_MEMORY(another_server_follows_a_fill_step_by_step),
        IN_MEMORY(fill_that_ends_badly_keeps_its_readers_and_replaces_nothing),
        IN_MEMORY(replaced_object_stays_readable_and_does_not_come_back),
        IN_MEMORY(refresh_changes_head_and_stamp_unless_overtaken),
        IN_MEMORY(body_is_refused_where_it_outgrows_the_cache),
        IN_MEMORY(flood_evicts_neither_a_quiet_zone_nor_what_is_in_use),
        cmocka_unit_test(promise_shrinks_with_more_zones_and_lapses_unused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
