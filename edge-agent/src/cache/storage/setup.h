/* Making the cache, and joining it from a server or from the process that keeps its file. */
#pragma once

#include "cache/storage.h"

enum {
    CACHE_LEAST_MEMORY_MIB = 4,
    CACHE_LEAST_DISK_MIB = 16,
    CACHE_MOST_MIB = 1 << 20,
    CACHE_MOST_OBJECT_MIB = 2048,
};

/* In bytes. */
struct cache_sizes {
    uint64_t memory;
    uint64_t disk; /* 0, or at least `memory`. */
    uint64_t object;
};

struct cache_region;

/* Before forking. NULL on failure, with errno set. */
struct cache_region *cache_region_create(struct cache_sizes sizes, size_t servers);

/* Only for this process. Takes NULL. */
void cache_region_leave(struct cache_region *region);

/*
 * Whatever an earlier process of this number left half done is void from now on, so that one must be dead. Call it
 * before the sandbox closes. NULL on failure, with errno set.
 */
struct cache *cache_join(const struct cache_region *region, size_t server, struct loop *loop);
void cache_leave(struct cache *cache);
