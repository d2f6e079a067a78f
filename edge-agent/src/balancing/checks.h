/*
 * The checks of one origin, from attempt to verdict, and the queues in which they wait. Organizations take turns and
 * each has a ration, so that none can make an edge flood a host, or hold up another's checks.
 */
#pragma once

#include "balancing/pools.h"
#include "balancing/probe.h"

/* Zero it, set `proxy` and initialise `waiting`. */
struct check_schedule {
    struct proxy *proxy;
    struct list waiting; /* The queues that are not empty. */
    size_t under_way;
    struct timer tick;
};

/* One organization's. Zero it, set the first two and initialise `due`. It must outlast its watches. */
struct check_queue {
    struct check_schedule *schedule;
    uint8_t organization_id[STORE_ID_SIZE];
    struct list due;
    struct list among_waiting;
    size_t under_way;
};

/* Zero it and set `queue`. */
struct origin_watch {
    struct check_queue *queue;
    struct held_pool *pool;
    const struct pool_origin *origin;

    struct timer rest;
    struct list among_due;
    struct attempt *attempt;
    unsigned retries;  /* In this check. */
    unsigned dissents; /* Checks in a row that went against the verdict. */
};

/* Takes a reference to the pool. A check is due at once unless it would be the same as before. */
void watch_follow(struct origin_watch *watch, struct held_pool *pool, const struct pool_origin *origin);

/* Forgets the verdict too. */
void watch_end(struct origin_watch *watch);
