/* Gets a request a connection to one of its host's origins: resolves, judges, shakes hands, and tries the next. */
#pragma once

#include "http/failure.h"
#include "http/origin/route.h"
#include "http/proxy.h"

enum {
    DIAL_MAX_ATTEMPTS = 16
};

enum dial_reuse {
    DIAL_REUSE_ANY,
    DIAL_REUSE_SURELY_OPEN,
    DIAL_REUSE_NONE,
};

struct dial {
    enum http_failure failure;

    struct proxy *proxy;
    const struct route *route;
    struct timer *wake;
    enum dial_reuse reuse;
    uint64_t spread;
    uint64_t give_up_at;
    struct name_waiter waiter;
    struct origin_link *connecting;
    const struct store_origin *origin; /* The one being connected to. */
    struct timer timeout;
    uint64_t failed[DIAL_MAX_ATTEMPTS]; /* Hashes of destinations. */
    size_t failed_count;
    struct tour *tour;                /* For a route with a `balance`: set it after dial_start. */
    enum http_failure latest_failure; /* Of the origin that the tour is at. */
};

enum dial_status {
    DIAL_WAITING,
    DIAL_CONNECTED,
    DIAL_FAILED
};

void dial_start(struct dial *dial, struct proxy *proxy, const struct route *route, enum dial_reuse reuse,
                struct timer *wake);

/* Call it at once, and whenever `wake` fires while it is waiting. With DIAL_CONNECTED, `link` is the caller's. */
enum dial_status dial_advance(struct dial *dial, struct origin_link **link);

/* Harmless if it is all zero, or over. */
void dial_stop(struct dial *dial);
