#include "cache/storage/index.h"

#include "cache/storage/news.h"

static uint32_t value_for(uint64_t word, uint64_t serial)
{
    return word_serial(word) == serial ? word_value(word) : 0;
}

bool index_view(const struct cache *cache, uint32_t slot, struct object_view *view)
{
    if (slot >= cache->region.slot_count)
        return false;
    const struct index_entry *entry = &cache->region.entries[slot];
    if (!(view->serial = entry->serial))
        return false;
    /* Each is read before what was written before it. An old stamp beside a new head errs on the safe side. */
    uint64_t progress = entry->progress;
    if ((progress & 3) == OBJECT_FILLING && !region_is_alive(cache, entry->filler)) {
        progress = entry->progress;
        if ((progress & 3) == OBJECT_FILLING)
            progress |= OBJECT_ABANDONED;
    }
    view->length = progress >> 2;
    view->state = (enum object_state)(progress & 3);
    view->stamp = entry->stamp;
    view->head = entry->head;
    view->stated_length = view->state == OBJECT_COMPLETE ? view->length : entry->stated_length;
    view->used_at = entry->used_at;
    view->saved_pages = value_for(entry->saved_pages, view->serial);
    view->flags = value_for(entry->flags, view->serial);
    view->is_head_saved = view->head && entry->saved_head == view->head;
    return entry->serial == view->serial;
}

bool view_is_spent(const struct cache *cache, const struct object_view *view)
{
    if (view->state == OBJECT_FILLING || view_is_findable(view))
        return false;
    return !view->head || view->used_at + GRACE_MS < loop_now(cache->loop);
}

/* Seeded, so that nobody can choose keys that crowd a neighbour's set. */
static uint32_t set_of(const struct cache *cache, const struct cache_key *key)
{
    uint32_t hash = (uint32_t)bytes_hash(bytes_of(key->digest, 16), cache->region.seed);
    return (uint32_t)((uint64_t)hash * (cache->region.slot_count / CACHE_WAYS) >> 32);
}

static uint16_t mark_of(const struct cache_key *key)
{
    return load_u16(key->digest + 16) | 1;
}

static void find_in(const struct cache *cache, uint32_t set, const struct cache_key *key, struct cache_found *found)
{
    *found = (struct cache_found){0};
    uint16_t mark = mark_of(key);
    for (uint32_t way = 0; way < CACHE_WAYS; way++) {
        uint32_t slot = set * CACHE_WAYS + way;
        const struct index_entry *entry = &cache->region.entries[slot];
        struct object_view view;
        if (cache->region.sets[set].marks[way] != mark || !index_view(cache, slot, &view) || !view_is_findable(&view) ||
            memcmp(entry->digest, key->digest, CACHE_DIGEST_SIZE) != 0)
            continue;
        atomic_thread_fence(memory_order_acquire);
        struct cache_object *object = view.state == OBJECT_COMPLETE ? &found->stored : &found->filling;
        if (entry->serial == view.serial && view.serial > object->serial)
            *object = (struct cache_object){view.serial, view.stamp, view.stated_length, view.head, slot};
    }
}

void index_find(const struct cache *cache, const struct cache_key *key, struct cache_found *found)
{
    find_in(cache, set_of(cache, key), key, found);
}

static uint64_t worth_of_slot(const struct cache *cache, uint32_t slot)
{
    struct object_view view;
    if (!index_view(cache, slot, &view))
        return worth_of(STANDING_EMPTY, 0);
    if (view.state == OBJECT_FILLING)
        return worth_of(STANDING_UNTOUCHABLE, 0);
    /* A key that never gets a head takes the same slot again and again, and leaves the empty ones to others. */
    if (view_is_spent(cache, &view))
        return worth_of(view.head ? STANDING_SPENT : STANDING_EMPTY, 0);
    const struct cache_region *region = &cache->region;
    bool is_promised =
        view_is_findable(&view) && share_is_promised(&region->commons->entry_shares, region->entries[slot].zone,
                                                     region->slot_count, view.used_at, loop_now(cache->loop));
    return worth_of(is_promised ? STANDING_PROMISED : STANDING_ORDINARY, view.used_at);
}

/* The set must be claimed. */
static bool choose_slot(const struct cache *cache, uint32_t set, enum standing spared, uint32_t *chosen)
{
    uint64_t least = worth_of(spared, 0);
    for (uint32_t slot = set * CACHE_WAYS; least && slot < (set + 1) * CACHE_WAYS; slot++) {
        uint64_t worth = worth_of_slot(cache, slot);
        if (worth < least) {
            least = worth;
            *chosen = slot;
        }
    }
    return standing_of(least) < spared;
}

/* Leaves the entry unpublished, which is to say empty. */
static struct index_entry *rewrite(struct cache *cache, uint32_t slot, const struct cache_key *key, uint64_t stamp)
{
    struct index_entry *entry = &cache->region.entries[slot];
    if (atomic_exchange(&entry->serial, 0)) {
        share_return(&cache->region.commons->entry_shares, entry->zone);
        if (entry->head)
            news_tell_disk(cache, slot);
        news_announce(cache, slot);
    }
    atomic_thread_fence(memory_order_release);
    memcpy(entry->digest, key->digest, CACHE_DIGEST_SIZE);
    entry->zone = key->zone;
    entry->stamp = stamp;
    cache->region.sets[slot / CACHE_WAYS].marks[slot % CACHE_WAYS] = mark_of(key);
    share_take(&cache->region.commons->entry_shares, key->zone);
    return entry;
}

static enum cache_claim add_to(struct cache *cache, uint32_t set, const struct cache_key *key,
                               const struct cache_object *replaces, struct cache_object *object)
{
    struct cache_found found;
    find_in(cache, set, key, &found);
    bool has_other_stored = replaces && found.stored.serial &&
                            (found.stored.serial != replaces->serial || found.stored.head != replaces->head);
    if (found.filling.serial || has_other_stored)
        return CACHE_OUTRUN;
    if (!choose_slot(cache, set, STANDING_UNTOUCHABLE, &object->slot))
        return CACHE_NO_ROOM;
    struct index_entry *entry = rewrite(cache, object->slot, key, object->stamp);
    entry->head = 0;
    entry->progress = progress_of(0, OBJECT_FILLING);
    entry->stated_length = CACHE_UNKNOWN_LENGTH;
    entry->filler = cache->name;
    entry->used_at = loop_now(cache->loop);
    entry->serial = object->serial = region_next_serial(cache);
    return CACHE_CLAIMED;
}

enum cache_claim index_add(struct cache *cache, const struct cache_key *key, const struct cache_object *replaces,
                           uint64_t stamp, struct cache_object *object)
{
    uint32_t set = set_of(cache, key);
    *object = (struct cache_object){.stamp = stamp, .length = CACHE_UNKNOWN_LENGTH};
    index_touch_key(cache, key);
    if (!region_claim(cache, &cache->region.sets[set].claim))
        return CACHE_NO_ROOM;
    enum cache_claim claim = add_to(cache, set, key, replaces, object);
    cache->region.sets[set].claim = 0;
    return claim;
}

static uint32_t touch_bit_of(const struct cache_key *key)
{
    return load_u32(key->digest + 20) % TOUCHED_KEY_BITS;
}

void index_touch_key(const struct cache *cache, const struct cache_key *key)
{
    struct cache_commons *commons = cache->region.commons;
    if (!commons->has_loaded)
        commons->touched_keys[touch_bit_of(key) / 64] |= UINT64_C(1) << touch_bit_of(key) % 64;
}

static bool was_touched(const struct cache *cache, const struct cache_key *key)
{
    return cache->region.commons->touched_keys[touch_bit_of(key) / 64] >> touch_bit_of(key) % 64 & 1;
}

bool index_adopt(struct cache *cache, const struct cache_key *key, uint32_t head_length, uint64_t saved_as,
                 struct cache_object *object)
{
    uint32_t set = set_of(cache, key);
    if (!region_claim(cache, &cache->region.sets[set].claim))
        return false;
    struct cache_found found;
    find_in(cache, set, key, &found);
    bool is_adopted =
        !was_touched(cache, key) && !found.stored.serial && choose_slot(cache, set, STANDING_ORDINARY, &object->slot);
    if (is_adopted) {
        struct index_entry *entry = rewrite(cache, object->slot, key, object->stamp);
        object->serial = region_next_serial(cache);
        object->head = word_of(region_next_serial(cache), head_length);
        entry->head = entry->saved_head = object->head;
        entry->progress = progress_of(object->length, OBJECT_COMPLETE);
        entry->saved_pages = word_of(object->serial, units_for(object->length, CACHE_PAGE_SIZE));
        entry->saved_as = saved_as;
        entry->used_at = loop_now(cache->loop);
        entry->serial = object->serial;
        /* A removal takes no claim, and may have looked just too early. */
        if (was_touched(cache, key))
            index_flag(cache, object->slot, object->serial, OBJECT_HIDDEN);
    }
    cache->region.sets[set].claim = 0;
    return is_adopted;
}

struct cache_key index_key_at(const struct cache *cache, uint32_t slot)
{
    struct cache_key key = {.zone = cache->region.entries[slot].zone};
    memcpy(key.digest, cache->region.entries[slot].digest, CACHE_DIGEST_SIZE);
    atomic_thread_fence(memory_order_acquire);
    return key;
}

void index_flag(struct cache *cache, uint32_t slot, uint64_t serial, enum object_flag flag)
{
    _Atomic uint64_t *flags = &cache->region.entries[slot].flags;
    uint64_t seen = *flags;
    do {
        /* A slot's serials only rise. */
        if (!serial || word_serial(seen) > serial || value_for(seen, serial) & flag)
            return;
    } while (!atomic_compare_exchange_weak(flags, &seen, word_of(serial, value_for(seen, serial) | flag)));
    news_tell_disk(cache, slot);
    news_announce(cache, slot);
}

bool index_amend(struct cache *cache, const struct cache_object *object, uint64_t expected_head, uint64_t head,
                 uint64_t stamp)
{
    _Atomic uint32_t *claim = &cache->region.sets[object->slot / CACHE_WAYS].claim;
    if (!region_claim(cache, claim))
        return false;
    struct object_view view;
    bool is_amended = index_view_object(cache, object, &view) && view_is_findable(&view) &&
                      (!expected_head || view.head == expected_head);
    if (is_amended) {
        struct index_entry *entry = &cache->region.entries[object->slot];
        /* At no moment does a head stand beside a later stamp than its own. */
        if (stamp < view.stamp)
            entry->stamp = stamp;
        if (head != expected_head)
            entry->head = head;
        entry->stamp = stamp;
    }
    *claim = 0;
    return is_amended;
}
