/* Why a request got no answer from its origin, and the page that says so. */
#pragma once

#include "base/arena.h"
#include "http/message.h"

enum http_failure {
    FAILURE_NONE,

    FAILURE_MALFORMED,
    FAILURE_BAD_HOST,
    FAILURE_BAD_FRAMING,
    FAILURE_HEAD_TOO_LARGE,
    FAILURE_VISITOR_TOO_SLOW,
    FAILURE_EXPECTATION,
    FAILURE_METHOD,
    FAILURE_VERSION,

    FAILURE_UNKNOWN_HOST,
    FAILURE_FORBIDDEN_ORIGIN,
    FAILURE_EDGE_BUSY,
    FAILURE_ZONE_BUSY,
    FAILURE_LOOP,

    FAILURE_ORIGIN_MALFORMED,
    FAILURE_ORIGIN_HEAD_TOO_LARGE,
    FAILURE_ORIGIN_HUNG_UP,
    FAILURE_ORIGIN_REFUSED,
    FAILURE_ORIGIN_CONNECT_TIMEOUT,
    FAILURE_ORIGIN_UNREACHABLE,
    FAILURE_ORIGIN_TOO_SLOW,
    FAILURE_ORIGIN_UNRESOLVED,
};

/* Makes the whole response. `request` needs only its ray. Fails only for lack of memory. */
bool http_explain_failure(enum http_failure failure, const struct http_request *request, struct arena *arena,
                          struct http_response *response, struct bytes *page);
