/*
 * Compressed copies of cached bodies. Each is an object of its own in the cache's storage, under the id of the body
 * that it was made from. Only a response with that very body leads to it, so it needs neither a purge nor an age.
 */
#pragma once

#include "cache/storage.h"
#include "http/body/coding.h"
#include "http/exchange.h"

/* Whether the response is a cached body that no stage changes, and which. */
bool variant_is_possible(const struct exchange *exchange, struct digest *body_id);

/*
 * Makes the copy the response's body and gives its length, or else has it made and kept as the body is sent. Fails,
 * with the response as it was, while another request makes it, while it comes from the disk, and at a limit.
 */
bool variant_send(struct exchange *exchange, const struct digest *body_id, enum content_coding coding,
                  uint64_t *length);
