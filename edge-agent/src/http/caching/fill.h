/*
 * One fetch for the cache. It has its own copy of everything, and goes at the origin's pace whatever becomes of the
 * visitor who began it. That visitor reads the body from the storage like any other, and takes over the fetch only
 * for what cannot be stored.
 */
#pragma once

#include "http/caching/search.h"

enum fill_state {
    FILL_ASKING,
    FILL_STORING,
    FILL_STORED,
    FILL_CONFIRMED, /* The origin said 304. `response` is the stale copy's, brought up to date. */
    FILL_PASSING,   /* The body after `store.written` is for fill_pull. */
    FILL_FAILED,
};

struct fill {
    /* For its visitor, who is woken when `state` changes. */
    enum fill_state state;
    struct http_response response;
    bool has_response;
    bool is_storable; /* By its head, whether or not there is room. */
    uint64_t body_id;
    struct cache_fill store;
    struct fetch fetch;

    struct timer *visitor; /* NULL once that has left. */
    struct timer wake;
    struct cache_waiter waiter;
    struct arena arena;
    struct http_request request;
    struct route route;
    struct cache_settings settings;
    struct cache_occasion occasion;
    struct purge_stamp stamp;
    uint64_t family;
    struct stored_copy stale;
    bool is_conditional;
    bool was_passing;
    struct buffer backlog; /* Fetched, and not taken by the storage. */
    bool has_ended;
};

/* Claims the search's key and asks the origin, conditionally if the search has a copy. */
enum cache_claim fill_begin(const struct search *search, const struct cache_object *replaced, struct fill **begun);

/* Whether one more may go on without a visitor. */
bool fill_may_be_left(const struct exchange *exchange);

/* The visitor's last call. The fill goes on if it is of use to the cache, and may. */
void fill_leave(struct fill *fill);

/* As fetch_next, while it is PASSING. */
enum http_event fill_pull(struct fill *fill, size_t room, struct bytes *data);

/* Whether a stale copy that allows it may take this response's place (RFC 5861, 4). */
static inline bool status_is_outage(unsigned status)
{
    return status == 500 || (status >= 502 && status <= 504) || (status >= 520 && status <= 530);
}

/* fetch_advance and fetch_next, until there is an event or nothing moves. */
enum http_event fetch_drive(struct fetch *fetch, size_t room, struct bytes *data);
