/*
 * Entries of the store, decoded on first use and kept for as long as they are unchanged and there is room. Once it is
 * full, a zone that has a quarter of it pushes out only its own.
 */
#pragma once

#include "base/list.h"
#include "base/table.h"
#include "store/digest.h"
#include "store/store.h"

struct entry_name {
    uint8_t zone_id[STORE_ID_SIZE];
    uint8_t id[STORE_ID_SIZE]; /* Zero for a kind of which a zone has one. */
};

/* Lives inside what was decoded, which outlasts its place in the cache while anything refers to it. */
struct cached {
    struct digest hash; /* The entry's, or zero if there is none. */
    size_t weight;      /* Roughly the bytes it takes. */
    void (*destroy)(struct cached *cached);

    size_t references;
    uint64_t generation; /* Of the store, when it was last found unchanged. */
    struct entry_name name;
    struct table_entry entry;
    struct cache_share *share;
    struct list among_all;
    struct list among_own;
};

struct cache_kind {
    uint8_t entry_kind;
    size_t budget;
    /* Sets `weight` and `destroy`. `packed` is empty if there is no entry. NULL if it is unusable, or without memory.
     */
    struct cached *(*decode)(const struct entry_name *name, struct bytes packed);
};

struct entry_cache {
    const struct cache_kind *kind;
    struct table items;
    struct table shares;
    struct list by_use; /* The longest unused first. */
    size_t weight;
};

/* The cache must be all zero, and `seed` random. */
void entry_cache_init(struct entry_cache *cache, const struct cache_kind *kind, uint64_t seed);

/* A new reference to what the view holds, or NULL. `id` is NULL for a kind of which a zone has one. */
struct cached *entry_cache_find(struct entry_cache *cache, const struct store_view *view, const uint8_t *zone_id,
                                const uint8_t *id);

/* Whether finding it would decode an entry that is not empty. */
bool entry_cache_must_decode(struct entry_cache *cache, const struct store_view *view, const uint8_t *zone_id,
                             const uint8_t *id);

void cached_release(struct cached *cached);
