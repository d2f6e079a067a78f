/* What the edge demands of a cache rule, apart from its expression. */
#pragma once

#include "firewall/fault.h"
#include "proto/cache.pb-c.h"

enum {
    MAX_STATUS_TTLS = 100,
    MAX_KEY_ITEMS = 100, /* In one list of a CacheKey. */
    MAX_KEY_ITEM = 256,
};

bool check_cache_rule(const Selvedge__CacheRule *rule, struct firewall_fault *fault);
