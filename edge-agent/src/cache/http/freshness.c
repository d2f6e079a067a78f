#include "cache/http/freshness.h"

#include "base/writer.h"
#include "cache/http/date.h"
#include "cache/http/directives.h"
#include "cache/http/extensions.h"
#include "cache/http/selector.h"

enum {
    NO_LIFETIME = -1,
    MINUTE = 60,
    CLOCK_TOLERANCE_MS = 2000,
};

/* Cloudflare's, for a response that names none. */
static int64_t default_lifetime(unsigned status)
{
    switch (status) {
    case 200:
    case 301:
        return 120 * MINUTE;
    case 302:
    case 303:
        return 20 * MINUTE;
    case 404:
    case 410:
        return 3 * MINUTE;
    default:
        return NO_LIFETIME;
    }
}

/* These answer something in the request that is not in its key. Stored, one visitor's mistake would be everybody's. */
static bool is_about_the_request(unsigned status)
{
    return status < 200 || status == 206 || status == 304 || status == 401 || status == 407 || status == 408 ||
           (status >= 411 && status <= 413) || (status >= 415 && status <= 417) || status == 421 ||
           (status >= 425 && status <= 431) || status == 511;
}

/* Those of RFC 9110, 15. */
static bool is_understood(unsigned status)
{
    return (status >= 200 && status <= 205) || (status >= 300 && status <= 308) || (status >= 400 && status <= 417) ||
           status == 422 || (status >= 500 && status <= 505);
}

static int64_t clamp_seconds(int64_t seconds)
{
    return seconds < 0 ? 0 : seconds < MAX_DELTA_SECONDS ? seconds : MAX_DELTA_SECONDS;
}

static int64_t lifetime_by_expires(const struct http_fields *fields, int64_t now)
{
    int64_t expires, date;
    if (!http_fields_named(fields, BYTES("Expires")))
        return NO_LIFETIME;
    if (!http_date_of_field(fields, BYTES("Expires"), &expires))
        return 0;
    return clamp_seconds(expires - (http_date_of_field(fields, BYTES("Date"), &date) ? date : now / 1000));
}

static int64_t stated_lifetime(const struct directives *said, const struct http_fields *fields, int64_t now)
{
    if (said->no_cache)
        return 0;
    if (said->s_maxage != DIRECTIVE_ABSENT)
        return said->s_maxage;
    if (said->max_age != DIRECTIVE_ABSENT)
        return said->max_age;
    return said->is_targeted ? NO_LIFETIME : lifetime_by_expires(fields, now);
}

/* The first member counts (RFC 9111, 5.1). A second field, or one that cannot be read, could mean any age. */
static int64_t stated_age(const struct http_fields *fields)
{
    size_t at = 0;
    struct bytes list, another;
    if (!http_fields_next_named(fields, BYTES("Age"), &at, &list))
        return 0;
    if (http_fields_next_named(fields, BYTES("Age"), &at, &another))
        return MAX_DELTA_SECONDS;
    int64_t seconds;
    return delta_seconds_read(http_trim(bytes_take_until(&list, ',')), &seconds) ? seconds : MAX_DELTA_SECONDS;
}

/* What a zone's rule says in the origin's place: seconds, or else NO_LIFETIME. */
static int64_t imposed_lifetime(const struct cache_settings *settings, const struct status_ttl *by_status,
                                unsigned status)
{
    if (by_status)
        return by_status->seconds;
    /* A rule that names no status does not mean to keep an outage for a month. */
    bool is_covered = status < 400 || status == 404 || status == 410;
    return settings->edge_ttl.mode == TTL_OVERRIDE_ORIGIN && is_covered ? (int64_t)settings->edge_ttl.seconds
                                                                        : NO_LIFETIME;
}

static int64_t assumed_lifetime(const struct cache_occasion *occasion, const struct http_response *response)
{
    const struct cache_settings *settings = occasion->settings;
    /* A site's "not found" page shows who is signed in as much as any other. */
    bool is_disguised_page = settings->eligibility == CACHE_BY_EXTENSION &&
                             (response->status == 200 || occasion->has_cookie) &&
                             type_is_dynamic(http_fields_value(&response->fields, FIELD_CONTENT_TYPE));
    if (is_disguised_page || settings->edge_ttl.mode == TTL_BYPASS_BY_DEFAULT)
        return NO_LIFETIME;
    return default_lifetime(response->status);
}

static bool is_fit_to_store(const struct cache_occasion *occasion, const struct http_response *response)
{
    const struct http_fields *fields = &response->fields;
    if (is_about_the_request(response->status) || !selector_can_follow(fields) ||
        http_fields_count_token(fields, FIELD_CONTENT_TYPE, BYTES("text/event-stream")) ||
        http_fields_count_token(fields, FIELD_CONTENT_TYPE, BYTES("multipart/x-mixed-replace")))
        return false;
    return !occasion->settings->has_deception_armor || response->status != 200 ||
           !target_contradicts_type(occasion->target, http_fields_value(fields, FIELD_CONTENT_TYPE));
}

static bool sets_cookie(const struct directives *said, const struct http_fields *response)
{
    const struct http_field *found = http_fields_named(response, BYTES("Set-Cookie"));
    if (!found)
        return false;
    struct http_field cookie = *found;
    struct http_fields left = {.items = &cookie, .count = 1, .capacity = 1};
    directives_remove_named_fields(said, response, &left);
    return left.count;
}

static bool origin_allows_storing(const struct directives *said, const struct http_response *response)
{
    bool is_forbidden = said->must_understand ? !is_understood(response->status) : said->no_store;
    return !is_forbidden && !said->is_private && !sets_cookie(said, &response->fields);
}

/* RFC 9111, 3.5. Leave to share only after asking again does not cover a lifetime that the edge has chosen. */
static bool origin_allows_sharing(const struct directives *said, int64_t stated, bool is_overridden)
{
    if (said->is_private || said->no_store || (is_overridden && !stated))
        return false;
    return said->is_public || said->s_maxage != DIRECTIVE_ABSENT || (said->must_revalidate && stated != NO_LIFETIME);
}

bool freshness_judge(const struct cache_occasion *occasion, const struct http_response *response,
                     struct freshness *freshness)
{
    const struct http_fields *fields = &response->fields;
    const struct status_ttl *by_status = cache_settings_status_ttl(occasion->settings, response->status);
    struct directives said = directives_for_edge(fields);
    int64_t stated = stated_lifetime(&said, fields, occasion->answered_at);
    int64_t lifetime = imposed_lifetime(occasion->settings, by_status, response->status);
    *freshness = (struct freshness){
        .received_at = occasion->answered_at,
        .suits_credentials = origin_allows_sharing(&said, stated, lifetime > 0),
    };
    if (!is_fit_to_store(occasion, response) || (by_status && by_status->seconds == STATUS_TTL_NO_STORE) ||
        (occasion->has_credentials && !freshness->suits_credentials))
        return false;

    if (lifetime == NO_LIFETIME) {
        if (!origin_allows_storing(&said, response))
            return false;
        lifetime = stated;
        if (lifetime == NO_LIFETIME && (lifetime = assumed_lifetime(occasion, response)) == NO_LIFETIME)
            return false;
        /* Date plays no part, so that an origin whose clock is slow can still be cached (RFC 9111, 4.2.3). */
        int64_t delay = occasion->answered_at - occasion->asked_at;
        freshness->initial_age = stated_age(fields) * 1000 + (delay > 0 ? delay : 0);
    }
    freshness->lifetime = (uint32_t)lifetime;
    if (!said.no_cache && !said.must_revalidate && !said.proxy_revalidate && said.s_maxage == DIRECTIVE_ABSENT) {
        freshness->while_revalidating = (uint32_t)clamp_seconds(said.stale_while_revalidate);
        freshness->if_error = (uint32_t)clamp_seconds(said.stale_if_error);
    }
    return lifetime || freshness->while_revalidating || freshness->if_error ||
           http_fields_named(fields, BYTES("ETag")) || http_fields_named(fields, BYTES("Last-Modified"));
}

void freshness_remove_personal(const struct http_fields *response, struct http_fields *copy)
{
    struct directives said = directives_for_edge(response);
    directives_remove_named_fields(&said, response, copy);
    http_fields_remove_named(copy, BYTES("Set-Cookie"));
    http_fields_remove_named(copy, BYTES("Authentication-Info"));
    http_fields_remove_named(copy, BYTES("Proxy-Authentication-Info"));
}

int64_t freshness_age(const struct freshness *freshness, int64_t now)
{
    int64_t resident = now - freshness->received_at;
    /* After the clock has been set back, there is no telling. */
    if (resident < -CLOCK_TOLERANCE_MS)
        return 2 * MAX_DELTA_SECONDS * 1000;
    return freshness->initial_age + (resident > 0 ? resident : 0);
}

bool freshness_lasts(const struct freshness *freshness, uint32_t grace, int64_t now)
{
    return freshness_age(freshness, now) < ((int64_t)freshness->lifetime + grace) * 1000;
}

static bool origin_asks_for_less(const struct directives *said, const struct http_fields *response, uint32_t seconds)
{
    if (said->no_store || said->no_cache || said->is_private)
        return false;
    return (said->max_age != DIRECTIVE_ABSENT ? said->max_age : lifetime_by_expires(response, 0)) < seconds;
}

bool freshness_tell_browser(struct cache_ttl ttl, bool is_storable, struct arena *arena, struct http_fields *response)
{
    if (ttl.mode == TTL_RESPECT_ORIGIN)
        return true;
    struct directives said = directives_for_browser(response);
    bool is_silent = said.max_age == DIRECTIVE_ABSENT && !http_fields_named(response, BYTES("Expires"));
    struct bytes value = BYTES("no-store");
    if (ttl.mode == TTL_OVERRIDE_ORIGIN || ttl.mode == TTL_AT_LEAST) {
        if (!is_storable || (ttl.mode == TTL_AT_LEAST && !origin_asks_for_less(&said, response, ttl.seconds)))
            return true;
        size_t size = sizeof "private, max-age=4294967295, no-transform";
        struct writer text = writer_on(arena_allocate(arena, size), size);
        if (!text.data)
            return false;
        write_text(&text, said.is_private ? "private, max-age=" : said.is_public ? "public, max-age=" : "max-age=");
        write_decimal(&text, ttl.seconds);
        write_text(&text, said.no_transform ? ", no-transform" : "");
        value = writer_bytes(&text);
    } else if (ttl.mode == TTL_BYPASS_BY_DEFAULT && !is_silent) {
        return true;
    } else if (said.no_transform) {
        value = BYTES("no-store, no-transform");
    }
    http_fields_remove_named(response, BYTES("Expires"));
    http_fields_replace(response, BYTES("Cache-Control"), value);
    return true;
}
