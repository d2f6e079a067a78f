/*
 * What load balancing reads from the store. DNS answers from it in place, so the bodies are not protobufs:
 *
 *   Balancer  its fixed fields, the affinity's headers, a list of pools, and then each country with a list of its own
 *   Pool      its fixed fields, its origins, and then the monitor's protobuf if it has one
 */
#pragma once

#include "proto/balancing.pb-c.h"
#include "store/lookup.h"

enum {
    MAX_BALANCER_POOLS = 20,
    MAX_POOL_ORIGINS = 64, /* So a uint64_t holds any set of them. */
    ORIGIN_SECRET_SIZE = 8,
};

struct store_affinity {
    Selvedge__Affinity__Kind kind;
    Selvedge__Affinity__Failover failover;
    Selvedge__Affinity__SameSite same_site;
    Selvedge__Affinity__Secure secure;
    bool requires_all_headers;
    uint32_t ttl;
    uint32_t drain_duration;
    struct bytes headers; /* Each after its length, in one byte. */
};

struct store_balancer {
    bool is_dns_only;
    bool fails_over_across_pools;
    Selvedge__Balancer__Steering steering;
    uint32_t ttl;
    uint8_t id[STORE_ID_SIZE];
    uint8_t fallback_pool[STORE_ID_SIZE];
    struct store_affinity affinity;
    struct bytes pools; /* For read_pool_choice. */
    struct bytes countries;
};

struct pool_choice {
    const uint8_t *id;
    uint16_t weight;
};

struct pool_origin {
    /* Both come from a SHA-256 of whose it is and where it is, so all edges agree on them. The key is never 0. */
    uint64_t key;
    struct bytes secret;
    struct bytes id;
    struct store_origin target;
    uint16_t weight;
    struct bytes host;
    uint64_t disabled_at; /* 0 while it is enabled. */
};

struct store_pool {
    Selvedge__Pool__Steering steering;
    uint8_t minimum_origins;
    uint64_t disabled_at; /* Likewise. */
    struct bytes monitor; /* Empty if there is none. */
    size_t origin_count;
    struct pool_origin origins[MAX_POOL_ORIGINS];
};

void encode_balancer(struct writer *writer, const Selvedge__Balancer *balancer);
void encode_pool(struct writer *writer, const Selvedge__Pool *pool, struct bytes stored_key);

struct store_balancer decode_balancer(struct bytes body);

/* An empty body makes a pool without origins. */
void decode_pool(struct bytes body, struct store_pool *pool);

/* The body of the balancer at the node that `match` found for `path`. Empty if there is none. */
struct bytes store_find_balancer(const struct store_view *view, const struct store_zone *zone, struct bytes path,
                                 const struct store_match *match);

/* As decode_pool, so a missing pool has no origins. */
void store_read_pool(const struct store_view *view, const uint8_t *organization_id, const uint8_t *id,
                     struct store_pool *pool);

/* Goes through an organization's pools: give NULL, and then each id that it returns, until that is NULL. */
const uint8_t *store_next_pool(const struct store_view *view, const uint8_t *organization_id, const uint8_t *after);

/* The list for a country, which is the default one unless it has its own. */
struct bytes balancer_pools_for(const struct store_balancer *balancer, const char country[static 2]);
bool read_pool_choice(struct reader *list, struct pool_choice *choice);
