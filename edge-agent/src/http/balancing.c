#include "http/balancing.h"

#include "balancing/affinity.h"
#include "balancing/balance.h"
#include "rules/geo.h"

#include <time.h>

enum http_failure balancing_prepare(struct exchange *exchange)
{
    struct route *route = &exchange->route;
    if (route->origin_count)
        return FAILURE_NONE;
    /* If a phase has paused, the host may have become something else meanwhile. */
    struct store_route found;
    if (!store_find_route(exchange->view, exchange->request.host, &found) ||
        memcmp(found.zone_id, route->tenant->zone_id, STORE_ID_SIZE) != 0)
        return FAILURE_UNKNOWN_HOST;
    if (found.origin_count)
        return route_set_origins(route, found.origins, found.origin_count, &exchange->arena) ? FAILURE_NONE
                                                                                             : FAILURE_EDGE_BUSY;

    struct proxy *proxy = exchange->proxy;
    struct store_balancer balancer = decode_balancer(found.balancer);
    struct geo_place place = geo_find(balancer.countries.length ? proxy->geo : NULL, &exchange->client);
    struct balance_visit visit = {
        .organization_id = route->organization_id,
        .fields = &exchange->request.fields,
        .client = &exchange->client,
        .country = place.country,
        .random = proxy_next_id(proxy),
        .now = (uint64_t)time(NULL),
    };
    route->balance = balance_open(&proxy->origin_pools, exchange->view, &balancer, &visit);
    return route->balance ? FAILURE_NONE : FAILURE_EDGE_BUSY;
}

void balancing_set_cookie(struct exchange *exchange)
{
    const struct balance *balance = exchange->route.balance;
    if (!balance || !balance_needs_cookie(balance))
        return;
    uint8_t room[AFFINITY_MAX_SET_COOKIE];
    struct writer writer = writer_on(room, sizeof room);
    affinity_write_cookie(&writer, &balance->affinity, balance->id, balance->served, exchange->connection->is_secure,
                          (uint64_t)time(NULL));
    struct bytes value = arena_copy(&exchange->arena, writer_bytes(&writer));
    if (value.data && !writer.overflowed)
        http_fields_add(&exchange->response.fields, FIELD_OTHER, BYTES("Set-Cookie"), value);
}
