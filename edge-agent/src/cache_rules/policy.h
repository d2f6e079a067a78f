/* A zone's CachePolicy, checked and compiled. */
#pragma once

#include "cache_rules/settings.h"
#include "firewall/fault.h"
#include "proto/cache.pb-c.h"
#include "rules/program.h"
#include "store/cache.h"

struct cache_policy {
    struct cached cached;
    Selvedge__CachePolicy *message; /* Without expressions. NULL if this stands for an entry that will never load. */
    struct rule_program *program;   /* The rules' conditions, if there are any. */
    struct digest *key_digests;     /* For each rule, of its CacheKey. */
};

/* Trusts nothing in `packed`, and keeps no pointer into it. NULL with a fault. */
struct cache_policy *cache_policy_load(struct bytes packed, struct firewall_fault *fault);

/* Takes NULL. For one that is in no entry_cache. */
void cache_policy_destroy(struct cache_policy *policy);

/* Loads it only to see whether it can. */
bool cache_policy_is_sound(struct bytes packed, struct firewall_fault *fault);

/* For the policies in the store. The cache must be all zero, and `seed` random. */
void cache_policies_init(struct entry_cache *cache, uint64_t seed);
