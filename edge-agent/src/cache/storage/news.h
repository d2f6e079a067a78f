/* How the cache's processes wake one another. Each also looks again by the clock, in case the waker was killed. */
#pragma once

#include "cache/storage/region.h"

enum {
    RECHECK_MS = 500
};

/* For a server, before it enters the region. */
void news_prepare(struct cache *cache);

/* Has the waiter woken by the next news of this slot. Look once more afterwards: the news may just have passed. */
void news_await(struct cache *cache, uint32_t slot, struct cache_waiter *waiter);

void news_announce(struct cache *cache, uint32_t slot);
void news_announce_to_all(struct cache *cache);

/* Makes this process's bell ready to be rung again. Call it before looking for what it was rung for. */
void news_reset_bell(const struct cache *cache);

/* These two do nothing if there is no disk. A wish is dropped if too many are waiting, and is made again later. */
void news_tell_disk(const struct cache *cache, uint32_t slot);
void news_wish(const struct cache *cache, uint32_t slot, uint64_t tag);
