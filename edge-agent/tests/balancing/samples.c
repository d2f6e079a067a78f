#include "samples.h"

static void *copy(struct arena *arena, const void *from, size_t size)
{
    return memcpy(sample_allocate(arena, size), from, size);
}

/* The list of one message that a repeated field wants. */
static void *list_of(struct arena *arena, const void *message, size_t size)
{
    void *item = copy(arena, message, size);
    return copy(arena, (const void *)&item, sizeof item);
}

static Selvedge__Monitor *sample_monitor(struct arena *arena)
{
    Selvedge__StatusRange range = SELVEDGE__STATUS_RANGE__INIT;
    range.first = range.last = 200;
    Selvedge__MonitorHeader header = SELVEDGE__MONITOR_HEADER__INIT;
    header.name = header.value = "text";
    Selvedge__Monitor monitor = SELVEDGE__MONITOR__INIT;
    monitor.interval_ms = monitor.timeout_ms = 1000;
    monitor.path = "/health";
    monitor.n_expected_statuses = monitor.n_headers = 1;
    monitor.expected_statuses = list_of(arena, &range, sizeof range);
    monitor.headers = list_of(arena, &header, sizeof header);
    return copy(arena, &monitor, sizeof monitor);
}

Selvedge__Pool sample_pool(struct arena *arena)
{
    Selvedge__Pool pool = SELVEDGE__POOL__INIT;
    pool.monitor = sample_monitor(arena);
    pool.origins = sample_allocate(arena, 3 * sizeof(Selvedge__PoolOrigin *));
    for (uint8_t last = 1; last <= 3; last++) {
        Selvedge__PoolOrigin origin = SELVEDGE__POOL_ORIGIN__INIT;
        origin.id = (ProtobufCBinaryData){1, copy(arena, &last, 1)};
        origin.target_case = SELVEDGE__POOL_ORIGIN__TARGET_ADDRESS;
        origin.address = (ProtobufCBinaryData){4, copy(arena, (uint8_t[]){203, 0, 113, last}, 4)};
        origin.port = origin.tls_port = origin.weight = 1;
        origin.is_disabled = last == 2;
        pool.origins[pool.n_origins++] = copy(arena, &origin, sizeof origin);
    }
    pool.origins[2]->target_case = SELVEDGE__POOL_ORIGIN__TARGET_HOSTNAME;
    pool.origins[2]->hostname = pool.origins[2]->host = "a";
    return pool;
}

Selvedge__Balancer sample_balancer(struct arena *arena)
{
    Selvedge__PoolChoice choice = SELVEDGE__POOL_CHOICE__INIT;
    choice.id = sample_field(BYTES(SAMPLE_POOL_ID));
    Selvedge__CountryPools country = SELVEDGE__COUNTRY_POOLS__INIT;
    country.country = "DE";
    country.n_pools = 1;
    country.pools = list_of(arena, &choice, sizeof choice);
    Selvedge__Affinity affinity = SELVEDGE__AFFINITY__INIT;
    affinity.kind = SELVEDGE__AFFINITY__KIND__HEADER;
    affinity.n_headers = 1;
    affinity.headers = list_of(arena, "cookie:a,b", sizeof "cookie:a,b");

    Selvedge__Balancer balancer = SELVEDGE__BALANCER__INIT;
    balancer.id = balancer.fallback_pool = choice.id;
    balancer.ttl = 30;
    balancer.n_pools = balancer.n_countries = 1;
    balancer.pools = country.pools;
    balancer.countries = list_of(arena, &country, sizeof country);
    balancer.affinity = copy(arena, &affinity, sizeof affinity);
    return balancer;
}
