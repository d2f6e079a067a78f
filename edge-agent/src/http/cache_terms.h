/* What the cache asks about a request: what its zone has set, and whether an object has been purged. */
#pragma once

#include "cache_rules/settings.h"
#include "http/exchange.h"
#include "purge/stamp.h"

/* Points only into the exchange's arena. */
struct cache_terms {
    struct cache_settings settings;
    struct purge_stamp stamp; /* For whatever is fetched from now on. A 304 leaves an object the stamp that it had. */
};

/* For a request phase, once the target and the fields are as the zone's rules leave them. It never pauses. */
enum http_failure cache_terms_find(struct exchange *exchange, struct cache_terms *terms);

/*
 * Whether this request must treat an object with its key as absent: neither serve it, fresh or stale, nor revalidate
 * it. `tags` is the object's Cache-Tag fields, joined by commas. It may be called with or without the exchange's view.
 *
 * If the answer is no, it may raise `stamp->checked`. Write that back to spare later requests the look-ups. For a fill
 * whose head has yet to come, ask with no tags and a copy of the stamp before joining, and again once it has come.
 */
bool cache_terms_is_purged(struct exchange *exchange, const struct cache_terms *terms, struct purge_stamp *stamp,
                           struct bytes tags);
