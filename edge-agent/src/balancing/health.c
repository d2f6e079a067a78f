#include "balancing/health.h"

#include "balancing/findings.h"

bool origin_is_unhealthy(const struct store_pool *pool, const struct pool_origin *origin)
{
    return pool->monitor.length && finding_of(origin->key).state == FINDING_UNHEALTHY;
}

uint64_t pool_open_origins(const struct store_pool *pool)
{
    uint64_t origins = 0;
    for (size_t i = 0; !pool->disabled_at && i < pool->origin_count; i++)
        if (!pool->origins[i].disabled_at && pool->origins[i].weight)
            origins |= origin_bit(i);
    return origins;
}

uint64_t pool_sound_origins(const struct store_pool *pool)
{
    uint64_t origins = pool_open_origins(pool);
    for (size_t i = 0; i < pool->origin_count; i++)
        if (origins & origin_bit(i) && origin_is_unhealthy(pool, &pool->origins[i]))
            origins &= ~origin_bit(i);
    return origins;
}

uint64_t pool_working_origins(const struct store_pool *pool, enum origin_channel channel, uint64_t now)
{
    uint64_t origins = pool_sound_origins(pool);
    for (size_t i = 0; i < pool->origin_count; i++)
        if (origins & origin_bit(i) && load_trouble(load_find(pool->origins[i].key), channel, now))
            origins &= ~origin_bit(i);
    return origins;
}

bool pool_has_enough(const struct store_pool *pool, uint64_t origins)
{
    return origins && __builtin_popcountll(origins) >= pool->minimum_origins;
}
