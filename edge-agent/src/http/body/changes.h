/* Whether the edge may change a body, and what becomes of the head when it does. */
#pragma once

#include "base/arena.h"
#include "http/message.h"

/* Whether the request or the response with these fields says no-transform. */
bool changes_are_forbidden(const struct http_fields *fields);

/* Whether the response has a whole body, or would have but for HEAD, which may be changed. */
bool changes_are_allowed(const struct http_response *response);

/* Digests, and the offer of ranges, hold for the origin's bytes alone. */
void changes_drop_byte_claims(struct http_fields *response);

/* The same, and the length goes and the ETag becomes weak. */
void changes_describe(struct http_response *response, struct arena *arena);

/*
 * For a 304 about a copy that the visitor holds under a weakened ETag. A cache would not apply the strong one to that
 * copy (RFC 9111, 4.3.4). Tells whether it was such a one.
 */
bool changes_describe_unmodified(struct http_response *response, const struct http_fields *request,
                                 struct arena *arena);

/* Adds a name to Vary, unless that covers it. */
void changes_vary_by(struct http_fields *response, struct bytes name);
