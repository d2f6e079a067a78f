/* A visitor's preconditions and range, answered from a whole response (RFC 9110, 13 and 14; RFC 9111, 4.3). */
#pragma once

#include "base/arena.h"
#include "http/message.h"

/* The part of a body that the visitor gets. */
struct body_span {
    uint64_t start;
    uint64_t end; /* UINT64_MAX if the length is not known. */
};

/* Whether the request may be answered with less than a whole body. */
bool conditions_are_present(const struct http_fields *request);

/* Makes it a request for the whole, present response. */
void conditions_remove(struct http_fields *request);

/*
 * Turns a whole response into the answer to this GET or HEAD: a 304, a 206, a 416, or itself. A request for several
 * ranges, or for a range of a body whose length is not known, gets the whole. Fails only for lack of memory.
 */
bool conditions_answer(const struct http_request *request, struct arena *arena, struct http_response *response,
                       struct body_span *span);

/* What If-Range may name: a strong ETag, or else a Last-Modified well before the Date. Empty if there is neither. */
struct bytes strong_validator_of(const struct http_fields *response);

/* Where a 206 starts, and the length of the whole. Fails unless it runs to the end. */
bool content_range_read_tail(const struct http_fields *response, uint64_t *start, uint64_t *length);
