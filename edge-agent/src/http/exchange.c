#include "http/exchange.h"

#include "http/accounting.h"
#include "http/caching/caching.h"
#include "http/delivery/delivery.h"
#include "http/delivery/error_pages.h"
#include "http/phases.h"
#include "http/screening.h"
#include "http/steering.h"

/* Enough for the largest request, with the largest response and as many interim ones as are let through. */
enum {
    ARENA_LIMIT = 1 << 20
};

void exchange_init(struct exchange *exchange, struct connection *connection, struct timer *wake)
{
    struct proxy *proxy = connection->proxy;
    *exchange = (struct exchange){
        .request.scheme = connection->is_secure ? BYTES("https") : BYTES("http"),
        .request.visitor_address = bytes_of_text(connection->address),
        .arena = arena_with_limit(ARENA_LIMIT),
        .proxy = proxy,
        .connection = connection,
        .earlier_redirects = connection->redirects,
        .client = connection->peer,
        .began_at = loop_microseconds(proxy->loop),
        .fetch.proxy = proxy,
        .fetch.wake = wake,
        .fetch.arena = &exchange->arena,
        .fetch.route = &exchange->route,
        .fetch.request = &exchange->request,
        .fetch.response = &exchange->response,
    };
    uint64_t id = proxy_next_id(proxy);
    struct writer ray = writer_on(exchange->ray, sizeof exchange->ray);
    write_hex(&ray, bytes_of(&id, sizeof id));
    write_u8(&ray, '-');
    write_bytes(&ray, proxy->edge_name);
    exchange->request.ray = writer_bytes(&ray);
}

void exchange_stop_source(struct exchange *exchange)
{
    fetch_stop(&exchange->fetch);
    if (exchange->caching)
        caching_stop(exchange);
}

void exchange_destroy(struct exchange *exchange)
{
    accounting_end(exchange);
    exchange_stop_source(exchange);
    if (exchange->caching)
        caching_end(exchange);
    prefix_release(exchange);
    screening_end(exchange);
    steering_end(exchange);
    delivery_end(exchange);
    timer_stop(&exchange->next_turn);
    body_flow_clear(&exchange->flow);
    if (exchange->route.tenant)
        exchange->route.tenant->requests--;
    route_release(&exchange->route);
    tls_policy_release(exchange->policy);
    arena_clear(&exchange->arena);
}

void exchange_start(struct exchange *exchange)
{
    enum http_failure failure = run_request_phases(exchange);
    if (failure)
        exchange_fail(exchange, failure);
}

void exchange_fail(struct exchange *exchange, enum http_failure failure)
{
    exchange->failure = failure;
    exchange_stop_source(exchange);
    prefix_release(exchange);
    body_flow_clear(&exchange->flow);
    exchange->is_flowing = false;
    bool is_explained = !exchange->has_responded && http_explain_failure(failure, &exchange->request, &exchange->arena,
                                                                         &exchange->response, &exchange->page);
    exchange->source = is_explained ? EXCHANGE_FROM_PAGE : EXCHANGE_BROKEN;
    if (is_explained)
        error_page_replace(exchange, failure);
}

size_t exchange_upload_room(const struct exchange *exchange)
{
    return exchange->prefix.is_unsent ? prefix_room(&exchange->prefix) : fetch_upload_room(&exchange->fetch);
}

void exchange_upload(struct exchange *exchange, struct bytes data, bool is_last)
{
    if (exchange->prefix.is_filling)
        prefix_fill(exchange, data, is_last);
    else
        fetch_upload(&exchange->fetch, data, is_last);
}

static bool resume(struct exchange *exchange)
{
    if (exchange->source != EXCHANGE_PAUSED || exchange->prefix.is_filling)
        return false;
    exchange->source = EXCHANGE_FROM_ORIGIN;
    exchange_start(exchange);
    return exchange->source != EXCHANGE_PAUSED || exchange->prefix.is_filling;
}

bool exchange_advance(struct exchange *exchange)
{
    bool has_moved = resume(exchange);
    has_moved |= prefix_send(exchange);
    return fetch_advance(&exchange->fetch) || has_moved;
}

static enum http_event next_from_page(struct exchange *exchange, size_t room, struct bytes *data)
{
    if (!room)
        return HTTP_EVENT_NONE;
    if (!exchange->has_responded)
        return HTTP_EVENT_HEAD;
    *data = bytes_of(exchange->page.data, exchange->page.length < room ? exchange->page.length : room);
    exchange->page = bytes_after(exchange->page, data->length);
    return data->length ? HTTP_EVENT_DATA : HTTP_EVENT_END;
}

static enum http_event next_from_origin(struct exchange *exchange, size_t room, struct bytes *data)
{
    return exchange->caching ? caching_next(exchange, room, data) : fetch_next(&exchange->fetch, room, data);
}

static enum http_event next_from_source(struct exchange *exchange, size_t room, struct bytes *data)
{
    enum http_event event = exchange->source == EXCHANGE_PAUSED ? HTTP_EVENT_NONE : HTTP_EVENT_BROKEN;
    if (exchange->source == EXCHANGE_FROM_ORIGIN) {
        event = next_from_origin(exchange, room, data);
        enum http_failure objection = event == HTTP_EVENT_HEAD ? check_origin_response(exchange) : FAILURE_NONE;
        if (objection || event == HTTP_EVENT_BROKEN) {
            exchange_fail(exchange, objection ? objection : exchange->fetch.failure);
            event = HTTP_EVENT_BROKEN;
        }
    }
    if (exchange->source == EXCHANGE_FROM_PAGE)
        event = next_from_page(exchange, room, data);
    if (event == HTTP_EVENT_HEAD) {
        run_response_phases(exchange);
        exchange->is_flowing = exchange->flow.last;
    }
    return event;
}

static enum http_event next_for_stages(struct body_stage *stage, size_t room, struct bytes *data)
{
    struct exchange *exchange = CONTAINER_OF(stage, struct exchange, origin_stage);
    if (exchange->has_flow_taken_head)
        return next_from_origin(exchange, room, data);
    exchange->has_flow_taken_head = room > 0;
    return room ? HTTP_EVENT_HEAD : HTTP_EVENT_NONE;
}

struct body_flow *exchange_body_flow(struct exchange *exchange)
{
    if (!exchange->flow.last) {
        exchange->origin_stage.next = next_for_stages;
        body_flow_add(&exchange->flow, &exchange->origin_stage);
    }
    return &exchange->flow;
}

static void on_next_turn(struct timer *timer)
{
    struct exchange *exchange = CONTAINER_OF(timer, struct exchange, next_turn);
    exchange->flow.worked = 0;
    timer_start(exchange->proxy->loop, exchange->fetch.wake, 0);
}

static enum http_event next_from_flow(struct exchange *exchange, size_t room, struct bytes *data)
{
    struct body_flow *flow = &exchange->flow;
    enum http_event event = flow->last->next(flow->last, room, data);
    if (body_flow_has_had_its_turn(flow) && !timer_is_running(&exchange->next_turn)) {
        exchange->next_turn.on_expiry = on_next_turn;
        timer_start(exchange->proxy->loop, &exchange->next_turn, 0);
    }
    if (event != HTTP_EVENT_BROKEN)
        return event;
    /* If a stage has kept the head back, there is still time for an error page. */
    exchange_fail(exchange, flow->failure ? flow->failure : exchange->fetch.failure);
    return next_from_source(exchange, room, data);
}

enum http_event exchange_next(struct exchange *exchange, size_t room, struct bytes *data)
{
    enum http_event event = exchange->is_flowing ? HTTP_EVENT_NONE : next_from_source(exchange, room, data);
    if (exchange->is_flowing)
        event = next_from_flow(exchange, room, data);
    exchange->has_responded |= event == HTTP_EVENT_HEAD;
    if (event == HTTP_EVENT_DATA)
        exchange->bytes_sent += data->length;
    return event;
}
