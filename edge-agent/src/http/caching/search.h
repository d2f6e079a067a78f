/* A request's way through what is stored and what is being fetched, until it is clear who will answer it. */
#pragma once

#include "cache/http/record.h"
#include "cache/storage.h"
#include "http/cache_terms.h"

struct stored_copy {
    struct cache_object object; /* All zero if there is none. */
    struct bytes head;
    struct record record;
    bool is_filling;
};

enum finding {
    FINDING_WAIT,     /* Until the exchange is woken. */
    FINDING_HIT,      /* `copy` answers it. */
    FINDING_UPDATING, /* So does this one, which is stale. */
    FINDING_FILL,     /* `fill` is asking the origin. With this and the next, any `copy` is stale. */
    FINDING_ALONE,    /* It must ask the origin for itself. */
    FINDING_AGAIN,    /* Never leaves search.c. */
};

/* Zero it, set the first three, and call search_begin. */
struct search {
    struct exchange *exchange;
    struct cache_terms terms;
    bool has_credentials;

    struct stored_copy copy;
    struct fill *fill; /* The caller's to leave. */

    struct cache_key key;
    uint64_t family; /* Of what lies under `key`, or 0. */
    bool is_passing; /* The last response under `key` could not be stored. */
    int64_t began_at;
    struct cache_waiter waiter;
    struct cache_object awaited; /* Another visitor's fill. */
    bool has_waited;
    bool has_waited_in_vain;
    unsigned steps;
};

/* The key of a URL's first variant, with the request's scheme, host and port. Fails only for lack of memory. */
bool search_key(const struct exchange *exchange, struct bytes target, struct bytes extra, struct cache_key *key);

bool search_begin(struct search *search);
enum finding search_advance(struct search *search);

/* Whether the stale `copy` may answer, now that the origin has failed. */
bool search_has_stand_in(struct search *search);
