/* The head of a stored object: a response without its body, and what the cache knows about it. */
#pragma once

#include "base/arena.h"
#include "base/writer.h"
#include "cache/http/freshness.h"
#include "purge/stamp.h"
#include "store/digest.h"

/*
 * A URL's key holds the first variant that was fetched. Any other lies under a key that is made from the first one's
 * `family` and its own selector, so a URL that does not vary takes one look-up, and removing the first removes all.
 */
struct record {
    struct freshness freshness;
    struct purge_stamp stamp; /* `checked` is not written: the storage keeps it, where it can be changed. */
    uint64_t family;
    uint64_t body_id; /* New for each body, and kept over a 304. */
    struct digest selector;
    struct bytes tags;
    struct http_response response; /* Without `body`. */
};

/* It says only that the last response could not be stored, so that nobody waits for the next. */
static inline bool record_is_pass(const struct record *record)
{
    return !record->response.status;
}

/* Takes `tags` from the response's Cache-Tag fields. Fails if the head is larger than an origin's may be. */
bool record_write(struct writer *out, const struct record *record);

/* The record points into `head`. Fails on anything that record_write did not write, and for lack of memory. */
bool record_read(struct bytes head, struct arena *arena, struct record *record);
