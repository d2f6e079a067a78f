/*
 * The cache, as an exchange sees it. It stands in for the origin: what it gives is the origin's response, live or
 * stored, and passes every response phase.
 */
#pragma once

#include "http/exchange.h"

/* The request phase that sets `exchange->caching`, if the cache has a say. Rules must have made their changes. */
enum http_failure caching_prepare(struct exchange *exchange);

/* These take the place of fetch_start, fetch_next and fetch_stop, and leave a failure in `exchange->fetch`. */
void caching_start(struct exchange *exchange);
enum http_event caching_next(struct exchange *exchange, size_t room, struct bytes *data);
void caching_stop(struct exchange *exchange);

/* Once, as the exchange is destroyed. */
void caching_end(struct exchange *exchange);

/* For the origin's final head, whether or not the cache had a say. Also removes what was for the edge alone. */
void caching_add_status(struct exchange *exchange);

/* Whether the response came without this request going to the origin. */
bool caching_spared_origin(const struct exchange *exchange);

/* Whether the body came from the storage, even if the origin was asked about it. */
bool caching_served_copy(const struct exchange *exchange);

/*
 * Fails unless the response is the whole body of an object that is stored, or being stored. `id` is new whenever that
 * body is fetched again, and stays over a 304.
 */
bool caching_identify_body(const struct exchange *exchange, struct digest *id);
