/* Connections to origins, and the idle ones that are kept for the same zone's next request. */
#pragma once

#include "base/address.h"
#include "http/origin/session.h"
#include "http/tenant.h"

/* An origin's address, as one zone uses it. It is all bytes, to serve as a key. */
struct destination {
    uint8_t zone_id[STORE_ID_SIZE];
    struct ip_address address;
    uint8_t port[2];
};

struct origin_link {
    struct stream stream;
    struct destination destination;
    struct origin_session *session; /* NULL without TLS. */
    bool is_reused;

    /* While it is idle: */
    struct shelf *shelf;
    struct list on_shelf;
    struct holding holding;
    struct timer check;
    uint64_t idle_since;
};

/* What a request needs of a link that others have used. */
struct link_demand {
    const struct destination *destination;
    const struct origin_terms *terms; /* NULL for plain HTTP. */
    uint64_t generation;              /* Of the store, when the request began. */
    /* An origin may close an idle connection just as a request is sent on it, which not every request can bear. */
    bool surely_open;
};

/* Set `loop`, `limit` and `timeout_ms`, seed `shelves` and initialise the list in `idle`. */
struct pool {
    struct loop *loop;
    size_t limit;
    uint32_t timeout_ms;
    struct table shelves;
    struct holdings idle;
};

/* Starts to connect. The stream becomes writable when that ends, either way. NULL on failure, with errno set. */
struct origin_link *pool_connect(struct pool *pool, const struct destination *destination, struct timer *wake);

/* The fit link that was used last, or NULL. */
struct origin_link *pool_take(struct pool *pool, const struct link_demand *demand, struct timer *wake);

/* Takes a link that is between two requests, and keeps or closes it. */
void pool_keep(struct pool *pool, struct tenant *tenant, struct origin_link *link);

void origin_link_close(struct origin_link *link);
