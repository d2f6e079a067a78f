/* A request that changes something outdates what this edge has stored of it (RFC 9111, 4.4). */
#pragma once

#include "http/cache_terms.h"

bool request_is_unsafe(const struct http_request *request);

/* For the final head of the origin's answer to an unsafe request. */
void invalidate_changed(struct exchange *exchange, const struct cache_settings *settings);
