#include "http/caching/caching.h"

#include "base/clock.h"
#include "cache/http/directives.h"
#include "cache/http/extensions.h"
#include "cache/http/heads.h"
#include "http/caching/invalidation.h"
#include "http/caching/reading.h"

enum caching_state {
    CACHING_SEARCHING,
    CACHING_AWAITING_FILL,
    CACHING_ASKING, /* By the exchange's own fetch, with the visitor's own request. */
    CACHING_RELAYING,
    CACHING_READING,
    CACHING_OVER,
};

/* Lives in the exchange's arena. */
struct caching {
    enum caching_state state;
    bool is_eligible;
    bool has_spared_origin;
    bool serves_copy;
    const char *status;
    uint64_t body_id; /* 0 unless the response is a whole, stored body. */
    struct search search;
    struct reading reading;
};

static bool is_eligible(const struct http_request *request, const struct cache_settings *settings)
{
    if (!http_request_is_get_or_head(request) || request->wants_websocket)
        return false;
    return settings->eligibility == CACHE_ELIGIBLE ||
           (settings->eligibility != CACHE_INELIGIBLE && target_is_static(request->target));
}

/* A body is in no key, these two conditions are the origin's to judge, and so is what a bad certificate gets. */
static bool is_for_origin_alone(const struct exchange *exchange)
{
    const struct http_request *request = &exchange->request;
    return request->body.follows || http_fields_named(&request->fields, BYTES("If-Match")) ||
           http_fields_named(&request->fields, BYTES("If-Unmodified-Since")) ||
           (exchange->client_verdict != CLIENT_ABSENT && exchange->client_verdict != CLIENT_VALID);
}

enum http_failure caching_prepare(struct exchange *exchange)
{
    const struct http_request *request = &exchange->request;
    if (!exchange->proxy->cache || exchange->proxy->has_left_cache || exchange->off & MODULE(CACHE))
        return FAILURE_NONE;
    struct cache_terms terms;
    enum http_failure failure = cache_terms_find(exchange, &terms);
    if (failure)
        return failure;
    bool may_be_stored = is_eligible(request, &terms.settings);
    if (!may_be_stored && !request_is_unsafe(request))
        return FAILURE_NONE;
    struct caching *caching = exchange->caching = arena_allocate(&exchange->arena, sizeof *caching);
    if (!caching)
        return FAILURE_EDGE_BUSY;
    bool has_credentials = exchange->came_authorized || request->fields.kinds & FIELD_AUTHORIZATION ||
                           exchange->client_verdict == CLIENT_VALID;
    exchange->proxy->cache_users += may_be_stored;
    *caching = (struct caching){
        .is_eligible = may_be_stored,
        .status = may_be_stored ? "BYPASS" : "DYNAMIC",
        .search = {.exchange = exchange, .terms = terms, .has_credentials = has_credentials},
    };
    return FAILURE_NONE;
}

static void let_go(struct caching *caching)
{
    reading_stop(&caching->reading);
    cache_stop_waiting(&caching->search.waiter);
    if (caching->search.fill)
        fill_leave(caching->search.fill);
    caching->search.fill = NULL;
}

void caching_stop(struct exchange *exchange)
{
    let_go(exchange->caching);
    exchange->caching->state = CACHING_OVER;
}

void caching_end(struct exchange *exchange)
{
    exchange->proxy->cache_users -= exchange->caching->is_eligible;
}

static enum http_event ask_origin(struct exchange *exchange)
{
    let_go(exchange->caching);
    exchange->caching->state = CACHING_ASKING;
    exchange->caching->body_id = 0;
    exchange->caching->has_spared_origin = exchange->caching->serves_copy = false;
    fetch_start(&exchange->fetch);
    return HTTP_EVENT_NONE;
}

void caching_start(struct exchange *exchange)
{
    struct caching *caching = exchange->caching;
    if (!caching->is_eligible || caching->search.terms.settings.eligibility == CACHE_SUSPENDED ||
        is_for_origin_alone(exchange) || !search_begin(&caching->search))
        ask_origin(exchange);
}

static enum http_event fail(struct exchange *exchange, enum http_failure failure)
{
    exchange->fetch.failure = failure;
    return HTTP_EVENT_BROKEN;
}

static enum http_event present(struct exchange *exchange, bool is_storable)
{
    struct http_fields *fields = &exchange->response.fields;
    struct cache_ttl ttl = exchange->caching->search.terms.settings.browser_ttl;
    bool is_told =
        freshness_tell_browser(ttl, is_storable && exchange->response.status != 416, &exchange->arena, fields);
    return is_told ? HTTP_EVENT_HEAD : fail(exchange, FAILURE_EDGE_BUSY);
}

static struct http_body body_of(const struct cache_object *object, unsigned status)
{
    bool has_length = object->length != CACHE_UNKNOWN_LENGTH;
    return (struct http_body){
        .follows = object->length,
        .has_length = has_length && status != 204,
        .length = has_length ? object->length : 0,
    };
}

static bool begin_reading(struct exchange *exchange, const struct cache_object *object, struct fill *fill,
                          uint64_t body_id)
{
    struct caching *caching = exchange->caching;
    caching->state = CACHING_READING;
    if (!reading_begin(&caching->reading, exchange, object, fill))
        return false;
    caching->body_id = exchange->response.status == 200 && exchange->response.body.follows ? body_id : 0;
    return true;
}

static bool add_age(struct exchange *exchange, const struct freshness *freshness)
{
    enum {
        MAX_DIGITS = 10
    };
    int64_t age = freshness_age(freshness, clock_milliseconds()) / 1000;
    struct writer text = writer_on(arena_allocate(&exchange->arena, MAX_DIGITS), MAX_DIGITS);
    if (!text.data)
        return false;
    write_decimal(&text, (uint64_t)(age < MAX_DELTA_SECONDS ? age : MAX_DELTA_SECONDS));
    http_fields_replace(&exchange->response.fields, BYTES("Age"), writer_bytes(&text));
    return true;
}

static enum http_event serve_copy(struct exchange *exchange, const char *status)
{
    struct caching *caching = exchange->caching;
    struct stored_copy *copy = &caching->search.copy;
    let_go(caching);
    caching->status = status;
    caching->serves_copy = true;
    exchange->response = copy->record.response;
    exchange->response.body = body_of(&copy->object, exchange->response.status);
    if (!add_age(exchange, &copy->record.freshness) ||
        !begin_reading(exchange, &copy->object, NULL, copy->record.body_id))
        return fail(exchange, FAILURE_EDGE_BUSY);
    if (!copy->is_filling || !reading_is_far_ahead(&caching->reading))
        return present(exchange, true);
    copy->object = (struct cache_object){0};
    caching->status = "MISS";
    return ask_origin(exchange);
}

static enum http_event serve_fill(struct exchange *exchange)
{
    struct caching *caching = exchange->caching;
    struct fill *fill = caching->search.fill;
    struct http_response *response = &exchange->response;
    if (fill->state == FILL_ASKING)
        return HTTP_EVENT_NONE;
    exchange->fetch.microseconds_to_head = fill->fetch.microseconds_to_head;
    bool is_unanswered = !fill->has_response || (fill->state == FILL_FAILED && !fill->store.written);
    bool is_outage = fill->state == FILL_PASSING && status_is_outage(fill->response.status);
    if ((fill->state == FILL_FAILED || is_outage) && search_has_stand_in(&caching->search))
        return serve_copy(exchange, "STALE");
    if (is_unanswered)
        return fail(exchange, fill->fetch.failure);

    bool is_confirmed = fill->state == FILL_CONFIRMED;
    const struct cache_object *object = is_confirmed ? &caching->search.copy.object : &fill->store.object;
    if (!heads_copy_response(response, &fill->response, &exchange->arena))
        return fail(exchange, FAILURE_EDGE_BUSY);
    if (is_confirmed)
        response->body = body_of(object, response->status);
    bool is_kept = fill->is_storable && fill->state != FILL_PASSING;
    if (!begin_reading(exchange, object, is_confirmed ? NULL : fill, is_kept ? fill->body_id : 0))
        return fail(exchange, FAILURE_EDGE_BUSY);
    if (!is_confirmed && reading_is_far_ahead(&caching->reading))
        return ask_origin(exchange);
    caching->serves_copy = is_confirmed;
    if (is_confirmed || !fill->is_storable)
        caching->status = is_confirmed ? "REVALIDATED" : "BYPASS";
    return present(exchange, fill->is_storable);
}

/* The answer to a visitor's own conditions has the fields of the whole, and is judged as that would be. */
static bool would_be_stored(const struct exchange *exchange)
{
    const struct search *search = &exchange->caching->search;
    struct http_response whole = exchange->response;
    whole.status = whole.status == 206 || whole.status == 304 ? 200 : whole.status;
    int64_t now = clock_milliseconds();
    struct cache_occasion occasion = {
        .settings = &search->terms.settings,
        .target = exchange->request.target,
        .has_credentials = search->has_credentials,
        .has_cookie = http_fields_named(&exchange->request.fields, BYTES("Cookie")),
        .asked_at = now,
        .answered_at = now,
    };
    struct freshness freshness;
    return freshness_judge(&occasion, &whole, &freshness);
}

static enum http_event await_origin(struct exchange *exchange, size_t room, struct bytes *data)
{
    struct caching *caching = exchange->caching;
    const struct cache_settings *settings = &caching->search.terms.settings;
    enum http_event event = fetch_drive(&exchange->fetch, room, data);
    bool is_outage =
        event == HTTP_EVENT_BROKEN || (event == HTTP_EVENT_HEAD && status_is_outage(exchange->response.status));
    if (is_outage && search_has_stand_in(&caching->search)) {
        if (!room)
            return HTTP_EVENT_NONE;
        fetch_stop(&exchange->fetch);
        return serve_copy(exchange, "STALE");
    }
    if (event != HTTP_EVENT_HEAD)
        return event;
    caching->state = CACHING_RELAYING;
    if (!caching->is_eligible) {
        invalidate_changed(exchange, settings);
        return event;
    }
    bool is_storable =
        settings->eligibility != CACHE_SUSPENDED && !caching->search.is_passing && would_be_stored(exchange);
    if (!is_storable)
        caching->status = "BYPASS";
    return present(exchange, is_storable);
}

static enum http_event search(struct exchange *exchange)
{
    struct caching *caching = exchange->caching;
    enum finding finding = search_advance(&caching->search);
    if (finding == FINDING_WAIT)
        return HTTP_EVENT_NONE;
    caching->has_spared_origin = finding == FINDING_HIT || finding == FINDING_UPDATING;
    if (caching->has_spared_origin)
        return serve_copy(exchange, finding == FINDING_HIT ? "HIT" : "UPDATING");
    caching->status = caching->search.copy.object.serial ? "EXPIRED" : "MISS";
    if (finding == FINDING_ALONE)
        return ask_origin(exchange);
    caching->state = CACHING_AWAITING_FILL;
    return HTTP_EVENT_NONE;
}

static enum http_event step(struct exchange *exchange, size_t room, struct bytes *data)
{
    switch (exchange->caching->state) {
    case CACHING_SEARCHING:
        return room ? search(exchange) : HTTP_EVENT_NONE;
    case CACHING_AWAITING_FILL:
        return room ? serve_fill(exchange) : HTTP_EVENT_NONE;
    case CACHING_ASKING:
        return await_origin(exchange, room, data);
    case CACHING_RELAYING:
        return fetch_next(&exchange->fetch, room, data);
    case CACHING_READING:
        return reading_next(&exchange->caching->reading, room, data);
    case CACHING_OVER:
        break;
    }
    return HTTP_EVENT_NONE;
}

enum http_event caching_next(struct exchange *exchange, size_t room, struct bytes *data)
{
    for (;;) {
        enum caching_state before = exchange->caching->state;
        enum http_event event = step(exchange, room, data);
        if (event != HTTP_EVENT_NONE || exchange->caching->state == before)
            return event;
    }
}

void caching_add_status(struct exchange *exchange)
{
    const char *status = exchange->caching ? exchange->caching->status : "DYNAMIC";
    struct http_fields *fields = &exchange->response.fields;
    http_fields_remove_named(fields, BYTES("Cache-Tag"));
    http_fields_remove_named(fields, BYTES("Cloudflare-CDN-Cache-Control"));
    http_fields_replace(fields, BYTES("CF-Cache-Status"), bytes_of_text(status));
}

bool caching_spared_origin(const struct exchange *exchange)
{
    return exchange->caching && exchange->caching->has_spared_origin;
}

bool caching_served_copy(const struct exchange *exchange)
{
    return exchange->caching && exchange->caching->serves_copy;
}

bool caching_identify_body(const struct exchange *exchange, struct digest *id)
{
    const struct caching *caching = exchange->caching;
    if (!caching || !caching->body_id)
        return false;
    *id = digest_from_bytes(bytes_of(caching->search.key.digest, sizeof caching->search.key.digest));
    memcpy(id->bytes, &caching->body_id, sizeof caching->body_id);
    return true;
}
