#include "rig.h"

#include "cache/storage/file.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PIECE = 64 * KIB,
    PERIOD = 65521, /* A prime, so that no two pages of a body are alike. */
};

static void on_wake(struct timer *timer)
{
    CONTAINER_OF(timer, struct rig, wake)->is_woken = true;
}

void rig_take_own_loop(struct rig *rig)
{
    rig->loop = loop_create();
    assert(rig->loop);
    rig->wake = (struct timer){.on_expiry = on_wake};
    rig->waiter = (struct cache_waiter){.wake = &rig->wake};
}

void rig_start_without_disk(struct rig *rig)
{
    if (!rig->path[0]) {
        snprintf(rig->directory, sizeof rig->directory, "/tmp/selvedge-XXXXXX");
        const char *made = mkdtemp(rig->directory);
        assert(made);
        snprintf(rig->path, sizeof rig->path, "%s/" CACHE_FILE_NAME, rig->directory);
    }
    if (!rig->sizes.object)
        rig->sizes.object = (uint64_t)CACHE_MOST_OBJECT_MIB * MIB;
    rig_take_own_loop(rig);
    rig->region = cache_region_create(rig->sizes, RIG_SERVERS);
    assert(rig->region);
    rig->cache = cache_join(rig->region, 0, rig->loop);
    assert(rig->cache);
}

void rig_start_disk(struct rig *rig)
{
    rig->disk = cache_disk_open(rig->region, rig->loop, rig->directory);
    bool has_started = rig->disk && cache_disk_start(rig->disk);
    assert(has_started);
}

void rig_start(struct rig *rig)
{
    rig_start_without_disk(rig);
    if (rig->sizes.disk)
        rig_start_disk(rig);
}

void rig_kill_disk(struct rig *rig)
{
    if (rig->disk)
        cache_disk_close(rig->disk);
    rig->disk = NULL;
}

void rig_stop(struct rig *rig)
{
    rig_kill_disk(rig);
    cache_leave(rig->cache);
    cache_region_leave(rig->region);
    loop_destroy(rig->loop);
}

void rig_destroy(struct rig *rig)
{
    rig_stop(rig);
    unlink(rig->path);
    rmdir(rig->directory);
}

void rig_wait(struct rig *rig)
{
    for (rig->is_woken = false; !rig->is_woken;)
        loop_turn(rig->loop);
}

struct cache_key rig_key(struct rig *rig, struct sample sample)
{
    struct cache_key key;
    struct bytes name = bytes_of(&sample.name, sizeof sample.name);
    bool is_made = cache_key_make(rig->cache, bytes_of(&sample.zone, sizeof sample.zone), &name, 1, &key);
    assert(is_made);
    return key;
}

struct bytes sample_bytes(struct sample sample, uint64_t offset, size_t most)
{
    static uint8_t noise[PERIOD + PIECE];
    static bool is_made;
    for (uint32_t i = 0; !is_made && i < sizeof noise; i++)
        noise[i] = (uint8_t)bytes_hash(BYTES(""), i % PERIOD + 1);
    is_made = true;
    uint64_t start = bytes_hash(bytes_of(&sample, sizeof sample), 1) % PERIOD;
    return bytes_of(noise + (start + offset) % PERIOD, most < PIECE ? most : PIECE);
}

bool rig_begin(struct rig *rig, struct sample sample, struct cache_fill *fill)
{
    struct cache_key key = rig_key(rig, sample);
    return cache_fill_begin(rig->cache, &key, NULL, sample.version, fill) == CACHE_CLAIMED &&
           cache_fill_head(rig->cache, fill, bytes_of(&sample, sizeof sample), CACHE_UNKNOWN_LENGTH);
}

bool rig_write(struct rig *rig, struct sample sample, struct cache_fill *fill, uint64_t length)
{
    struct cache_waiter waiter = {.wake = &rig->wake};
    while (fill->written < length) {
        size_t most = 1000 + fill->written * 7 % PIECE;
        struct bytes data =
            sample_bytes(sample, fill->written, length - fill->written < most ? length - fill->written : most);
        enum cache_status status;
        while ((status = cache_fill_write(rig->cache, fill, &data, &waiter)) == CACHE_WAIT)
            rig_wait(rig);
        cache_stop_waiting(&waiter);
        if (status != CACHE_OK)
            return false;
    }
    return true;
}

bool rig_store(struct rig *rig, struct sample sample)
{
    struct cache_fill fill;
    bool is_written = rig_begin(rig, sample, &fill) && rig_write(rig, sample, &fill, sample.length);
    if (is_written)
        cache_fill_finish(rig->cache, &fill);
    cache_fill_abandon(rig->cache, &fill);
    return is_written;
}

enum cache_status rig_read(struct rig *rig, const struct cache_object *object, struct sample sample, uint64_t *offset)
{
    static uint8_t buffer[PIECE - 1];
    for (;;) {
        size_t count;
        enum cache_status status = cache_read(rig->cache, object, *offset, buffer, sizeof buffer, &count, &rig->waiter);
        if (status == CACHE_END || status == CACHE_GONE)
            return status;
        if (status == CACHE_WAIT)
            rig_wait(rig);
        assert(bytes_equal(bytes_of(buffer, count), sample_bytes(sample, *offset, count)));
        *offset += count;
    }
}

enum finding rig_look_up(struct rig *rig, struct sample *sample)
{
    static uint8_t head[CACHE_MAX_HEAD];
    struct cache_key key = rig_key(rig, *sample);
    struct cache_found found;
    while (cache_find(rig->cache, &key, &found, &rig->waiter) == CACHE_WAIT)
        rig_wait(rig);
    struct cache_object object = found.filling.serial ? found.filling : found.stored;
    size_t length;
    enum cache_status status;
    while ((status = cache_read_head(rig->cache, &object, head, &length, &rig->waiter)) == CACHE_WAIT)
        rig_wait(rig);
    if (status == CACHE_GONE)
        return FOUND_NOTHING;

    assert(length >= sizeof *sample && memcmp(head, sample, offsetof(struct sample, version)) == 0);
    memcpy(sample, head, sizeof *sample);
    uint64_t offset = 0;
    if (rig_read(rig, &object, *sample, &offset) == CACHE_GONE)
        return FOUND_PART;
    assert(offset == sample->length);
    return FOUND_WHOLE;
}

bool rig_has(struct rig *rig, struct sample sample)
{
    struct sample found = sample;
    return rig_look_up(rig, &found) == FOUND_WHOLE && found.version == sample.version;
}
