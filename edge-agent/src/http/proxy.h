/* What all requests on one server share. */
#pragma once

#include "firewall/counters.h"
#include "firewall/stored.h"
#include "http/options.h"
#include "http/origin/names.h"
#include "http/origin/pool.h"
#include "http/work_shares.h"
#include "stats/events.h"
#include "stats/meter.h"
#include "tls/server.h"
#include "traffic/stored.h"

enum {
    MAX_EDGE_NAME = 253,
    HTTP_DATE_LENGTH = sizeof "Sun, 06 Nov 1994 08:49:37 GMT" - 1,
};

/* What was last learned about a destination. A collision merely forgets it. */
struct origin_memo {
    struct destination destination;
    uint64_t allowed_in; /* A generation of the store. */
    uint64_t outage_until;
};

struct proxy {
    struct loop *loop;
    struct store *store;
    struct http_options options;
    struct bytes edge_name;

    bool is_draining;
    size_t visitor_count;
    size_t extra_streams; /* Of HTTP/2, beyond each connection's first. Each may need a connection to an origin. */
    struct list waiting_visitors; /* Those with no request under way, the longest waiting first. */
    struct list http2_visitors;
    size_t wide_windows; /* Uploads over HTTP/2 that may be far ahead of their origins. */
    struct table tenants;
    struct tls_server tls;
    struct pool pool;
    struct origin_tls origin_tls;
    struct names names;
    struct origin_memo memos[4096];

    struct ip_ranges trusted_proxies;
    struct stored_firewalls firewalls;
    struct entry_cache traffic[TRAFFIC_ENTRY_COUNT];
    struct entry_cache deliveries;
    struct entry_cache error_pages;
    struct entry_cache origin_pools;
    struct entry_cache cache_policies;
    struct counters *counters;
    struct geo *geo;
    struct recorder *recorder;
    struct meter *meter;
    struct privacy_memos privacies;
    struct cache *cache; /* Its storage. NULL if the edge has none. */
    size_t lone_fills;   /* As in a tenant. */
    size_t cache_users;  /* Requests that may yet read from it. */
    bool has_left_cache;
    struct holdings prefixes;
    struct work_shares work_shares;
    size_t coders[CODER_CLASS_COUNT]; /* As in a tenant. */

    uint64_t ray_counter;
    uint64_t secret;
    int64_t date_second;
    char date[HTTP_DATE_LENGTH + 1];
};

/* Never the same twice on one server, and spread evenly. */
uint64_t proxy_next_id(struct proxy *proxy);

/* The present time as HTTP writes it. Valid until the next call. */
struct bytes proxy_date(struct proxy *proxy);
