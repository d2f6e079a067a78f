#include "balancing/pools.h"

#include <stdlib.h>

static void destroy(struct cached *cached)
{
    free(CONTAINER_OF(cached, struct held_pool, cached));
}

static struct cached *decode(const struct entry_name *name, struct bytes body)
{
    (void)name;
    struct held_pool *held = malloc(sizeof *held + body.length);
    if (!held)
        return NULL;
    held->cached = (struct cached){.weight = sizeof *held + body.length, .destroy = destroy};
    decode_pool(bytes_of(memcpy(held->body, body.data, body.length), body.length), &held->pool);
    return &held->cached;
}

void held_pools_init(struct entry_cache *cache, uint64_t seed)
{
    static const struct cache_kind kind = {KIND_POOL, 64 << 20, decode};
    entry_cache_init(cache, &kind, seed);
}

struct held_pool *held_pool_find(struct entry_cache *cache, const struct store_view *view,
                                 const uint8_t *organization_id, const uint8_t *id)
{
    struct cached *cached = entry_cache_find(cache, view, organization_id, id);
    return cached ? CONTAINER_OF(cached, struct held_pool, cached) : NULL;
}
