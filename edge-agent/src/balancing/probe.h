/* One attempt of a monitor at one origin. It dials and fetches as a request does, so the same guard and parser apply.
 */
#pragma once

#include "balancing/findings.h"
#include "http/origin/fetch.h"
#include "store/balancing.h"

enum {
    PROBE_MAX_TIMEOUT_MS = 60 * 1000,
    PROBE_BODY_SIZE = 10 * 1024,
};

/* Zero it and set the first two. */
struct probe {
    struct proxy *proxy;
    /* Called once, from the loop, when `result` is known. It may clear the probe and free it. */
    void (*on_end)(struct probe *probe);

    const Selvedge__Monitor *monitor;
    struct check_result result;

    struct arena arena;
    struct route route;
    struct http_request request;
    struct http_response response;
    struct fetch fetch; /* Over TCP, only its dial. */
    struct writer body;
    struct timer wake;
    struct timer deadline;
    uint64_t started_at;
    bool has_started;
};

/* Copies all that it needs, and starts at the loop's next turn. Fails when memory runs out; clear it either way. */
bool probe_begin(struct probe *probe, const struct store_view *view, const uint8_t *organization_id,
                 const struct store_pool *pool, const struct pool_origin *origin);

void probe_clear(struct probe *probe);
