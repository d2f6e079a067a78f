/* Why a request got no answer from its origin, and the page that says so. */
#pragma once

#include "base/arena.h"
#include "base/writer.h"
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
    FAILURE_MISDIRECTED,
    FAILURE_CERTIFICATE_NEEDED,
    FAILURE_CERTIFICATE_UNTRUSTED,
    FAILURE_CERTIFICATE_OUT_OF_DATE,
    FAILURE_CERTIFICATE_REVOKED,
    FAILURE_AMBIGUOUS_PATH,
    FAILURE_AMBIGUOUS_BODY,

    FAILURE_UNKNOWN_HOST,
    FAILURE_FORBIDDEN_ORIGIN,
    FAILURE_EDGE_BUSY,
    FAILURE_ZONE_BUSY,
    FAILURE_LOOP,
    FAILURE_MAINTENANCE,
    FAILURE_BLOCKED,
    FAILURE_RATE_LIMITED,
    FAILURE_FIREWALL_UNAVAILABLE,
    FAILURE_FIREWALL_BUSY,
    FAILURE_FIREWALL_LOADING,
    FAILURE_RULES_UNAVAILABLE,
    FAILURE_RULES_EXHAUSTED,
    FAILURE_RULES_HEAD_TOO_LARGE,

    FAILURE_REDIRECT_LOOP,
    FAILURE_ORIGIN_MALFORMED,
    FAILURE_ORIGIN_HEAD_TOO_LARGE,
    FAILURE_ORIGIN_HUNG_UP,
    FAILURE_ORIGIN_REFUSED,
    FAILURE_ORIGIN_CONNECT_TIMEOUT,
    FAILURE_ORIGIN_UNREACHABLE,
    FAILURE_ORIGIN_TOO_SLOW,
    FAILURE_ORIGIN_UNRESOLVED,
    FAILURE_NO_ORIGIN,

    FAILURE_ORIGIN_NOT_TLS,
    FAILURE_ORIGIN_OLD_TLS,
    FAILURE_ORIGIN_UNKNOWN_NAME,
    FAILURE_ORIGIN_WANTS_CERTIFICATE,
    FAILURE_ORIGIN_REJECTS_CERTIFICATE,
    FAILURE_ORIGIN_HANDSHAKE_TIMEOUT,
    FAILURE_ORIGIN_HANDSHAKE,
    FAILURE_ORIGIN_SELF_SIGNED,
    FAILURE_ORIGIN_UNKNOWN_ISSUER,
    FAILURE_ORIGIN_EXPIRED,
    FAILURE_ORIGIN_NOT_YET_VALID,
    FAILURE_ORIGIN_MISNAMED,
    FAILURE_ORIGIN_REVOKED,
    FAILURE_ORIGIN_WEAK_CERTIFICATE,
    FAILURE_ORIGIN_INVALID_CERTIFICATE,
};

bool http_failure_is_origins(enum http_failure failure);

/* Whether the edge could not do its own part, rather than doing as a site's settings or its origin's address demand. */
bool http_failure_is_own(enum http_failure failure);

/* The title and the explanation, as an element for someone else's page. */
void http_write_explanation(struct writer *page, enum http_failure failure);

/* Makes the whole response. `request` needs only its ray. Fails only for lack of memory. */
bool http_explain_failure(enum http_failure failure, const struct http_request *request, struct arena *arena,
                          struct http_response *response, struct bytes *page);
