/*
 * One visitor's part of a body. It comes from the storage while that has it, and then from the origin: by the
 * visitor's own fill if that could not store the rest, or else by asking again for the same body.
 */
#pragma once

#include "cache/http/conditions.h"
#include "http/caching/fill.h"

struct reading {
    struct exchange *exchange;
    struct cache_object object;
    struct fill *fill;     /* The visitor's own, if this is its body. */
    struct body_span span; /* What remains. */
    struct cache_waiter waiter;
    struct buffer given;
    uint64_t passed; /* By `fill`. */

    /* What tells whether the origin still has this body. */
    unsigned status;
    struct http_body whole;
    struct bytes validator;
    struct bytes etag;
    struct bytes coding;
    bool keeps_checksum;
    uint32_t checksum; /* Of all before `span`. */
    struct resumption *resumption;
};

/* Makes the exchange's response, which is whole, the answer to its request. Fails only for lack of memory. */
bool reading_begin(struct reading *reading, struct exchange *exchange, const struct cache_object *object,
                   struct fill *fill);

/* Whether a range begins so far beyond what has been fetched that the origin would answer it sooner. */
bool reading_is_far_ahead(struct reading *reading);

/* As fetch_next, after the head. A failure is left in the exchange's `fetch`. */
enum http_event reading_next(struct reading *reading, size_t room, struct bytes *data);

/* Harmless if it is all zero, or has stopped. */
void reading_stop(struct reading *reading);
