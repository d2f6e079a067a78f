/* The heads that the cache makes from other heads. Each function fails only for lack of memory. */
#pragma once

#include "base/arena.h"
#include "cache/http/record.h"

/* With their fields' text, and with room for the edge's own. */
bool heads_copy_response(struct http_response *to, const struct http_response *from, struct arena *arena);

/* The request whose answer will serve all who share `from`'s selector: a GET for the whole, in one spelling. */
bool heads_make_shared_request(struct http_request *to, const struct http_request *from, struct arena *arena);

/* Asks whether `stored` still holds. Tells whether it has anything to ask by. */
bool heads_add_validators(struct http_fields *request, const struct http_fields *stored);

/* Whether a 304 is about other bytes than the stored ones, as from an origin that went by the date (RFC 9111, 4.3.4).
 */
bool heads_name_other_bytes(const struct http_fields *not_modified, const struct http_fields *stored);

/* Makes of a 304 the stored response as it now stands (RFC 9111, 3.2). It points into both. */
bool heads_merge(struct http_response *not_modified, const struct record *stored, struct arena *arena);

/* The target that a Location or Content-Location names. Empty if that is on another site (RFC 9111, 4.4). */
struct bytes heads_resolve_reference(const struct http_request *request, struct bytes reference, struct arena *arena);
