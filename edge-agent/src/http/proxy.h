/* What all requests on one server share. */
#pragma once

#include "http/options.h"
#include "http/origin/names.h"
#include "http/origin/pool.h"

enum {
    MAX_EDGE_NAME = 253,
    HTTP_DATE_LENGTH = sizeof "Sun, 06 Nov 1994 08:49:37 GMT" - 1,
};

/* An origin that could not be connected to lately. A collision merely forgets one. */
struct origin_outage {
    uint64_t destination_hash;
    uint64_t until;
};

struct proxy {
    struct loop *loop;
    struct store *store;
    struct http_options options;
    struct bytes edge_name;

    size_t visitor_count;
    struct list waiting_visitors; /* Those with no request under way, the longest waiting first. */
    struct table tenants;
    struct pool pool;
    struct names names;
    struct origin_outage outages[1024];

    uint64_t ray_counter;
    uint64_t secret;
    int64_t date_second;
    char date[HTTP_DATE_LENGTH + 1];
};

/* Never the same twice on one server, and spread evenly. */
uint64_t proxy_next_id(struct proxy *proxy);

/* The present time as HTTP writes it. Valid until the next call. */
struct bytes proxy_date(struct proxy *proxy);
