/*
 * One fetch's way from origin to origin, until one answers. It picks them, counts the fetch as outstanding at each, and
 * passes on what the fetch learns of their health. It knows no socket, and `now` is loop_now's.
 */
#pragma once

#include "balancing/balance.h"
#include "balancing/loads.h"

enum {
    TOUR_MAX_SUSPECTS = 4
};

struct tour {
    struct balance *balance;
    enum origin_channel channel;
    const struct pool_origin *origin; /* Where it is, or NULL between two. */
    enum http_failure failure;        /* What to say if there is no further one. */

    struct balance_place place;
    bool has_pool; /* `place.pool` has been chosen. */
    struct load *load;
    uint64_t arrived_at;
    uint64_t tried[MAX_BALANCER_POOLS + 1];
    /* Origins whose failure may have been the request's fault, until another shows that it was not. */
    struct tour_suspect {
        uint64_t key;
        enum http_failure failure;
        uint64_t arrived_at;
    } suspects[TOUR_MAX_SUSPECTS];
    size_t suspect_count;
};

/* The balance must outlast it. */
void tour_start(struct tour *tour, struct balance *balance, enum origin_channel channel);

/* The origin that it is at, or else the next. NULL if there is none. */
const struct pool_origin *tour_origin(struct tour *tour, uint64_t now);

/* The origin has begun to answer. The fetch stays outstanding there until tour_leave. */
void tour_succeed(struct tour *tour, uint64_t now);

/* Leaves the origin, and will not come back to it. */
void tour_fail(struct tour *tour, enum http_failure failure, uint64_t now);

/* Leaves it without a judgement. Harmless between two origins. */
void tour_leave(struct tour *tour);
