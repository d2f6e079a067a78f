#pragma once

#include "cache/storage/setup.h"
#include "process/config.h"

/* The life of the child that keeps the cache's file. SIGTERM ends it once it has written what it can. */
int run_cache(const struct config *config, const struct cache_region *region);
