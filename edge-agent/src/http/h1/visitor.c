#include "http/h1/visitor.h"

#include "http/h1/relay.h"

#include <stdlib.h>

enum {
    ROUNDS_PER_TURN = 16,
    LINGER_TIMEOUTS_IN_ALL = 6,
};

/* What the visitor's clock is running for. */
enum wait {
    WAIT_NOT_FOR_VISITOR,
    WAIT_FOR_HEAD,
    WAIT_FOR_NEXT_REQUEST,
    WAIT_FOR_PROGRESS,
    WAIT_AFTER_HANG_UP,
    WAIT_FOR_CLOSE,
};

struct visitor {
    struct proxy *proxy;
    struct connection *connection;
    struct stream *stream;
    struct relay *relay;
    enum relay_status ending; /* Of the last relay. RELAY_STALLED before the first. */
    enum wait wait;
    struct timer wake;
    struct timer patience;
    uint64_t lingers_until; /* 0 until the output has ended. */
};

static void destroy(struct visitor *visitor, void (*close_stream)(struct stream *))
{
    if (visitor->relay)
        relay_destroy(visitor->relay);
    connection_close(visitor->connection, close_stream);
    timer_stop(&visitor->wake);
    timer_stop(&visitor->patience);
    free(visitor);
}

static uint32_t timeout_of(const struct visitor *visitor)
{
    const struct http_timeouts *timeouts = &visitor->proxy->options.timeouts;
    switch (visitor->wait) {
    case WAIT_FOR_HEAD:
        return timeouts->head;
    case WAIT_FOR_NEXT_REQUEST:
        return timeouts->idle;
    case WAIT_FOR_PROGRESS:
        return timeouts->visitor;
    default:
        return timeouts->linger;
    }
}

static enum wait present_wait(const struct visitor *visitor)
{
    const struct relay *relay = visitor->relay;
    if (visitor->lingers_until)
        return WAIT_FOR_CLOSE;
    if (!buffer_is_empty(&visitor->stream->out) || (relay && relay_awaits_body(relay)))
        return WAIT_FOR_PROGRESS;
    if (!relay)
        return visitor->ending == RELAY_STALLED ? WAIT_FOR_HEAD : WAIT_FOR_NEXT_REQUEST;
    if (relay->upload == RELAY_READING_HEAD)
        return WAIT_FOR_HEAD;
    /* One that has gone looks the same as one that has closed its sending side and still listens. */
    return visitor->stream->has_hung_up && relay->upload == RELAY_UPLOADED ? WAIT_AFTER_HANG_UP : WAIT_NOT_FOR_VISITOR;
}

static void stop_clock(struct visitor *visitor)
{
    visitor->wait = WAIT_NOT_FOR_VISITOR;
    timer_stop(&visitor->patience);
    connection_set_waiting(visitor->connection, false);
}

static void set_clock(struct visitor *visitor, bool has_moved)
{
    struct proxy *proxy = visitor->proxy;
    enum wait wait = present_wait(visitor);
    /* A head has a deadline, so that trickling it in gains nothing. */
    bool is_renewed = wait == WAIT_FOR_PROGRESS || wait == WAIT_AFTER_HANG_UP ||
                      (wait == WAIT_FOR_CLOSE && loop_now(proxy->loop) < visitor->lingers_until);
    if (wait == visitor->wait && !(is_renewed && has_moved))
        return;
    stop_clock(visitor);
    visitor->wait = wait;
    if (!visitor->relay || wait == WAIT_FOR_HEAD)
        connection_set_waiting(visitor->connection, true);
    if (wait != WAIT_NOT_FOR_VISITOR)
        timer_start(proxy->loop, &visitor->patience, timeout_of(visitor));
}

/* Closing with unread input would send a reset, which can destroy the response before it is read. */
static bool linger(struct visitor *visitor)
{
    if (!visitor->lingers_until) {
        uint64_t longest = (uint64_t)(LINGER_TIMEOUTS_IN_ALL - 1) * visitor->proxy->options.timeouts.linger;
        visitor->lingers_until = loop_now(visitor->proxy->loop) + longest;
        stream_end_output(visitor->stream);
        buffer_clear(&visitor->stream->in);
    }
    bool has_read = stream_read(visitor->stream);
    buffer_clear(&visitor->stream->in);
    return has_read;
}

static bool begin_request(struct visitor *visitor)
{
    struct stream *stream = visitor->stream;
    bool has_read = buffer_is_empty(&stream->in) && stream_read(stream);
    /* Some clients send an empty line after a body (RFC 9112, 2.2). */
    struct bytes input = buffer_bytes(&stream->in);
    size_t blank = 0;
    while (blank < input.length && (input.data[blank] == '\r' || input.data[blank] == '\n'))
        blank++;
    buffer_take(&stream->in, blank);
    buffer_trim(&stream->in);
    if (blank == input.length)
        return has_read || blank;

    visitor->relay = relay_create(visitor->connection);
    if (!visitor->relay)
        visitor->ending = RELAY_THEN_RESET;
    /* Only the wait for the first head carries over. */
    if (visitor->wait != WAIT_FOR_HEAD)
        stop_clock(visitor);
    return true;
}

static bool advance_relay(struct visitor *visitor)
{
    enum relay_status status = relay_advance(visitor->relay);
    if (status == RELAY_STALLED || status == RELAY_MOVED)
        return status == RELAY_MOVED;
    relay_destroy(visitor->relay);
    visitor->relay = NULL;
    visitor->ending = status;
    stop_clock(visitor);
    return true;
}

static bool is_between_requests(const struct visitor *visitor)
{
    return !visitor->relay && buffer_is_empty(&visitor->stream->out);
}

static bool has_left(const struct visitor *visitor)
{
    return is_between_requests(visitor) && visitor->stream->has_ended && buffer_is_empty(&visitor->stream->in);
}

static bool step(struct visitor *visitor)
{
    bool has_moved = false;
    if (is_between_requests(visitor))
        has_moved = visitor->ending == RELAY_THEN_CLOSE ? linger(visitor) : begin_request(visitor);
    if (visitor->relay)
        has_moved |= advance_relay(visitor);
    return (!has_left(visitor) && stream_write(visitor->stream)) || has_moved;
}

static void on_wake(struct timer *timer)
{
    struct visitor *visitor = CONTAINER_OF(timer, struct visitor, wake);
    const struct stream *stream = visitor->stream;
    int rounds = 0;
    for (bool has_moved = true; has_moved && rounds < ROUNDS_PER_TURN; rounds += has_moved) {
        has_moved = step(visitor);
        if (stream->has_error || (is_between_requests(visitor) && visitor->ending == RELAY_THEN_RESET)) {
            destroy(visitor, stream_reset);
            return;
        }
        if (has_left(visitor)) {
            destroy(visitor, stream_close);
            return;
        }
    }
    /* A fast transfer takes turns with everybody else. */
    if (rounds == ROUNDS_PER_TURN)
        timer_start(visitor->proxy->loop, timer, 0);
    set_clock(visitor, rounds > 0);
}

static void on_patience_over(struct timer *timer)
{
    struct visitor *visitor = CONTAINER_OF(timer, struct visitor, patience);
    if (stream_extend_if_draining(visitor->stream, timer, timeout_of(visitor)))
        return;
    if (!buffer_is_empty(&visitor->stream->out) || visitor->wait == WAIT_AFTER_HANG_UP) {
        destroy(visitor, stream_reset);
    } else if (!visitor->relay) {
        destroy(visitor, stream_close);
    } else {
        relay_refuse(visitor->relay, FAILURE_VISITOR_TOO_SLOW);
        timer_start(visitor->proxy->loop, &visitor->wake, 0);
    }
}

static void on_eviction(struct timer *wake)
{
    struct visitor *visitor = CONTAINER_OF(wake, struct visitor, wake);
    destroy(visitor, buffer_is_empty(&visitor->stream->out) ? stream_close : stream_reset);
}

void visitor_start(struct connection *connection)
{
    struct visitor *visitor = malloc(sizeof *visitor);
    if (!visitor) {
        connection_close(connection, stream_close);
        return;
    }
    *visitor = (struct visitor){
        .proxy = connection->proxy,
        .connection = connection,
        .stream = &connection->stream,
        .wake.on_expiry = on_wake,
        .patience.on_expiry = on_patience_over,
    };
    connection_adopt(connection, &visitor->wake, on_eviction);
    set_clock(visitor, false);
    if (connection->is_secure)
        timer_start(visitor->proxy->loop, &visitor->wake, 0);
}
