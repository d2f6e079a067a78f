#include "store/cache.h"

#include "store/lookup.h"

#include <stdlib.h>

/* Exists while the zone has anything in the cache. */
struct cache_share {
    struct table_entry entry;
    uint8_t zone_id[STORE_ID_SIZE];
    struct list by_use;
    size_t weight;
};

void entry_cache_init(struct entry_cache *cache, const struct cache_kind *kind, uint64_t seed)
{
    cache->kind = kind;
    cache->items.seed = cache->shares.seed = seed;
    list_init(&cache->by_use);
}

void cached_release(struct cached *cached)
{
    if (!--cached->references)
        cached->destroy(cached);
}

static struct cache_share *find_share(struct entry_cache *cache, const uint8_t *zone_id)
{
    struct table_entry *entry = table_find(&cache->shares, bytes_of(zone_id, STORE_ID_SIZE));
    return entry ? CONTAINER_OF(entry, struct cache_share, entry) : NULL;
}

static struct cache_share *open_share(struct entry_cache *cache, const uint8_t *zone_id)
{
    struct cache_share *share = find_share(cache, zone_id);
    if (share || !(share = calloc(1, sizeof *share)))
        return share;
    memcpy(share->zone_id, zone_id, STORE_ID_SIZE);
    list_init(&share->by_use);
    table_add(&cache->shares, &share->entry, bytes_of(share->zone_id, STORE_ID_SIZE));
    return share;
}

static void forget(struct entry_cache *cache, struct cached *cached)
{
    struct cache_share *share = cached->share;
    table_remove(&cache->items, &cached->entry);
    list_remove(&cached->among_all);
    list_remove(&cached->among_own);
    cache->weight -= cached->weight;
    share->weight -= cached->weight;
    if (list_is_empty(&share->by_use)) {
        table_remove(&cache->shares, &share->entry);
        free(share);
    }
    cached_release(cached);
}

static void make_room(struct entry_cache *cache, const struct cached *newcomer)
{
    size_t budget = cache->kind->budget;
    while (cache->weight && cache->weight + newcomer->weight > budget) {
        const struct cache_share *own = find_share(cache, newcomer->name.zone_id);
        if (own && own->weight >= budget / 4)
            forget(cache, CONTAINER_OF(own->by_use.next, struct cached, among_own));
        else
            forget(cache, CONTAINER_OF(cache->by_use.next, struct cached, among_all));
    }
}

static struct cached *add(struct entry_cache *cache, const struct entry_name *name, struct bytes packed)
{
    struct cached *cached = cache->kind->decode(name, packed);
    if (!cached)
        return NULL;
    cached->name = *name;
    cached->references = 1;
    make_room(cache, cached);
    if (!(cached->share = open_share(cache, name->zone_id))) {
        cached_release(cached);
        return NULL;
    }
    table_add(&cache->items, &cached->entry, bytes_of(&cached->name, sizeof cached->name));
    cache->weight += cached->weight;
    cached->share->weight += cached->weight;
    return cached;
}

static struct cached *use(struct entry_cache *cache, struct cached *cached)
{
    list_remove(&cached->among_all);
    list_remove(&cached->among_own);
    list_append(&cache->by_use, &cached->among_all);
    list_append(&cached->share->by_use, &cached->among_own);
    cached->references++;
    return cached;
}

static struct entry_name name_of(const uint8_t *zone_id, const uint8_t *id)
{
    struct entry_name name = {0};
    memcpy(name.zone_id, zone_id, STORE_ID_SIZE);
    if (id)
        memcpy(name.id, id, STORE_ID_SIZE);
    return name;
}

struct stored_entry {
    struct digest hash; /* Zero if there is none. */
    struct bytes body;
};

/* What is cached of the entry as the view has it. Otherwise NULL, and `stored` is what to decode. */
static struct cached *find_current(struct entry_cache *cache, const struct store_view *view, const uint8_t *zone_id,
                                   const uint8_t *id, struct stored_entry *stored)
{
    struct entry_name name = name_of(zone_id, id);
    struct table_entry *entry = table_find(&cache->items, bytes_of(&name, sizeof name));
    struct cached *cached = entry ? CONTAINER_OF(entry, struct cached, entry) : NULL;
    uint64_t generation = store_view_generation(view);
    if (cached && cached->generation == generation)
        return cached;

    struct bytes value;
    struct bytes rest = bytes_of(name.id, id ? STORE_ID_SIZE : 0);
    *stored = (struct stored_entry){.body = BYTES("")};
    if (store_find_entry(view, zone_id, cache->kind->entry_kind, rest, &value))
        *stored = (struct stored_entry){entry_hash(value), entry_body(value)};
    if (cached && digest_equal(cached->hash, stored->hash)) {
        cached->generation = generation;
        return cached;
    }
    if (cached)
        forget(cache, cached);
    return NULL;
}

struct cached *entry_cache_find(struct entry_cache *cache, const struct store_view *view, const uint8_t *zone_id,
                                const uint8_t *id)
{
    struct stored_entry stored;
    struct cached *cached = find_current(cache, view, zone_id, id, &stored);
    if (cached)
        return use(cache, cached);
    struct entry_name name = name_of(zone_id, id);
    if (!(cached = add(cache, &name, stored.body)))
        return NULL;
    cached->hash = stored.hash;
    cached->generation = store_view_generation(view);
    return use(cache, cached);
}

bool entry_cache_must_decode(struct entry_cache *cache, const struct store_view *view, const uint8_t *zone_id,
                             const uint8_t *id)
{
    struct stored_entry stored;
    return !find_current(cache, view, zone_id, id, &stored) && stored.body.length;
}
