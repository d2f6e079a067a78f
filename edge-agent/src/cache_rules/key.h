/*
 * The parts of a cache key that a zone can choose. Where origins differ on what a name means, the key takes the reading
 * that tells more requests apart, so that no spelling can change the origin's answer and leave the key alone.
 */
#pragma once

#include "proto/cache.pb-c.h"
#include "rules/facts.h"
#include "store/digest.h"

struct key_recipe {
    const Selvedge__CacheKey *custom; /* May be NULL. */
    struct digest custom_digest;
    bool ignores_query;
    bool sorts_query;
    struct bytes device_type;
};

/* "mobile", "tablet" or "desktop". */
struct bytes cache_device_type(const struct http_fields *fields);

/* Both use the facts only for what rules have chosen, and fail if their budget or the arena runs out. */
bool cache_key_target(const struct key_recipe *recipe, struct bytes target, struct rule_facts *facts,
                      struct arena *arena, struct bytes *key_target);
bool cache_key_extra(const struct key_recipe *recipe, const struct http_fields *fields, struct rule_facts *facts,
                     struct arena *arena, struct bytes *key_extra);
