/* Whether a response may be stored, and for how long it may then be used (RFC 9111, 3 and 4.2; RFC 5861). */
#pragma once

#include "base/arena.h"
#include "cache_rules/settings.h"
#include "http/message.h"

/* What is known of a request when its response is judged. */
struct cache_occasion {
    const struct cache_settings *settings;
    struct bytes target;
    bool has_credentials;
    bool has_cookie;
    int64_t asked_at; /* These two in milliseconds since 1970. */
    int64_t answered_at;
};

struct freshness {
    int64_t received_at; /* These two in milliseconds. */
    int64_t initial_age;
    uint32_t lifetime; /* These three in seconds. The last two begin where the lifetime ends. */
    uint32_t while_revalidating;
    uint32_t if_error;
    bool suits_credentials; /* The origin has said that it is the same for those who sign in. */
};

/* Fails if the response must not be stored, or could never be used again. */
bool freshness_judge(const struct cache_occasion *occasion, const struct http_response *response,
                     struct freshness *freshness);

/* Removes from a copy of a storable response's fields those that were meant for one visitor. */
void freshness_remove_personal(const struct http_fields *response, struct http_fields *copy);

/* In milliseconds, like `now`. */
int64_t freshness_age(const struct freshness *freshness, int64_t now);

/* Whether it is younger than its lifetime and `grace` seconds more. */
bool freshness_lasts(const struct freshness *freshness, uint32_t grace, int64_t now);

/* Rewrites what browsers are told about a response. Fails only for lack of memory. */
bool freshness_tell_browser(struct cache_ttl ttl, bool is_storable, struct arena *arena, struct http_fields *response);
