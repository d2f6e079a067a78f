/* Pools copied out of the store, for whatever needs one for longer than a view lasts. */
#pragma once

#include "store/balancing.h"
#include "store/cache.h"

struct held_pool {
    struct cached cached;
    struct store_pool pool;
    uint8_t body[];
};

void held_pools_init(struct entry_cache *cache, uint64_t seed);

/* A new reference, for cached_release. A missing pool has no origins. NULL when memory runs out. */
struct held_pool *held_pool_find(struct entry_cache *cache, const struct store_view *view,
                                 const uint8_t *organization_id, const uint8_t *id);
