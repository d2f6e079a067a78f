/* What a response's Cache-Control says to a shared cache (RFC 9111, 5.2.2; RFC 5861; RFC 9213). */
#pragma once

#include "http/message.h"

/* RFC 9111, 1.2.2: what any greater number of seconds counts as. */
#define MAX_DELTA_SECONDS (INT64_C(1) << 31)

enum {
    DIRECTIVE_ABSENT = -1
};

struct directives {
    struct bytes source; /* The name of the field that they are from. */
    bool is_targeted;    /* That field speaks to CDNs alone, and Expires then does not count. */
    bool no_store;
    bool no_cache; /* This and the next are set only by the form without field names. */
    bool is_private;
    bool is_public;
    bool must_revalidate;
    bool proxy_revalidate;
    bool must_understand;
    bool no_transform;
    /* Seconds, or DIRECTIVE_ABSENT. One that is malformed is 0, and the least of several counts. */
    int64_t max_age;
    int64_t s_maxage;
    int64_t stale_while_revalidate;
    int64_t stale_if_error;
};

/* From the first present of Cloudflare-CDN-Cache-Control, CDN-Cache-Control and Cache-Control. */
struct directives directives_for_edge(const struct http_fields *response);
struct directives directives_for_browser(const struct http_fields *response);

/* Removes the fields that `private="…"` and `no-cache="…"` name, and so keep from other visitors. */
void directives_remove_named_fields(const struct directives *directives, const struct http_fields *response,
                                    struct http_fields *from);

/* Plain digits, however many. */
bool delta_seconds_read(struct bytes text, int64_t *seconds);
