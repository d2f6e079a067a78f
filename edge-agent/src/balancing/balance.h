/* A balancer as one request sees it: the pools that it may go to, and the origin that it would rather have. */
#pragma once

#include "balancing/pools.h"
#include "http/message.h"

struct balance_place {
    size_t pool; /* In the balance's `pools`. */
    size_t origin;
};

struct balance {
    size_t references;
    uint8_t id[STORE_ID_SIZE];
    Selvedge__Balancer__Steering steering;
    bool fails_over_across_pools;
    struct store_affinity affinity; /* Without its headers. */

    struct balance_pool {
        struct held_pool *held;
        uint16_t weight;
    } pools[MAX_BALANCER_POOLS + 1];
    size_t listed_count; /* The fallback follows these, unless it is one of them. */
    size_t count;
    size_t fallback;

    uint64_t dice;
    uint64_t client_hash;
    bool is_hashed; /* The affinity chose `dice`, and loads must not overrule it. */
    bool is_pinned; /* A cookie names `pin`, which is enabled or still draining. */
    struct balance_place pin;
    const struct pool_origin *served; /* The one that answered, once one has. */
};

struct balance_visit {
    const uint8_t *organization_id;
    const struct http_fields *fields;
    const struct ip_address *client;
    const char *country; /* Two characters. */
    uint64_t random;
    uint64_t now; /* In seconds since 1970. */
};

/* With one reference. NULL when memory runs out. */
struct balance *balance_open(struct entry_cache *pools, const struct store_view *view,
                             const struct store_balancer *balancer, const struct balance_visit *visit);

/* These two take NULL. */
void balance_retain(struct balance *balance);
void balance_release(struct balance *balance);

static inline const struct store_pool *balance_pool(const struct balance *balance, size_t index)
{
    return &balance->pools[index].held->pool;
}

static inline const struct pool_origin *balance_origin(const struct balance *balance, struct balance_place place)
{
    return &balance_pool(balance, place.pool)->origins[place.origin];
}

/* Whether the visitor should get a cookie for the origin that `served`. */
bool balance_needs_cookie(const struct balance *balance);
