#include "cache/storage/news.h"
#include "cache/storage/pages.h"

/* Of memory, and of the disk. */
static uint64_t one_objects_part(uint64_t size)
{
    return size / 4;
}

static uint64_t largest_body(const struct cache *cache, bool has_disk)
{
    const struct cache_sizes *sizes = &cache->region.sizes;
    uint64_t part = one_objects_part(has_disk ? sizes->disk : sizes->memory);
    return part < sizes->object ? part : sizes->object;
}

uint64_t cache_largest_body(const struct cache *cache)
{
    return largest_body(cache, disk_is_saving(cache, DISK_STALL_MS));
}

enum cache_claim cache_fill_begin(struct cache *cache, const struct cache_key *key, const struct cache_object *replaces,
                                  uint64_t stamp, struct cache_fill *fill)
{
    struct cache_object object;
    enum cache_claim claim = index_add(cache, key, replaces, stamp, &object);
    *fill = claim == CACHE_CLAIMED ? (struct cache_fill){.object = object, .is_open = true} : (struct cache_fill){0};
    return claim;
}

static struct bytes at_most(struct bytes bytes, uint64_t length)
{
    return bytes_of(bytes.data, bytes.length < length ? bytes.length : length);
}

/* Gives the head's word, or 0. */
static uint64_t write_head(struct cache *cache, uint32_t slot, struct bytes head)
{
    if (!head.length || head.length > CACHE_MAX_HEAD)
        return 0;
    uint64_t serial = region_next_serial(cache);
    for (size_t at = 0; at < head.length; at += CACHE_PAGE_SIZE)
        if (!pages_add(cache, slot, word_of(serial, at / CACHE_PAGE_SIZE),
                       at_most(bytes_after(head, at), CACHE_PAGE_SIZE), PAGE_NOW))
            return 0;
    return word_of(serial, head.length);
}

bool cache_fill_head(struct cache *cache, struct cache_fill *fill, struct bytes head, uint64_t body_length)
{
    struct cache_object *object = &fill->object;
    if (!fill->is_open || object->head ||
        (body_length != CACHE_UNKNOWN_LENGTH && body_length > cache_largest_body(cache)))
        return false;
    struct index_entry *entry = &cache->region.entries[object->slot];
    note_use(cache, &entry->used_at);
    if (!(object->head = write_head(cache, object->slot, head)))
        return false;
    entry->stated_length = object->length = body_length;
    entry->head = object->head;
    news_announce(cache, object->slot);
    return true;
}

/* How long the body may grow now. `may_wait` says whether the disk will move that bound. */
static uint64_t bound_of(const struct cache *cache, const struct cache_fill *fill, bool *may_wait)
{
    struct object_view view;
    *may_wait = false;
    if (!fill->is_open || !fill->object.head || !index_view_object(cache, &fill->object, &view))
        return 0;
    uint64_t end = largest_body(cache, cache->region.sizes.disk);
    if (end > fill->object.length)
        end = fill->object.length;
    bool is_being_saved = !(view.flags & OBJECT_LOST) && disk_is_saving(cache, DISK_PATIENCE_MS);
    uint64_t lead = one_objects_part(cache->region.sizes.memory) / (is_being_saved ? 2 : 1);
    uint64_t bound = (uint64_t)view.saved_pages * CACHE_PAGE_SIZE + lead;
    *may_wait = is_being_saved && bound < end;
    return bound < end ? bound : end;
}

static enum cache_status write_some(struct cache *cache, struct cache_fill *fill, struct bytes *data)
{
    bool may_wait;
    uint64_t bound = bound_of(cache, fill, &may_wait);
    while (data->length) {
        if (fill->written >= bound)
            return may_wait ? CACHE_WAIT : CACHE_GONE;
        size_t start = fill->written % CACHE_PAGE_SIZE;
        struct bytes piece = at_most(at_most(*data, CACHE_PAGE_SIZE - start), bound - fill->written);
        uint64_t tag = word_of(fill->object.serial, fill->written / CACHE_PAGE_SIZE);
        enum cache_status status = CACHE_OK;
        if (start)
            status = pages_append(cache, tag, piece);
        else if (!pages_add(cache, fill->object.slot, tag, piece, PAGE_IF_CONVENIENT))
            status = CACHE_WAIT;
        if (status != CACHE_OK)
            return status;
        fill->written += piece.length;
        *data = bytes_after(*data, piece.length);
    }
    return CACHE_OK;
}

static enum cache_status write_and_publish(struct cache *cache, struct cache_fill *fill, struct bytes *data)
{
    uint32_t slot = fill->object.slot;
    uint64_t before = fill->written;
    note_use(cache, &cache->region.entries[slot].used_at);
    enum cache_status status = write_some(cache, fill, data);
    if (fill->written == before)
        return status;
    cache->region.entries[slot].progress = progress_of(fill->written, OBJECT_FILLING);
    news_announce(cache, slot);
    if (fill->written / CACHE_STRIDE != before / CACHE_STRIDE)
        news_tell_disk(cache, slot);
    return status;
}

enum cache_status cache_fill_write(struct cache *cache, struct cache_fill *fill, struct bytes *data,
                                   struct cache_waiter *waiter)
{
    cache_stop_waiting(waiter);
    enum cache_status status = write_and_publish(cache, fill, data);
    if (status != CACHE_WAIT)
        return status;
    /* Whatever is written now announces itself, and so has the waiter come back. */
    news_await(cache, fill->object.slot, waiter);
    news_tell_disk(cache, fill->object.slot);
    return write_and_publish(cache, fill, data);
}

static void end(struct cache *cache, struct cache_fill *fill, enum object_state state)
{
    fill->is_open = false;
    cache->region.entries[fill->object.slot].progress = progress_of(fill->written, state);
    news_announce(cache, fill->object.slot);
    if (fill->object.head)
        news_tell_disk(cache, fill->object.slot);
}

void cache_fill_abandon(struct cache *cache, struct cache_fill *fill)
{
    if (fill->is_open)
        end(cache, fill, OBJECT_ABANDONED);
}

void cache_fill_finish(struct cache *cache, struct cache_fill *fill)
{
    struct cache_object *object = &fill->object;
    struct object_view view;
    if (!fill->is_open || !object->head ||
        (object->length != CACHE_UNKNOWN_LENGTH && object->length != fill->written) ||
        !index_view_object(cache, object, &view)) {
        cache_fill_abandon(cache, fill);
        return;
    }
    /* The old one goes first, so that it cannot outlive the new. A fill that was removed has no say. */
    if (!(view.flags & OBJECT_HIDDEN)) {
        struct cache_key key = index_key_at(cache, object->slot);
        struct cache_found found;
        index_find(cache, &key, &found);
        index_flag(cache, found.stored.slot, found.stored.serial, OBJECT_HIDDEN);
    }
    object->length = fill->written;
    end(cache, fill, OBJECT_COMPLETE);
}

static bool refresh(struct cache *cache, const struct cache_fill *fill, const struct cache_object *stored,
                    struct bytes head)
{
    struct object_view view;
    if (!fill->is_open || !index_view_object(cache, &fill->object, &view) || view.flags ||
        !index_view_object(cache, stored, &view) || view.state != OBJECT_COMPLETE)
        return false;
    uint64_t word = write_head(cache, stored->slot, head);
    if (!word || !index_amend(cache, stored, 0, word, fill->object.stamp))
        return false;
    note_use(cache, &cache->region.entries[stored->slot].used_at);
    news_announce(cache, stored->slot);
    news_tell_disk(cache, stored->slot);
    return true;
}

bool cache_fill_refresh(struct cache *cache, struct cache_fill *fill, const struct cache_object *stored,
                        struct bytes head)
{
    bool is_refreshed = refresh(cache, fill, stored, head);
    cache_fill_abandon(cache, fill);
    return is_refreshed;
}
