/* What a zone's settings and cache rules come to for one request. */
#pragma once

#include "base/bytes.h"

enum cache_eligibility {
    CACHE_BY_EXTENSION,
    CACHE_ELIGIBLE,
    CACHE_INELIGIBLE, /* By a rule, or by the zone's level. */
    CACHE_SUSPENDED,  /* It would be one of the first two, but development mode is on. */
};

enum ttl_mode {
    TTL_RESPECT_ORIGIN,
    TTL_OVERRIDE_ORIGIN,   /* `seconds`, whatever the origin says. */
    TTL_BYPASS_BY_DEFAULT, /* The origin's lifetime. If it gives none, the response is not to be kept. */
    TTL_BYPASS,            /* Only for browsers: they are told not to keep it. */
    TTL_AT_LEAST,          /* Only for browsers: `seconds`, unless the origin's lifetime is longer. */
};

struct cache_ttl {
    enum ttl_mode mode;
    uint32_t seconds;
};

enum {
    STATUS_TTL_NO_STORE = -1
};

struct status_ttl {
    uint16_t first;
    uint16_t last;
    int32_t seconds; /* 0 is stored but always revalidated. */
};

/* With `key_target` the request's own and all else zero, it is that of a zone which has set nothing. */
struct cache_settings {
    enum cache_eligibility eligibility;
    struct cache_ttl edge_ttl;
    const struct status_ttl *status_ttls; /* The first that fits takes the place of `edge_ttl`. */
    size_t status_ttl_count;
    struct cache_ttl browser_ttl;
    bool forbids_stale_while_updating;
    bool has_deception_armor; /* Store nothing whose Content-Type contradicts its extension. */

    struct bytes key_target; /* Stands for the target in the key. Only its query can differ. */
    struct bytes key_extra;  /* One more part of the key. Requests that rules tell apart never have the same. */
};

static inline const struct status_ttl *cache_settings_status_ttl(const struct cache_settings *settings, unsigned status)
{
    for (size_t i = 0; i < settings->status_ttl_count; i++)
        if (settings->status_ttls[i].first <= status && status <= settings->status_ttls[i].last)
            return &settings->status_ttls[i];
    return NULL;
}
