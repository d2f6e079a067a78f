/* A server's way in, and all that it does but fill. */
#include "cache/storage/news.h"
#include "cache/storage/pages.h"

#include <errno.h>
#include <openssl/evp.h>
#include <stdlib.h>

static void destroy(struct cache *cache)
{
    EVP_MD_CTX_free(cache->hashing);
    EVP_MD_free(cache->sha256);
    free(cache);
}

struct cache *cache_join(const struct cache_region *region, size_t server, struct loop *loop)
{
    struct cache *cache = calloc(1, sizeof *cache);
    if (!cache)
        return NULL;
    news_prepare(cache);
    errno = ENOMEM;
    if (!(cache->sha256 = EVP_MD_fetch(NULL, "SHA256", NULL)) || !(cache->hashing = EVP_MD_CTX_new()) ||
        !region_enter(cache, region, server, loop)) {
        destroy(cache);
        return NULL;
    }
    /* Its predecessor's fills have just become abandoned ones. */
    news_announce_to_all(cache);
    return cache;
}

void cache_leave(struct cache *cache)
{
    loop_remove(cache->loop, &cache->bell);
    timer_stop(&cache->recheck);
    destroy(cache);
}

static bool hash_part(EVP_MD_CTX *hashing, struct bytes part)
{
    uint8_t length[4];
    put_u32(length, (uint32_t)part.length);
    return EVP_DigestUpdate(hashing, length, sizeof length) && EVP_DigestUpdate(hashing, part.data, part.length);
}

bool cache_key_make(struct cache *cache, struct bytes zone_id, const struct bytes *parts, size_t count,
                    struct cache_key *key)
{
    key->zone = (uint32_t)bytes_hash(zone_id, 0);
    bool is_sound = EVP_DigestInit_ex2(cache->hashing, cache->sha256, NULL) && hash_part(cache->hashing, zone_id);
    for (size_t i = 0; is_sound && i < count; i++)
        is_sound = hash_part(cache->hashing, parts[i]);
    return is_sound && EVP_DigestFinal_ex(cache->hashing, key->digest, NULL);
}

static bool awaits_loading(const struct cache *cache)
{
    const struct cache_commons *commons = cache->region.commons;
    return !commons->has_loaded && commons->disk_takes_writes &&
           cache->joined_at + DISK_STALL_MS > loop_now(cache->loop);
}

enum cache_status cache_find(struct cache *cache, const struct cache_key *key, struct cache_found *found,
                             struct cache_waiter *waiter)
{
    /* The end of loading is announced to everybody, so it cannot pass unheard. */
    bool is_early = awaits_loading(cache);
    index_find(cache, key, found);
    if (!is_early || found->stored.serial || found->filling.serial)
        return CACHE_OK;
    news_await(cache, 0, waiter);
    return CACHE_WAIT;
}

static enum cache_status give_up(struct cache *cache, const struct cache_object *object)
{
    index_flag(cache, object->slot, object->serial, OBJECT_LOST);
    return CACHE_GONE;
}

/* For a page that the object has, and that was just missed in memory. */
static enum cache_status fetch(struct cache *cache, const struct cache_object *object, uint64_t tag,
                               uint64_t patience_ms, bool is_waiting)
{
    struct object_view view;
    if (!is_waiting)
        return CACHE_WAIT;
    if (!index_view_object(cache, object, &view))
        return CACHE_GONE;
    if (!view_has_saved(&view, tag) || !disk_was_seen_within(cache, patience_ms))
        return give_up(cache, object);
    news_wish(cache, object->slot, tag);
    return CACHE_WAIT;
}

/* A response is begun only if it is likely to be finished: its body's start is at hand, and the rest can be had. */
static enum cache_status check_body(struct cache *cache, const struct cache_object *object,
                                    const struct object_view *view, bool is_waiting)
{
    if (!view->length)
        return CACHE_OK;
    if (!pages_hold(cache, word_of(view->serial, 0)))
        return fetch(cache, object, word_of(view->serial, 0), DISK_STALL_MS, is_waiting);
    if (view->saved_pages && !disk_was_seen_within(cache, DISK_STALL_MS) &&
        !pages_hold_all(cache, view->serial, view->length))
        return give_up(cache, object);
    return CACHE_OK;
}

static enum cache_status try_head(struct cache *cache, struct cache_object *object, uint8_t *buffer, size_t *length,
                                  bool is_waiting)
{
    struct object_view view;
    if (!index_view_object(cache, object, &view))
        return CACHE_GONE;
    note_use(cache, &cache->region.entries[object->slot].used_at);
    if (!view.head)
        return view.state == OBJECT_FILLING ? CACHE_WAIT : CACHE_GONE;
    *length = word_value(view.head);
    if (*length > CACHE_MAX_HEAD)
        return give_up(cache, object);

    enum cache_status status = check_body(cache, object, &view, is_waiting);
    if (status == CACHE_GONE)
        return status;
    size_t count = pages_read(cache, word_serial(view.head), 0, buffer, *length);
    if (count < *length)
        return fetch(cache, object, word_of(word_serial(view.head), count / CACHE_PAGE_SIZE), DISK_STALL_MS,
                     is_waiting);
    if (status == CACHE_OK)
        *object = (struct cache_object){view.serial, view.stamp, view.stated_length, view.head, object->slot};
    return status;
}

enum cache_status cache_read_head(struct cache *cache, struct cache_object *object,
                                  uint8_t buffer[static CACHE_MAX_HEAD], size_t *length, struct cache_waiter *waiter)
{
    enum cache_status status = try_head(cache, object, buffer, length, false);
    if (status == CACHE_WAIT) {
        news_await(cache, object->slot, waiter);
        status = try_head(cache, object, buffer, length, true);
    }
    if (status != CACHE_WAIT)
        cache_stop_waiting(waiter);
    return status;
}

static enum cache_status try_body(struct cache *cache, const struct cache_object *object, uint64_t offset,
                                  uint8_t *buffer, size_t room, size_t *count, bool is_waiting)
{
    /* Pages speak for themselves, so a reader can outlast its object's place in the index. */
    struct object_view view;
    if (!index_view_object(cache, object, &view)) {
        if (object->serial && (*count = pages_read(cache, object->serial, offset, buffer, room)))
            return CACHE_OK;
        return object->serial && offset >= object->length ? CACHE_END : CACHE_GONE;
    }
    note_use(cache, &cache->region.entries[object->slot].used_at);
    if (offset >= view.length) {
        if (view.state == OBJECT_FILLING)
            return CACHE_WAIT;
        return view.state == OBJECT_COMPLETE ? CACHE_END : CACHE_GONE;
    }
    if (room > view.length - offset)
        room = view.length - offset;
    if ((*count = pages_read(cache, object->serial, offset, buffer, room)))
        return CACHE_OK;
    return fetch(cache, object, word_of(object->serial, offset / CACHE_PAGE_SIZE), DISK_PATIENCE_MS, is_waiting);
}

enum cache_status cache_read(struct cache *cache, const struct cache_object *object, uint64_t offset, uint8_t *buffer,
                             size_t room, size_t *count, struct cache_waiter *waiter)
{
    *count = 0;
    enum cache_status status = try_body(cache, object, offset, buffer, room, count, false);
    if (status == CACHE_WAIT) {
        news_await(cache, object->slot, waiter);
        status = try_body(cache, object, offset, buffer, room, count, true);
    }
    if (status != CACHE_WAIT)
        cache_stop_waiting(waiter);
    return status;
}

void cache_restamp(struct cache *cache, const struct cache_object *object, uint64_t stamp)
{
    if (object->head)
        index_amend(cache, object, object->head, object->head, stamp);
}

void cache_remove(struct cache *cache, const struct cache_key *key)
{
    index_touch_key(cache, key);
    struct cache_found found;
    index_find(cache, key, &found);
    index_flag(cache, found.filling.slot, found.filling.serial, OBJECT_HIDDEN);
    index_flag(cache, found.stored.slot, found.stored.serial, OBJECT_HIDDEN);
}

void cache_remove_object(struct cache *cache, const struct cache_object *object)
{
    if (!object->serial)
        return;
    struct cache_key key = index_key_at(cache, object->slot);
    index_touch_key(cache, &key);
    index_flag(cache, object->slot, object->serial, OBJECT_HIDDEN);
}
