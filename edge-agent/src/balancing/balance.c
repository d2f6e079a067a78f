#include "balancing/balance.h"

#include "balancing/affinity.h"
#include "balancing/health.h"

#include <stdlib.h>

static bool uses_cookie(const struct balance *balance)
{
    return balance->affinity.kind == SELVEDGE__AFFINITY__KIND__COOKIE ||
           balance->affinity.kind == SELVEDGE__AFFINITY__KIND__IP_COOKIE;
}

static bool hold_pool(struct balance *balance, struct held_pool *held, uint16_t weight)
{
    if (held)
        balance->pools[balance->count++] = (struct balance_pool){held, weight};
    return held;
}

static bool hold_pools(struct balance *balance, struct entry_cache *pools, const struct store_view *view,
                       const struct store_balancer *balancer, const struct balance_visit *visit)
{
    struct reader list = reader_on(balancer_pools_for(balancer, visit->country));
    balance->fallback = SIZE_MAX;
    for (struct pool_choice choice; read_pool_choice(&list, &choice);) {
        if (memcmp(choice.id, balancer->fallback_pool, STORE_ID_SIZE) == 0)
            balance->fallback = balance->count;
        if (!hold_pool(balance, held_pool_find(pools, view, visit->organization_id, choice.id), choice.weight))
            return false;
    }
    balance->listed_count = balance->count;
    if (balance->fallback != SIZE_MAX)
        return true;
    balance->fallback = balance->count;
    return hold_pool(balance, held_pool_find(pools, view, visit->organization_id, balancer->fallback_pool), 0);
}

static bool has_drained(const struct balance *balance, uint64_t disabled_at, uint64_t now)
{
    uint32_t duration = balance->affinity.drain_duration;
    /* The edge's clock may be behind the one that gave `disabled_at`. */
    return disabled_at && (!duration || (now >= disabled_at && now - disabled_at >= duration));
}

static bool find_pin(struct balance *balance, const struct affinity_cookie *cookie, uint64_t now)
{
    struct balance_place *pin = &balance->pin;
    for (pin->pool = 0; pin->pool < balance->count; pin->pool++) {
        const struct store_pool *pool = balance_pool(balance, pin->pool);
        for (pin->origin = 0; pin->origin < pool->origin_count; pin->origin++) {
            const struct pool_origin *origin = &pool->origins[pin->origin];
            if (affinity_cookie_names(cookie, balance->id, origin))
                return !has_drained(balance, pool->disabled_at, now) && !has_drained(balance, origin->disabled_at, now);
        }
    }
    return false;
}

static void read_affinity(struct balance *balance, const struct store_affinity *affinity,
                          const struct balance_visit *visit)
{
    struct affinity_cookie cookies[AFFINITY_MAX_COOKIES];
    size_t count = uses_cookie(balance) ? affinity_read_cookies(visit->fields, visit->now, cookies) : 0;
    for (size_t i = 0; i < count && !balance->is_pinned; i++)
        balance->is_pinned = find_pin(balance, &cookies[i], visit->now);

    uint64_t hash = balance->client_hash;
    balance->is_hashed =
        affinity->kind == SELVEDGE__AFFINITY__KIND__IP_COOKIE ||
        (affinity->kind == SELVEDGE__AFFINITY__KIND__HEADER && affinity_hash_headers(affinity, visit->fields, &hash));
    balance->dice = balance->is_hashed ? hash : visit->random;
}

struct balance *balance_open(struct entry_cache *pools, const struct store_view *view,
                             const struct store_balancer *balancer, const struct balance_visit *visit)
{
    struct balance *balance = malloc(sizeof *balance);
    if (!balance)
        return NULL;
    *balance = (struct balance){
        .references = 1,
        .steering = balancer->steering,
        .fails_over_across_pools = balancer->fails_over_across_pools,
        .affinity = balancer->affinity,
        .client_hash = bytes_hash(bytes_of(visit->client->bytes, visit->client->length), 0),
    };
    balance->affinity.headers = BYTES("");
    memcpy(balance->id, balancer->id, STORE_ID_SIZE);
    if (!hold_pools(balance, pools, view, balancer, visit)) {
        balance_release(balance);
        return NULL;
    }
    read_affinity(balance, &balancer->affinity, visit);
    return balance;
}

void balance_retain(struct balance *balance)
{
    if (balance)
        balance->references++;
}

void balance_release(struct balance *balance)
{
    if (!balance || --balance->references)
        return;
    for (size_t i = 0; i < balance->count; i++)
        cached_release(&balance->pools[i].held->cached);
    free(balance);
}

bool balance_needs_cookie(const struct balance *balance)
{
    if (!uses_cookie(balance) || !balance->served)
        return false;
    if (!balance->is_pinned)
        return true;
    const struct pool_origin *pinned = balance_origin(balance, balance->pin);
    return balance->served != pinned && (balance->affinity.failover != SELVEDGE__AFFINITY__FAILOVER__TEMPORARY ||
                                         origin_is_unhealthy(balance_pool(balance, balance->pin.pool), pinned));
}
