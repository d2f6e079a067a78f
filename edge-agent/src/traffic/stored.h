/* Traffic entries as a server finds them in the store: loaded on first use, and kept while unchanged. */
#pragma once

#include "store/cache.h"

enum traffic_entry {
    OF_TRAFFIC,
    OF_REQUESTS,
    OF_ORGANIZATION,
    TRAFFIC_ENTRY_COUNT,
};

/* The caches must be all zero, and `seed` random. */
void stored_traffic_init(struct entry_cache caches[static TRAFFIC_ENTRY_COUNT], uint64_t seed);

struct traffic_policy;

/* Takes over a reference from one of them. The policy is NULL without rules. Fails if they cannot be loaded. */
bool stored_traffic_take(struct cached *cached, struct traffic_policy **policy);
