#include "http/h2/relay.h"

#include <stdlib.h>

static void give_up(struct h2_relay *relay, uint32_t code)
{
    relay->state = H2_RELAY_OVER;
    relay->reset_code = code;
}

static void refuse(struct h2_relay *relay, enum http_failure failure)
{
    relay->is_uploading = false;
    exchange_fail(&relay->exchange, failure);
}

static void start(struct h2_relay *relay)
{
    const struct http_request *request = &relay->exchange.request;
    relay->state = H2_RELAY_RELAYING;
    relay->is_uploading = request->body.follows;
    relay->owes_continue = request->expects_continue;
    if (relay->stream.failure)
        refuse(relay, relay->stream.failure);
    else
        exchange_start(&relay->exchange);
}

/* Leave is given once there is an origin to take the body, so that a visitor does not upload in vain. */
static bool give_leave_to_continue(struct h2_relay *relay)
{
    if (!relay->owes_continue || relay->exchange.has_responded || !h2_stream_can_send(&relay->stream) ||
        !exchange_upload_room(&relay->exchange))
        return false;
    relay->owes_continue = false;
    h2_stream_send_head(&relay->stream, &(struct http_response){.status = 100});
    return true;
}

/* The last byte of a body with a length waits for the stream's end, so an origin never acts on a body that is too long.
 */
static struct bytes ready_for_origin(const struct h2_relay *relay)
{
    const struct http_body *body = &relay->exchange.request.body;
    struct bytes data = h2_backlog_peek(&relay->stream.body);
    if (data.length && body->has_length && relay->uploaded + data.length >= body->length &&
        !relay->stream.has_whole_body)
        data.length = body->length - relay->uploaded - 1;
    return data;
}

static bool upload(struct h2_relay *relay)
{
    struct h2_stream *stream = &relay->stream;
    bool has_moved = false;
    for (size_t room; relay->is_uploading && (room = exchange_upload_room(&relay->exchange)); has_moved = true) {
        struct bytes data = ready_for_origin(relay);
        relay->is_uploading = data.length || !stream->has_whole_body;
        if (relay->is_uploading && !data.length)
            break;
        data.length = data.length < room ? data.length : room;
        exchange_upload(&relay->exchange, data, !relay->is_uploading);
        h2_stream_take_body(stream, data.length);
        relay->uploaded += data.length;
    }
    return has_moved;
}

static bool has_whole_length(const struct h2_relay *relay)
{
    const struct http_body *body = &relay->exchange.response.body;
    return !body->follows || (body->has_length && relay->downloaded == body->length);
}

static void pass_on(struct h2_relay *relay, enum http_event event, struct bytes data)
{
    if (event == HTTP_EVENT_BROKEN) {
        give_up(relay, NGHTTP2_INTERNAL_ERROR);
    } else if (event == HTTP_EVENT_DATA) {
        relay->downloaded += data.length;
        h2_stream_send_body(&relay->stream, data, has_whole_length(relay));
    } else if (event != HTTP_EVENT_END) {
        h2_stream_send_head(&relay->stream, &relay->exchange.response);
    } else {
        relay->state = H2_RELAY_ENDING;
        bool has_ended_stream =
            !relay->exchange.response.body.follows || (relay->downloaded && has_whole_length(relay));
        if (!has_ended_stream)
            h2_stream_send_body(&relay->stream, BYTES(""), true);
    }
}

static size_t room_for_next(const struct h2_relay *relay)
{
    /* Neither a head nor the news that a body is complete needs the window. */
    if (!relay->exchange.has_responded)
        return h2_stream_can_send(&relay->stream);
    return has_whole_length(relay) ? 1 : h2_stream_room(&relay->stream);
}

static bool download(struct h2_relay *relay)
{
    bool has_moved = false;
    for (; relay->state == H2_RELAY_RELAYING; has_moved = true) {
        struct bytes data = BYTES("");
        enum http_event event = exchange_next(&relay->exchange, room_for_next(relay), &data);
        if (event == HTTP_EVENT_NONE)
            break;
        pass_on(relay, event, data);
    }
    return has_moved;
}

static bool awaits_body(const struct h2_relay *relay)
{
    return relay->is_uploading && exchange_upload_room(&relay->exchange);
}

static bool awaits_window(const struct h2_relay *relay)
{
    return relay->exchange.has_responded &&
           (h2_stream_window_is_shut(&relay->stream) || h2_session_window_is_shut(relay->stream.session));
}

static void start_clock(struct h2_relay *relay)
{
    struct proxy *proxy = relay->exchange.proxy;
    relay->connection_progress = relay->stream.session->body_bytes_sent;
    timer_start(proxy->loop, &relay->patience, proxy->options.timeouts.visitor);
}

static void on_patience_over(struct timer *timer)
{
    struct h2_relay *relay = CONTAINER_OF(timer, struct h2_relay, patience);
    /* On a slow line, a stream may wait long for its turn at the connection's window. */
    bool is_in_line = !awaits_body(relay) && !h2_stream_window_is_shut(&relay->stream) &&
                      relay->stream.session->body_bytes_sent != relay->connection_progress;
    if (is_in_line)
        start_clock(relay);
    else if (relay->exchange.has_responded)
        give_up(relay, NGHTTP2_CANCEL);
    else
        refuse(relay, FAILURE_VISITOR_TOO_SLOW);
    timer_start(relay->exchange.proxy->loop, relay->exchange.connection->stream.wake, 0);
}

bool h2_relay_advance(struct h2_relay *relay)
{
    if (relay->stream.is_closed || relay->state == H2_RELAY_OVER) {
        relay->state = H2_RELAY_OVER;
        return true;
    }
    if (!relay->stream.has_head)
        return false;
    bool has_moved = relay->state == H2_RELAY_AWAITING_HEAD;
    if (has_moved)
        start(relay);
    has_moved |= give_leave_to_continue(relay);
    has_moved |= upload(relay);
    has_moved |= exchange_advance(&relay->exchange);
    has_moved |= download(relay);
    /* After an early answer, this tells the visitor that it can stop sending (RFC 9113, 8.1). */
    if (relay->state == H2_RELAY_ENDING && h2_stream_has_sent_all(&relay->stream))
        give_up(relay, NGHTTP2_NO_ERROR);
    if (relay->state == H2_RELAY_OVER)
        return true;

    if (!awaits_body(relay) && !awaits_window(relay))
        timer_stop(&relay->patience);
    else if (has_moved || !timer_is_running(&relay->patience))
        start_clock(relay);
    return has_moved;
}

bool h2_relay_wants_wide_window(const struct h2_relay *relay)
{
    return relay->uploaded >= H2_NARROW_WINDOW / 2 && !relay->has_wide_window && awaits_body(relay);
}

struct h2_relay *h2_relay_create(struct connection *connection)
{
    struct h2_relay *relay = malloc(sizeof *relay);
    if (!relay)
        return NULL;
    *relay = (struct h2_relay){
        .stream = {.arena = &relay->exchange.arena, .request = &relay->exchange.request},
        .reset_code = NGHTTP2_CANCEL,
        .patience.on_expiry = on_patience_over,
    };
    exchange_init(&relay->exchange, connection, connection->stream.wake);
    return relay;
}

void h2_relay_destroy(struct h2_relay *relay)
{
    h2_stream_release(&relay->stream, relay->reset_code);
    exchange_destroy(&relay->exchange);
    timer_stop(&relay->patience);
    list_remove(&relay->among_all);
    free(relay);
}
