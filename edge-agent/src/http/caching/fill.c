#include "http/caching/fill.h"

#include "base/clock.h"
#include "cache/http/conditions.h"
#include "cache/http/heads.h"
#include "cache/http/selector.h"

#include <stdlib.h>

enum {
    ARENA_LIMIT = 1 << 20,
    BYTES_PER_TURN = 256 * 1024,
    PASS_SECONDS = 60,
    MAX_LONE_FILLS = 512,
    MAX_LONE_FILLS_OF_ZONE = 64,
};

enum http_event fetch_drive(struct fetch *fetch, size_t room, struct bytes *data)
{
    for (;;) {
        bool has_moved = fetch_advance(fetch);
        enum http_event event = fetch_next(fetch, room, data);
        if (event != HTTP_EVENT_NONE || !has_moved)
            return event;
    }
}

static struct cache *storage_of(const struct fill *fill)
{
    return fill->fetch.proxy->cache;
}

static void destroy(struct fill *fill)
{
    fetch_stop(&fill->fetch);
    timer_stop(&fill->wake);
    cache_stop_waiting(&fill->waiter);
    cache_fill_abandon(storage_of(fill), &fill->store);
    buffer_clear(&fill->backlog);
    route_release(&fill->route);
    arena_clear(&fill->arena);
    free(fill);
}

static bool works_for_cache(const struct fill *fill)
{
    return fill->state == FILL_ASKING || fill->state == FILL_STORING;
}

static enum http_event next_event(struct fill *fill, size_t room, struct bytes *data)
{
    enum http_event event = fill->has_ended ? HTTP_EVENT_END : fetch_drive(&fill->fetch, room, data);
    fill->has_ended = event == HTTP_EVENT_END;
    return event;
}

/* Stops the origin's clock, or if the response is over, lets others have its connection. */
static void rest(struct fill *fill)
{
    struct bytes nothing;
    next_event(fill, 0, &nothing);
}

static void stop_storing(struct fill *fill, enum fill_state state)
{
    cache_fill_abandon(storage_of(fill), &fill->store);
    fill->state = state;
    rest(fill);
}

static void fail(struct fill *fill, enum http_failure failure)
{
    fetch_stop(&fill->fetch);
    fill->fetch.failure = failure;
    stop_storing(fill, FILL_FAILED);
}

/* Valid until the next call. Empty if it is too large. */
static struct bytes write_head(const struct record *record)
{
    static uint8_t room[CACHE_MAX_HEAD];
    struct writer out = writer_on(room, sizeof room);
    return record_write(&out, record) ? writer_bytes(&out) : BYTES("");
}

static struct bytes describe(struct fill *fill, const struct freshness *freshness)
{
    struct record record = {
        .freshness = *freshness,
        .stamp = fill->stamp,
        .family = fill->family,
        .body_id = fill->body_id,
    };
    if (!heads_copy_response(&record.response, &fill->response, &fill->arena))
        return BYTES("");
    freshness_remove_personal(&fill->response.fields, &record.response.fields);
    bool is_selected = selector_make(&fill->request.fields, &record.response.fields, &fill->settings, &record.selector);
    return is_selected ? write_head(&record) : BYTES("");
}

/* Neither a passing fault nor one visitor's own page says anything of what others will get. */
static void leave_pass_mark(struct fill *fill)
{
    unsigned status = fill->response.status;
    if (fill->was_passing || fill->occasion.has_credentials || status >= 500 || status == 408 || status == 429)
        return;
    struct record mark = {
        .freshness = {.received_at = fill->occasion.answered_at, .lifetime = PASS_SECONDS},
        .family = fill->family,
    };
    if (cache_fill_head(storage_of(fill), &fill->store, write_head(&mark), 0))
        cache_fill_finish(storage_of(fill), &fill->store);
}

static bool can_be_kept_whole(const struct fill *fill)
{
    const struct http_body *body = &fill->response.body;
    if (body->has_length)
        return body->length <= cache_largest_body(storage_of(fill));
    /* Without TLS, an origin that dies closes the connection just as one that has finished does. */
    return !body->follows || fill->fetch.parser.framing != H1_UNTIL_CLOSE || fill->route.terms;
}

/* Stored, such a loop would outlast its repair. */
static bool redirects_to_itself(struct fill *fill)
{
    const struct http_request *request = &fill->request;
    const struct http_field *location = http_fields_named(&fill->response.fields, BYTES("Location"));
    if (fill->response.status / 100 != 3 || !location)
        return false;
    struct bytes rest = location->value;
    struct bytes other_scheme = bytes_equal(request->scheme, BYTES("http")) ? BYTES("https:") : BYTES("http:");
    return !bytes_take_prefix_ignoring_case(&rest, other_scheme) &&
           bytes_equal(heads_resolve_reference(request, rest, &fill->arena), request->target);
}

static bool keeps_stale_copy(const struct fill *fill)
{
    const struct freshness *stale = &fill->stale.record.freshness;
    return fill->stale.object.serial && status_is_outage(fill->response.status) &&
           freshness_lasts(stale, stale->if_error, fill->occasion.answered_at);
}

static bool complete_head(struct fill *fill, bool is_confirmed)
{
    struct http_fields *fields = &fill->response.fields;
    if (!(fields->kinds & FIELD_DATE)) {
        struct bytes date = arena_copy(&fill->arena, proxy_date(fill->fetch.proxy));
        if (!date.data)
            return false;
        http_fields_add(fields, FIELD_DATE, BYTES("Date"), date);
    }
    fill->body_id = is_confirmed ? fill->stale.record.body_id : proxy_next_id(fill->fetch.proxy);
    if (!is_confirmed)
        return true;
    fill->stamp = fill->stale.record.stamp;
    return heads_merge(&fill->response, &fill->stale.record, &fill->arena);
}

static void ask_for_whole(struct fill *fill)
{
    struct fetch *fetch = &fill->fetch;
    fetch_stop(fetch);
    *fetch = (struct fetch){
        .proxy = fetch->proxy,
        .wake = fetch->wake,
        .arena = fetch->arena,
        .route = fetch->route,
        .request = fetch->request,
        .response = fetch->response,
    };
    conditions_remove(&fill->request.fields);
    fill->is_conditional = false;
    fetch_start(fetch);
}

static void take_head(struct fill *fill)
{
    const struct http_body *body = &fill->response.body;
    bool is_confirmed = fill->response.status == 304 && fill->is_conditional;
    if (is_confirmed && heads_name_other_bytes(&fill->response.fields, &fill->stale.record.response.fields)) {
        ask_for_whole(fill);
        return;
    }
    fill->occasion.answered_at = clock_milliseconds();
    if (!complete_head(fill, is_confirmed)) {
        fail(fill, FAILURE_EDGE_BUSY);
        return;
    }
    fill->has_response = true;
    struct freshness freshness;
    fill->is_storable = freshness_judge(&fill->occasion, &fill->response, &freshness) && !keeps_stale_copy(fill) &&
                        !redirects_to_itself(fill) && (is_confirmed || can_be_kept_whole(fill));
    struct bytes head = fill->is_storable ? describe(fill, &freshness) : BYTES("");
    uint64_t length = body->has_length ? body->length : body->follows ? CACHE_UNKNOWN_LENGTH : 0;
    if (!head.length)
        leave_pass_mark(fill);
    else if (is_confirmed)
        cache_fill_refresh(storage_of(fill), &fill->store, &fill->stale.object, head);
    else if (cache_fill_head(storage_of(fill), &fill->store, head, length))
        fill->state = FILL_STORING;
    if (fill->state != FILL_STORING)
        stop_storing(fill, is_confirmed ? FILL_CONFIRMED : FILL_PASSING);
}

/* Tells whether the storage took it all. The fetch's own buffer goes if its connection does, so the rest is copied. */
static bool store(struct fill *fill, struct bytes data)
{
    bool is_backlog = !buffer_is_empty(&fill->backlog);
    size_t offered = data.length;
    enum cache_status status = cache_fill_write(storage_of(fill), &fill->store, &data, &fill->waiter);
    if (is_backlog) {
        buffer_take(&fill->backlog, offered - data.length);
        buffer_trim(&fill->backlog);
    } else if (data.length && buffer_fill_with_margin(&fill->backlog, data) < data.length) {
        fail(fill, FAILURE_EDGE_BUSY);
        return false;
    }
    if (status == CACHE_WAIT)
        rest(fill);
    else if (status != CACHE_OK)
        stop_storing(fill, FILL_PASSING);
    return status == CACHE_OK;
}

static void work(struct fill *fill)
{
    if (!buffer_is_empty(&fill->backlog) && !store(fill, buffer_bytes(&fill->backlog)))
        return;
    for (size_t worked = 0; works_for_cache(fill);) {
        if (worked >= BYTES_PER_TURN) {
            timer_start(fill->fetch.proxy->loop, &fill->wake, 0);
            return;
        }
        struct bytes data = BYTES("");
        enum http_event event = next_event(fill, BUFFER_SIZE, &data);
        if (event == HTTP_EVENT_NONE || (event == HTTP_EVENT_DATA && !store(fill, data)))
            return;
        worked += data.length;
        if (event == HTTP_EVENT_HEAD) {
            take_head(fill);
        } else if (event == HTTP_EVENT_BROKEN) {
            fail(fill, fill->fetch.failure);
        } else if (event == HTTP_EVENT_END) {
            cache_fill_finish(storage_of(fill), &fill->store);
            fill->state = FILL_STORED;
        }
    }
}

static void on_wake(struct timer *timer)
{
    struct fill *fill = CONTAINER_OF(timer, struct fill, wake);
    struct proxy *proxy = fill->fetch.proxy;
    enum fill_state before = fill->state;
    if (works_for_cache(fill))
        work(fill);
    if (fill->visitor && (fill->state != before || fill->state == FILL_PASSING))
        timer_start(proxy->loop, fill->visitor, 0);
    if (fill->visitor || works_for_cache(fill))
        return;
    proxy->lone_fills--;
    fill->route.tenant->lone_fills--;
    destroy(fill);
}

static bool copy_stale(struct fill *fill, const struct stored_copy *stale)
{
    if (!stale->object.serial)
        return true;
    fill->stale = (struct stored_copy){.object = stale->object, .head = arena_copy(&fill->arena, stale->head)};
    if (!fill->stale.head.data || !record_read(fill->stale.head, &fill->arena, &fill->stale.record))
        return false;
    fill->is_conditional = heads_add_validators(&fill->request.fields, &fill->stale.record.response.fields);
    return true;
}

static bool copy_search(struct fill *fill, const struct search *search)
{
    const struct exchange *exchange = search->exchange;
    struct cache_settings *settings = &fill->settings;
    *settings = search->terms.settings;
    settings->key_target = settings->key_extra = BYTES("");
    if (settings->status_ttl_count) {
        struct bytes ttls = bytes_of(settings->status_ttls, settings->status_ttl_count * sizeof *settings->status_ttls);
        if (!(settings->status_ttls = (const void *)arena_copy(&fill->arena, ttls).data))
            return false;
    }
    if (!route_copy(&fill->route, &exchange->route, &fill->arena) ||
        !heads_make_shared_request(&fill->request, &exchange->request, &fill->arena))
        return false;
    fill->occasion = (struct cache_occasion){
        .settings = settings,
        .target = fill->request.target,
        .has_credentials = search->has_credentials,
        .has_cookie = http_fields_named(&fill->request.fields, BYTES("Cookie")),
        .asked_at = clock_milliseconds(),
    };
    return copy_stale(fill, &search->copy);
}

enum cache_claim fill_begin(const struct search *search, const struct cache_object *replaced, struct fill **begun)
{
    struct proxy *proxy = search->exchange->proxy;
    struct fill *fill = malloc(sizeof *fill);
    if (!fill)
        return CACHE_NO_ROOM;
    *fill = (struct fill){
        .fetch.proxy = proxy,
        .fetch.wake = &fill->wake,
        .fetch.arena = &fill->arena,
        .fetch.route = &fill->route,
        .fetch.request = &fill->request,
        .fetch.response = &fill->response,
        .visitor = search->exchange->fetch.wake,
        .wake.on_expiry = on_wake,
        .waiter.wake = &fill->wake,
        .arena = arena_with_limit(ARENA_LIMIT),
        .stamp = search->terms.stamp,
        .family = search->family ? search->family : proxy_next_id(proxy),
        .was_passing = search->is_passing,
    };
    enum cache_claim claim = CACHE_NO_ROOM;
    if (copy_search(fill, search))
        claim = cache_fill_begin(proxy->cache, &search->key, replaced, fill->stamp.checked, &fill->store);
    if (claim != CACHE_CLAIMED) {
        destroy(fill);
        return claim;
    }
    fetch_start(&fill->fetch);
    timer_start(proxy->loop, &fill->wake, 0);
    *begun = fill;
    return claim;
}

/* Without a bound, a visitor could have the origin send any number of large files, for the price of asking. */
static bool has_room_for_lone_fill(const struct proxy *proxy, const struct tenant *tenant)
{
    return proxy->lone_fills < MAX_LONE_FILLS && tenant->lone_fills < MAX_LONE_FILLS_OF_ZONE;
}

bool fill_may_be_left(const struct exchange *exchange)
{
    return has_room_for_lone_fill(exchange->proxy, exchange->route.tenant);
}

void fill_leave(struct fill *fill)
{
    if (!works_for_cache(fill) || !has_room_for_lone_fill(fill->fetch.proxy, fill->route.tenant)) {
        destroy(fill);
        return;
    }
    fill->visitor = NULL;
    fill->fetch.proxy->lone_fills++;
    fill->route.tenant->lone_fills++;
}

enum http_event fill_pull(struct fill *fill, size_t room, struct bytes *data)
{
    buffer_trim(&fill->backlog);
    if (buffer_is_empty(&fill->backlog))
        return next_event(fill, room, data);
    *data = buffer_bytes(&fill->backlog);
    data->length = data->length < room ? data->length : room;
    buffer_take(&fill->backlog, data->length);
    return room ? HTTP_EVENT_DATA : HTTP_EVENT_NONE;
}
