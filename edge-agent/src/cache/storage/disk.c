#include "cache/storage/disk.h"

#include "base/log.h"
#include "cache/storage/news.h"
#include "cache/storage/recovery.h"
#include "cache/storage/transfers.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    /* Reads and writes take turns, so that neither starves the other, nor the signs of life. */
    LOADS_PER_TURN = 16,
    SAVES_PER_TURN = 8,
    /* The kernel would take gigabytes at once, and a sync would then keep readers waiting for as long as they take. */
    BLOCKS_PER_BATCH = (8 << 20) / CACHE_BLOCK_SIZE,
    AWAIT_PAUSE_US = 20000,
    SYNC_INTERVAL_MS = 5000,
    RETRY_INTERVAL_MS = 10000,
    WARNING_INTERVAL_MS = 60 * 1000,
};

struct cache_disk {
    struct cache cache;
    struct catalog catalog;
    struct timer turn;
    struct timer tick;
    int fd;
    uint32_t used_segments;
    uint64_t synced;
    uint32_t next_slot;
    uint32_t next_server;
    uint64_t batch_start; /* In blocks written. */
    uint64_t next_sync_at;
    uint64_t retry_at; /* 0 unless writing has failed. */
    uint64_t next_warning_at;
};

static void warn(struct cache_disk *disk, const char *action, const char *consequence)
{
    uint64_t now = loop_now(disk->cache.loop);
    if (now < disk->next_warning_at)
        return;
    disk->next_warning_at = now + WARNING_INTERVAL_MS;
    log_warning("cannot %s the cache's file: %s. %s", action,
                errno == EBADMSG ? "a checksum is wrong" : strerror(errno), consequence);
}

static void pause_writing(struct cache_disk *disk)
{
    warn(disk, "write to", "New objects are kept in memory only");
    disk->retry_at = loop_now(disk->cache.loop) + RETRY_INTERVAL_MS;
    disk->cache.region.commons->disk_takes_writes = false;
    news_announce_to_all(&disk->cache);
}

static bool grant_a_wish(struct cache_disk *disk, struct mailbox *mailbox)
{
    uint32_t taken = mailbox->wishes_taken;
    if (taken == mailbox->wishes_made)
        return false;
    const struct wish *wish = &mailbox->wishes[taken % MAX_WISHES];
    uint32_t slot = wish->slot;
    uint64_t tag = wish->tag;
    mailbox->wishes_taken = taken + 1;
    if (!transfer_load(&disk->catalog, slot, tag))
        warn(disk, "read", "The object is fetched again");
    return true;
}

/* Tells whether there may be more. */
static bool grant_wishes(struct cache_disk *disk)
{
    const struct cache_region *region = &disk->cache.region;
    for (uint32_t granted = 0, idle = 0; idle < region->servers;) {
        disk->next_server = (disk->next_server + 1) % region->servers;
        idle = grant_a_wish(disk, &region->mailboxes[disk->next_server]) ? 0 : idle + 1;
        if (!idle && ++granted == LOADS_PER_TURN)
            return true;
    }
    return false;
}

/* Goes round, so that a large object does not hold up the others. */
static bool take_changed_slot(struct cache_disk *disk, uint32_t *slot)
{
    const struct cache_region *region = &disk->cache.region;
    uint32_t words = (uint32_t)units_for(region->slot_count, 64);
    uint32_t word = disk->next_slot / 64;
    uint64_t mask = UINT64_MAX << disk->next_slot % 64;
    for (uint32_t step = 0; step <= words; step++, mask = UINT64_MAX, word = word + 1 < words ? word + 1 : 0) {
        uint64_t bits = region->changed_slots[word] & mask;
        if (!bits)
            continue;
        *slot = 64 * word + (uint32_t)__builtin_ctzll(bits);
        region->changed_slots[word] &= ~(UINT64_C(1) << *slot % 64);
        disk->next_slot = (*slot + 1) % region->slot_count;
        if (*slot < region->slot_count)
            return true;
    }
    return false;
}

/* Tells whether there may be more. */
static bool save_changes(struct cache_disk *disk)
{
    struct cache_commons *commons = disk->cache.region.commons;
    if (!atomic_exchange(&commons->has_changed_slots, false))
        return false;
    for (int saves = 0; saves < SAVES_PER_TURN;) {
        uint32_t slot;
        if (!take_changed_slot(disk, &slot))
            return false;
        enum save_outcome outcome = transfer_save(&disk->catalog, slot, !disk->retry_at);
        if (outcome == SAVE_UNFINISHED && ++saves < SAVES_PER_TURN)
            outcome = transfer_save(&disk->catalog, slot, true); /* Most objects need just this one step more. */
        saves++;
        if (outcome == SAVE_UNFINISHED)
            disk->cache.region.changed_slots[slot / 64] |= UINT64_C(1) << slot % 64;
        if (outcome == SAVE_FAILED)
            pause_writing(disk);
    }
    commons->has_changed_slots = true;
    return true;
}

static void end_batch(struct cache_disk *disk)
{
    disk->batch_start = disk->catalog.blocks_written;
    if (!file_start_syncing(disk->fd))
        pause_writing(disk);
}

static void on_turn(struct timer *timer)
{
    struct cache_disk *disk = CONTAINER_OF(timer, struct cache_disk, turn);
    disk->cache.region.commons->disk_seen_at = loop_now(disk->cache.loop);
    bool has_wishes = grant_wishes(disk);
    if (save_changes(disk) || has_wishes)
        timer_start(disk->cache.loop, &disk->turn, 0);
    if (disk->catalog.blocks_written - disk->batch_start >= BLOCKS_PER_BATCH)
        end_batch(disk);
}

static void on_bell(struct watch *watch, uint32_t events)
{
    (void)events;
    struct cache_disk *disk = CONTAINER_OF(watch, struct cache_disk, cache.bell);
    news_reset_bell(&disk->cache);
    timer_start(disk->cache.loop, &disk->turn, 0);
}

static bool is_behind(const struct cache_disk *disk, uint32_t slot)
{
    struct object_view view;
    if (!disk->cache.region.sets[slot / CACHE_WAYS].marks[slot % CACHE_WAYS] || !index_view(&disk->cache, slot, &view))
        return false;
    return view_is_findable(&view) ? !view.is_head_saved : catalog_at_slot(&disk->catalog, slot) != NULL;
}

/* Whatever was passed over meanwhile tries the disk. */
static void resume_writing(struct cache_disk *disk)
{
    const struct cache_region *region = &disk->cache.region;
    disk->retry_at = 0;
    disk->catalog.has_unsynced_writes = true;
    disk->next_sync_at = 0;
    region->commons->disk_takes_writes = true;
    for (uint32_t slot = 0; slot < region->slot_count; slot++)
        if (is_behind(disk, slot))
            news_tell_disk(&disk->cache, slot);
}

static void sync_file(struct cache_disk *disk, uint64_t now)
{
    disk->next_sync_at = now + SYNC_INTERVAL_MS;
    disk->catalog.has_unsynced_writes = false;
    if (!file_sync(disk->fd, disk->catalog.last_sequence))
        pause_writing(disk);
}

static void on_tick(struct timer *timer)
{
    struct cache_disk *disk = CONTAINER_OF(timer, struct cache_disk, tick);
    uint64_t now = loop_now(disk->cache.loop);
    disk->cache.region.commons->disk_seen_at = now;
    if (disk->retry_at && now >= disk->retry_at)
        resume_writing(disk);
    if (disk->catalog.has_unsynced_writes && now >= disk->next_sync_at)
        sync_file(disk, now);
    /* A server may have been killed between telling and ringing. */
    disk->cache.region.commons->has_changed_slots = true;
    on_bell(&disk->cache.bell, 0);
    timer_start(disk->cache.loop, &disk->tick, RECHECK_MS);
}

static bool set_up(struct cache_disk *disk, const struct cache_region *region, struct loop *loop, const char *directory)
{
    disk->cache.bell.on_ready = on_bell;
    disk->turn.on_expiry = on_turn;
    disk->tick.on_expiry = on_tick;
    disk->fd = -1;
    return region_enter(&disk->cache, region, region->servers, loop) && (disk->fd = file_open(directory)) >= 0 &&
           file_prepare(disk->fd, file_segments_in(region->sizes.disk), &disk->synced, &disk->used_segments) &&
           catalog_open(&disk->catalog, &disk->cache, disk->fd);
}

static void do_without(const struct cache_region *region)
{
    region->commons->disk_takes_writes = false;
    region->commons->disk_seen_at = 0;
}

void cache_disk_await(const struct cache_region *region, const char *directory)
{
    int fd;
    while ((fd = file_open(directory)) < 0 && errno == EWOULDBLOCK) {
        do_without(region);
        usleep(AWAIT_PAUSE_US);
    }
    if (fd >= 0)
        close(fd);
}

struct cache_disk *cache_disk_open(const struct cache_region *region, struct loop *loop, const char *directory)
{
    struct cache_disk *disk = calloc(1, sizeof *disk);
    if (disk && set_up(disk, region, loop, directory))
        return disk;
    log_error("cannot use %s/" CACHE_FILE_NAME ": %s. The cache has only its memory", directory,
              errno == EWOULDBLOCK ? "another edge is using it" : strerror(errno));
    do_without(region);
    if (disk) {
        news_announce_to_all(&disk->cache);
        cache_disk_close(disk);
    }
    return NULL;
}

bool cache_disk_start(struct cache_disk *disk)
{
    if (!recovery_run(&disk->catalog, disk->used_segments, disk->synced)) {
        log_error("no memory for the index of the cache's file");
        return false;
    }
    struct cache_commons *commons = disk->cache.region.commons;
    /* The loop's clock stood still meanwhile. */
    commons->disk_seen_at = monotonic_milliseconds();
    commons->disk_takes_writes = true;
    commons->has_loaded = true;
    news_announce_to_all(&disk->cache);
    disk->next_sync_at = commons->disk_seen_at + SYNC_INTERVAL_MS;
    timer_start(disk->cache.loop, &disk->tick, 0);
    return true;
}

void cache_disk_flush(struct cache_disk *disk)
{
    disk->cache.region.commons->has_changed_slots = true;
    while (save_changes(disk))
        continue;
}

void cache_disk_close(struct cache_disk *disk)
{
    loop_remove(disk->cache.loop, &disk->cache.bell);
    timer_stop(&disk->turn);
    timer_stop(&disk->tick);
    catalog_close(&disk->catalog);
    if (disk->fd >= 0)
        close(disk->fd);
    free(disk);
}
