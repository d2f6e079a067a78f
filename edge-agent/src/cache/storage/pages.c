#include "cache/storage/pages.h"

enum {
    MAX_ATTEMPTS = 4
};

/* An object's pages go to consecutive sets, so that a large one presses evenly on all. */
static uint32_t first_way_of(const struct cache *cache, uint64_t tag)
{
    uint32_t sets = cache->region.page_count / CACHE_WAYS;
    uint64_t scattered = word_serial(tag) * 0x9e3779b97f4a7c15 >> 32;
    return ((uint32_t)(scattered * sets >> 32) + word_value(tag)) % sets * CACHE_WAYS;
}

static bool locate(const struct cache *cache, uint64_t tag, uint32_t *place)
{
    uint32_t first = first_way_of(cache, tag);
    for (*place = first; *place < first + CACHE_WAYS; ++*place)
        if (cache->region.tags[*place] == tag)
            return true;
    return false;
}

static uint8_t *bytes_at(const struct cache *cache, uint32_t place)
{
    return cache->region.page_bytes + (size_t)place * CACHE_PAGE_SIZE;
}

bool pages_hold(const struct cache *cache, uint64_t tag)
{
    uint32_t place;
    return locate(cache, tag, &place);
}

bool pages_hold_all(const struct cache *cache, uint64_t serial, uint64_t length)
{
    for (uint64_t number = 0; number < units_for(length, CACHE_PAGE_SIZE); number++)
        if (!pages_hold(cache, word_of(serial, number)))
            return false;
    return true;
}

static size_t copy_from_page(const struct cache *cache, uint64_t tag, size_t start, uint8_t *buffer, size_t room,
                             bool is_use)
{
    uint32_t place;
    if (!locate(cache, tag, &place))
        return 0;
    struct page *page = &cache->region.pages[place];
    uint32_t version = page->version;
    if (cache->region.tags[place] != tag)
        return 0;
    size_t length = page->length;
    if (length <= start || length > CACHE_PAGE_SIZE)
        return 0;
    size_t count = length - start < room ? length - start : room;
    /* Not memcpy, which GCC would inline as a slow string instruction, knowing that the count is small. */
    memmove(buffer, bytes_at(cache, place) + start, count);
    atomic_thread_fence(memory_order_acquire);
    if (page->version != version)
        return 0;
    if (is_use)
        note_use(cache, &page->used_at);
    return count;
}

static size_t copy(const struct cache *cache, uint64_t serial, uint64_t offset, uint8_t *buffer, size_t room,
                   bool is_use)
{
    size_t copied = 0;
    while (copied < room && offset < (uint64_t)CACHE_MOST_OBJECT_MIB << 20) {
        size_t count = copy_from_page(cache, word_of(serial, offset / CACHE_PAGE_SIZE), offset % CACHE_PAGE_SIZE,
                                      buffer + copied, room - copied, is_use);
        copied += count;
        offset += count;
        if (!count || offset % CACHE_PAGE_SIZE)
            break;
    }
    return copied;
}

size_t pages_read(const struct cache *cache, uint64_t serial, uint64_t offset, uint8_t *buffer, size_t room)
{
    return copy(cache, serial, offset, buffer, room, true);
}

size_t pages_peek(const struct cache *cache, uint64_t serial, uint64_t offset, uint8_t *buffer, size_t room)
{
    return copy(cache, serial, offset, buffer, room, false);
}

static bool view_owner(const struct cache *cache, uint32_t slot, uint64_t tag, struct object_view *view)
{
    return index_view(cache, slot, view) &&
           (word_serial(tag) == view->serial || word_serial(tag) == word_serial(view->head));
}

static uint64_t worth_of_page(const struct cache *cache, uint32_t place, uint64_t tag, enum page_need need)
{
    const struct page *page = &cache->region.pages[place];
    if (region_is_alive(cache, page->claim))
        return worth_of(STANDING_UNTOUCHABLE, 0);
    if (!tag)
        return worth_of(STANDING_EMPTY, 0);
    struct object_view view;
    /* Its object may still have readers, or it is of a head that is about to be published. */
    if (!view_owner(cache, page->slot, tag, &view)) {
        uint64_t used_at = page->used_at;
        return worth_of(used_at + GRACE_MS < loop_now(cache->loop) ? STANDING_SPENT : STANDING_ORDINARY, used_at);
    }
    if (view_is_spent(cache, &view))
        return worth_of(STANDING_SPENT, 0);
    bool is_saved = view_has_saved(&view, tag);
    /* Without a copy on the disk an object needs all its pages, so they are as young as its last use. */
    uint64_t used_at = is_saved ? page->used_at : view.used_at;
    bool is_promised = share_is_promised(&cache->region.commons->page_shares, page->zone, cache->region.page_count,
                                         used_at, loop_now(cache->loop));
    if (!is_saved && view.state == OBJECT_FILLING && !(view.flags & OBJECT_LOST) &&
        disk_is_saving(cache, DISK_STALL_MS))
        return worth_of(is_promised || need == PAGE_NOW ? STANDING_UNTOUCHABLE : STANDING_IN_TRANSIT, 0);
    return worth_of(is_promised ? STANDING_PROMISED : STANDING_ORDINARY, used_at);
}

/* Claims the page that is worth least, unless that one is not to be had. */
static bool claim_room(const struct cache *cache, uint64_t for_tag, enum page_need need, uint32_t *chosen)
{
    uint32_t first = first_way_of(cache, for_tag);
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        uint64_t least = worth_of(STANDING_UNTOUCHABLE, 0);
        uint64_t chosen_tag = 0;
        for (uint32_t place = first; least && place < first + CACHE_WAYS; place++) {
            uint64_t tag = cache->region.tags[place];
            uint64_t worth = worth_of_page(cache, place, tag, need);
            /* Within one millisecond, the older object gives way. */
            if (worth < least || (worth == least && tag < chosen_tag)) {
                least = worth;
                chosen_tag = tag;
                *chosen = place;
            }
        }
        if (standing_of(least) == STANDING_IN_TRANSIT || standing_of(least) == STANDING_UNTOUCHABLE)
            return false;
        if (!region_claim(cache, &cache->region.pages[*chosen].claim))
            continue;
        if (cache->region.tags[*chosen] == chosen_tag)
            return true;
        cache->region.pages[*chosen].claim = 0;
    }
    return false;
}

/* The disk's process, when it drops a copy, says so and then looks for the pages. So one of the two sees the loss. */
static void evict(struct cache *cache, uint32_t place)
{
    struct page *page = &cache->region.pages[place];
    uint64_t tag = atomic_exchange(&cache->region.tags[place], 0);
    page->version++;
    atomic_thread_fence(memory_order_release);
    if (!tag)
        return;
    share_return(&cache->region.commons->page_shares, page->zone);
    uint32_t slot = page->slot;
    struct object_view view;
    if (view_owner(cache, slot, tag, &view) && !view_has_saved(&view, tag))
        index_flag(cache, slot, view.serial, OBJECT_LOST);
}

bool pages_add(struct cache *cache, uint32_t slot, uint64_t tag, struct bytes bytes, enum page_need need)
{
    uint32_t place = 0;
    if (!claim_room(cache, tag, need, &place))
        return false;
    evict(cache, place);
    struct page *page = &cache->region.pages[place];
    uint32_t zone = cache->region.entries[slot].zone;
    memmove(bytes_at(cache, place), bytes.data, bytes.length);
    atomic_store_explicit(&page->length, (uint32_t)bytes.length, memory_order_relaxed);
    atomic_store_explicit(&page->slot, slot, memory_order_relaxed);
    atomic_store_explicit(&page->zone, zone, memory_order_relaxed);
    atomic_store_explicit(&page->used_at, loop_now(cache->loop), memory_order_relaxed);
    share_take(&cache->region.commons->page_shares, zone);
    cache->region.tags[place] = tag;
    page->claim = 0;
    return true;
}

enum cache_status pages_append(const struct cache *cache, uint64_t tag, struct bytes bytes)
{
    uint32_t place;
    if (!locate(cache, tag, &place))
        return CACHE_GONE;
    struct page *page = &cache->region.pages[place];
    if (!region_claim(cache, &page->claim))
        return CACHE_WAIT;
    size_t length = page->length;
    bool is_there = cache->region.tags[place] == tag && length + bytes.length <= CACHE_PAGE_SIZE;
    if (is_there) {
        memmove(bytes_at(cache, place) + length, bytes.data, bytes.length);
        page->length = (uint32_t)(length + bytes.length);
    }
    page->claim = 0;
    return is_there ? CACHE_OK : CACHE_GONE;
}
