/* What became of one request. */
#pragma once

#include "http/message.h"
#include "stats/privacy.h"

enum {
    STATUS_VISITOR_LEFT = 499
};

struct request_outcome {
    const uint8_t *zone_id; /* NULL if its host is no zone's. */
    const uint8_t *organization_id;
    const struct http_request *request;
    const struct http_response *response; /* NULL if the visitor left before it. */
    const struct bytes *target;           /* As the visitor sent it. */
    const struct ip_address *client;
    uint64_t began_at; /* In microseconds, on the monotonic clock. */
    uint64_t origin_microseconds;
    uint64_t bytes;
    unsigned status;
    enum address_privacy privacy;
    bool is_cached;
    bool is_threat;
};

static inline struct bytes outcome_path(const struct request_outcome *outcome)
{
    struct bytes target = *outcome->target;
    return bytes_take_until(&target, '?');
}
