#include "cache/storage/transfers.h"

#include "cache/storage/news.h"
#include "cache/storage/pages.h"

#include <errno.h>

static enum save_outcome save_stride(struct catalog *catalog, struct copy *copy, uint64_t end)
{
    struct cache *cache = catalog->cache;
    uint64_t rest = end - copy->body.length;
    size_t length = rest < CACHE_STRIDE ? rest : CACHE_STRIDE;
    if (pages_peek(cache, copy->serial, copy->body.length, catalog->buffer, length) < length) {
        index_flag(cache, copy->slot, copy->serial, OBJECT_LOST);
        return SAVE_DONE;
    }
    if (!catalog_append(catalog, copy, &copy->body, bytes_of(catalog->buffer, length)))
        return SAVE_FAILED;
    cache->region.entries[copy->slot].saved_pages =
        word_of(copy->serial, units_for(copy->body.length, CACHE_PAGE_SIZE));
    news_announce(cache, copy->slot);
    return SAVE_UNFINISHED;
}

static bool record(struct catalog *catalog, struct copy *copy, const struct cache_key *key, const struct chain *head,
                   uint64_t stamp)
{
    struct file_record record = {
        .key = *key,
        .sequence = ++catalog->last_sequence,
        .stamp = stamp,
        .head_id = head->id,
        .body_id = copy->body.id,
        .body_length = copy->body.length,
        .head_length = (uint32_t)head->length,
    };
    copy->is_recorded = true; /* Perhaps even if the write fails. */
    return file_write_record(catalog->fd, (uint32_t)(copy - catalog->copies), &record);
}

/* A new head is written beside the old one, so that the record always names one that is there. */
static enum save_outcome save_head(struct catalog *catalog, struct copy *copy, const struct cache_key *key,
                                   const struct object_view *view)
{
    size_t length = word_value(view->head);
    if (length > CACHE_MAX_HEAD ||
        pages_peek(catalog->cache, word_serial(view->head), 0, catalog->buffer, length) < length)
        return SAVE_DONE;
    struct chain head = {.id = ++catalog->last_id};
    if (!catalog_append(catalog, copy, &head, bytes_of(catalog->buffer, length)) ||
        !record(catalog, copy, key, &head, view->stamp)) {
        int cause = errno;
        catalog_free_chain(catalog, copy, &head);
        errno = cause;
        return SAVE_FAILED;
    }
    catalog_free_chain(catalog, copy, &copy->head);
    copy->head = head;
    copy->head_word = view->head;
    catalog->cache->region.entries[copy->slot].saved_as = head.id;
    catalog->cache->region.entries[copy->slot].saved_head = view->head;
    return SAVE_DONE;
}

enum save_outcome transfer_save(struct catalog *catalog, uint32_t slot, bool may_add)
{
    struct object_view view;
    bool is_held = index_view(catalog->cache, slot, &view);
    struct cache_key key = index_key_at(catalog->cache, slot);
    is_held = is_held && catalog->cache->region.entries[slot].serial == view.serial;
    struct copy *copy = catalog_at_slot(catalog, slot);
    if (copy && (!is_held || copy->serial != view.serial)) {
        catalog_drop(catalog, copy);
        copy = NULL;
    }
    if (!is_held)
        return SAVE_DONE;
    if (copy && !view_is_findable(&view))
        catalog_erase_record(catalog, copy);

    /* A fill that was removed still needs the disk, if its readers are to get all of it. */
    bool is_filling = view.state == OBJECT_FILLING;
    bool is_wanted = is_filling ? !(view.flags & OBJECT_LOST) : view_is_findable(&view);
    uint64_t end = is_filling ? view.length - view.length % CACHE_BLOCK_SIZE : view.length;
    if (!may_add || !is_wanted || !view.head || (is_filling && !end) || end > (uint64_t)CACHE_MOST_OBJECT_MIB << 20)
        return SAVE_DONE;
    if (!copy)
        copy = catalog_add(catalog, slot, view.serial);
    if (copy->body.length < end)
        return copy->body.length % CACHE_BLOCK_SIZE ? SAVE_DONE : save_stride(catalog, copy, end);
    return is_filling || copy->head_word == view.head ? SAVE_DONE : save_head(catalog, copy, &key, &view);
}

static const struct chain *chain_with(const struct copy *copy, uint64_t tag)
{
    const struct chain *chain = word_serial(tag) == copy->serial ? &copy->body : &copy->head;
    if (chain == &copy->head && word_serial(tag) != word_serial(copy->head_word))
        return NULL;
    return word_value(tag) / PAGES_PER_BLOCK < chain_block_count(chain) ? chain : NULL;
}

bool transfer_load(struct catalog *catalog, uint32_t slot, uint64_t tag)
{
    struct cache *cache = catalog->cache;
    if (slot >= cache->region.slot_count)
        return true;
    struct copy *copy = catalog_at_slot(catalog, slot);
    const struct chain *chain = copy ? chain_with(copy, tag) : NULL;
    if (!chain || pages_hold(cache, tag)) {
        /* Without a copy the reader finds out for itself; waking it for every wish could only make it wish again. */
        if (chain)
            news_announce(cache, slot);
        return true;
    }
    uint32_t block = word_value(tag) / PAGES_PER_BLOCK;
    struct bytes bytes = catalog_read(catalog, chain, block, CACHE_STRIDE / CACHE_BLOCK_SIZE);
    if (!bytes.length) {
        int cause = errno;
        index_flag(cache, slot, copy->serial, OBJECT_LOST);
        catalog_drop(catalog, copy);
        errno = cause;
        return false;
    }
    for (size_t at = 0; at < bytes.length; at += CACHE_PAGE_SIZE) {
        uint64_t next = word_of(word_serial(tag), (uint64_t)block * PAGES_PER_BLOCK + at / CACHE_PAGE_SIZE);
        size_t length = bytes.length - at < CACHE_PAGE_SIZE ? bytes.length - at : CACHE_PAGE_SIZE;
        if (!pages_hold(cache, next))
            pages_add(cache, slot, next, bytes_of(bytes.data + at, length), PAGE_NOW);
    }
    if (pages_hold(cache, tag))
        news_announce(cache, slot);
    return true;
}
