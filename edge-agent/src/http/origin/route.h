/* Where a request may go: a copy of what the store said when it began, so that no later change can disturb it. */
#pragma once

#include "base/arena.h"
#include "http/tenant.h"
#include "store/route.h"

struct route {
    uint64_t generation;
    struct tenant *tenant;
    uint8_t organization_id[STORE_ID_SIZE];
    bool is_unsampled;
    const struct store_origin *origins;
    size_t origin_count;
    struct balance *balance;          /* In place of `origins`, for a load balancer's host. Copies share it. */
    const struct origin_terms *terms; /* NULL for plain HTTP. */
};

/* Whether it is for the dashboard or the previews, as Zone.organization_id in edge.proto says. */
bool route_is_of_own_host(const struct route *route);

/* Copies the origins and their names. Fails when `arena` is full. */
bool route_set_origins(struct route *route, const struct store_origin *origins, size_t count, struct arena *arena);

/* For a fetch that may outlive its request. Fails when `arena` is full; release `to` either way. */
bool route_copy(struct route *to, const struct route *from, struct arena *arena);

/* Once its fetch has stopped. Harmless if it is all zero. */
void route_release(struct route *route);
