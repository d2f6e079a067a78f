/* Which of a pool's origins may have new visitors. A set of origins has a bit for each, by its place in the pool. */
#pragma once

#include "balancing/loads.h"
#include "store/balancing.h"

static inline uint64_t origin_bit(size_t index)
{
    return UINT64_C(1) << index;
}

bool origin_is_unhealthy(const struct store_pool *pool, const struct pool_origin *origin);

/* Those that are enabled and have a weight, in a pool that is enabled. */
uint64_t pool_open_origins(const struct store_pool *pool);

/* Less those that the monitor has found unhealthy. */
uint64_t pool_sound_origins(const struct store_pool *pool);

/* Less also those that keep failing requests. */
uint64_t pool_working_origins(const struct store_pool *pool, enum origin_channel channel, uint64_t now);

/* Whether the pool is healthy if these origins are. */
bool pool_has_enough(const struct store_pool *pool, uint64_t origins);
