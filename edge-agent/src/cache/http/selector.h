/* What tells one variant of a URL from another (RFC 9111, 4.1). */
#pragma once

#include "cache_rules/settings.h"
#include "http/message.h"
#include "store/digest.h"

enum {
    MAX_VARY_NAMES = 32
};

/* False if no request could be matched to this response: it varies by `*`, or by too many fields. */
bool selector_can_follow(const struct http_fields *response);

/*
 * Two requests get the same selector only if `response`, fetched for one, may answer the other. It covers the fields
 * that the response varies by, those that origins heed without saying so, and the rules that decide what is stored.
 * Fails if `response` cannot be followed, or for lack of memory.
 */
bool selector_make(const struct http_fields *request, const struct http_fields *response,
                   const struct cache_settings *settings, struct digest *selector);

/* The one spelling of Accept-Encoding that stands for all which accept the same codings. */
struct bytes selector_accepted_codings(const struct http_fields *request);
