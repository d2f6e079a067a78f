/* What in a request ties it to an origin: the edge's cookie, or the headers that the balancer names. */
#pragma once

#include "http/message.h"
#include "store/balancing.h"

enum {
    AFFINITY_MAX_COOKIES = 4,
    AFFINITY_MAX_SET_COOKIE = 160,
};

/* It tells a visitor nothing about the origin, and holds on every edge. */
struct affinity_cookie {
    uint8_t origin_key[8];
    uint8_t expires_at[8];
    uint8_t seal[8];
};

/* The well-formed ones that have not expired. Times here are seconds since 1970. */
size_t affinity_read_cookies(const struct http_fields *fields, uint64_t now,
                             struct affinity_cookie cookies[static AFFINITY_MAX_COOKIES]);

/* Whether this balancer gave the cookie out, for this origin. */
bool affinity_cookie_names(const struct affinity_cookie *cookie, const uint8_t *balancer_id,
                           const struct pool_origin *origin);

/* The value of a Set-Cookie field. */
void affinity_write_cookie(struct writer *writer, const struct store_affinity *affinity, const uint8_t *balancer_id,
                           const struct pool_origin *origin, bool is_https, uint64_t now);

/* Fails if the request has too few of the headers. */
bool affinity_hash_headers(const struct store_affinity *affinity, const struct http_fields *fields, uint64_t *hash);
