#include "challenge/visit.h"

#include "challenge/keys.h"
#include "challenge/text.h"

#include <time.h>

#define COOKIE_NAME "cf_clearance"

enum {
    DEFAULT_CLEARANCE_SECONDS = 1800,
    /* A browser may hold one for each scheme and each enclosing zone. More would only cost time. */
    MAX_COOKIES_TRIED = 6,
    REPLY_FIELDS = 2 + 3 + HTTP_SPARE_FIELDS,
};

bool visit_is_ready(struct challenge_visit *visit)
{
    visit->now = (uint64_t)time(NULL);
    if (!held_keys_are_coming(visit->now / DAY_SECONDS))
        return true;
    held_keys_await(visit);
    return false;
}

static struct bearer visit_bearer(const struct challenge_visit *visit)
{
    struct bytes agent = http_fields_value_named(&visit->request->fields, BYTES("User-Agent"));
    return (struct bearer){visit->zone_id, visit->client, agent};
}

bool visit_make_stamp(const struct challenge_visit *visit, enum stamp_purpose purpose, struct stamp stamp,
                      uint8_t sealed[static STAMP_SIZE])
{
    const struct secret *key = held_day_key(stamp.time / DAY_SECONDS);
    struct bearer bearer = visit_bearer(visit);
    return key && stamp_make(key, purpose, &bearer, stamp, sealed);
}

bool visit_accepts_stamp(const struct challenge_visit *visit, enum stamp_purpose purpose, uint32_t lifetime,
                         const uint8_t sealed[static STAMP_SIZE])
{
    struct stamp stamp = stamp_read(sealed);
    const struct secret *key = held_day_key(stamp.time / DAY_SECONDS);
    struct bearer bearer = visit_bearer(visit);
    return key && stamp_is_fresh(stamp, visit->now, lifetime) && stamp_is_genuine(key, purpose, &bearer, sealed);
}

static uint32_t clearance_seconds(const struct challenge_visit *visit)
{
    return visit->clearance_seconds ? visit->clearance_seconds : DEFAULT_CLEARANCE_SECONDS;
}

static size_t read_cookies(const struct http_fields *fields, uint8_t sealed[static MAX_COOKIES_TRIED][STAMP_SIZE])
{
    size_t count = 0;
    for (const struct http_field *field = fields->items; field < fields->items + fields->count; field++) {
        if (!bytes_equal_ignoring_case(field->name, BYTES("Cookie")))
            continue;
        struct bytes value;
        for (struct bytes rest = field->value;
             count < MAX_COOKIES_TRIED && take_cookie(&rest, BYTES(COOKIE_NAME), &value);)
            count += hex_decode(value, sealed[count], STAMP_SIZE);
    }
    return count;
}

bool visit_has_cookie(const struct challenge_visit *visit)
{
    uint8_t sealed[MAX_COOKIES_TRIED][STAMP_SIZE];
    return read_cookies(&visit->request->fields, sealed) > 0;
}

bool visit_find_clearance(const struct challenge_visit *visit, struct stamp *clearance)
{
    uint8_t sealed[MAX_COOKIES_TRIED][STAMP_SIZE];
    size_t count = read_cookies(&visit->request->fields, sealed);
    *clearance = (struct stamp){0};
    for (size_t i = 0; i < count; i++)
        if (stamp_read(sealed[i]).time > clearance->time &&
            visit_accepts_stamp(visit, STAMP_CLEARANCE, clearance_seconds(visit), sealed[i]))
            *clearance = stamp_read(sealed[i]);
    return clearance->time != 0;
}

bool visit_grant_clearance(struct challenge_visit *visit, struct stamp origin)
{
    uint8_t sealed[STAMP_SIZE];
    if (!visit_make_stamp(visit, STAMP_CLEARANCE, (struct stamp){(uint32_t)visit->now, origin.issuer, origin.serial},
                          sealed))
        return false;
    struct writer cookie = visit_writer(visit, 192 + visit->zone_name.length);
    write_text(&cookie, COOKIE_NAME "=");
    write_hex(&cookie, bytes_of(sealed, STAMP_SIZE));
    write_text(&cookie, "; Max-Age=");
    write_decimal(&cookie, clearance_seconds(visit));
    write_text(&cookie, "; Domain=");
    write_bytes(&cookie, visit->zone_name);
    write_text(&cookie, "; Path=/; HttpOnly; ");
    write_text(&cookie, visit->is_secure ? "SameSite=None; Secure; Partitioned" : "SameSite=Lax");
    if (!cookie.overflowed)
        visit->new_cookie = writer_bytes(&cookie);
    return !cookie.overflowed;
}

struct writer visit_writer(const struct challenge_visit *visit, size_t capacity)
{
    void *room = arena_allocate(visit->arena, capacity);
    return room ? writer_on(room, capacity) : (struct writer){.overflowed = true};
}

enum challenge_progress visit_reply(const struct challenge_visit *visit, struct reply reply,
                                    struct http_response *response, struct bytes *page)
{
    struct http_field *items = arena_allocate(visit->arena, REPLY_FIELDS * sizeof *items);
    if (!items)
        return CHALLENGE_FAILED;
    *response = (struct http_response){
        .status = reply.status,
        .reason = bytes_of_text(reply.reason),
        .fields = {.items = items, .capacity = REPLY_FIELDS},
        .body = {.follows = !http_request_is_head(visit->request), .has_length = true, .length = reply.body.length},
    };
    http_fields_add(&response->fields, FIELD_CONTENT_TYPE, BYTES("Content-Type"), bytes_of_text(reply.content_type));
    http_fields_add(&response->fields, FIELD_OTHER, BYTES("Cache-Control"), BYTES("no-store"));
    *page = response->body.follows ? reply.body : BYTES("");
    return CHALLENGE_ANSWERED;
}
