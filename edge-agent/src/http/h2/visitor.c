#include "http/h2/visitor.h"

#include "http/h2/relay.h"

#include <stdlib.h>

enum {
    ROUNDS_PER_TURN = 16,
    REST_AFTER_MS = 1000,
    WIDE_WINDOWS_PER_CONNECTION = 4,
    WIDE_WINDOWS_PER_SERVER = 128,
};

/* What the connection's clock is running for. Each stream has a clock of its own. */
enum wait {
    WAIT_NOT_FOR_VISITOR,
    WAIT_FOR_HEAD,
    WAIT_FOR_NEXT_REQUEST,
    WAIT_FOR_PROGRESS,
    WAIT_FOR_CLOSE,
};

struct h2_visitor {
    struct proxy *proxy;
    struct connection *connection;
    struct stream *stream;
    struct h2_session session;
    struct list relays; /* In the order of their turns. */
    unsigned wide_windows;
    bool has_asked;
    bool is_lingering;
    enum wait wait;
    struct timer wake;
    struct timer patience;
    struct timer rest;
    struct list among_all;
};

static bool make_room_for_extra_stream(struct proxy *proxy)
{
    /* A connection stands for two descriptors, its own and an origin's. A further stream needs one. */
    return proxy->visitor_count + proxy->extra_streams / 2 < proxy->options.limits.connections ||
           connection_evict_one(proxy);
}

static struct h2_stream *open_stream(struct h2_session *session)
{
    struct h2_visitor *visitor = CONTAINER_OF(session, struct h2_visitor, session);
    bool is_extra = session->stream_count > 0;
    connection_set_waiting(visitor->connection, false);
    if (is_extra && !make_room_for_extra_stream(visitor->proxy))
        return NULL;
    struct h2_relay *relay = h2_relay_create(visitor->connection);
    if (!relay)
        return NULL;
    visitor->proxy->extra_streams += is_extra;
    list_append(&visitor->relays, &relay->among_all);
    return &relay->stream;
}

static void drop_relay(struct h2_visitor *visitor, struct h2_relay *relay)
{
    visitor->proxy->extra_streams -= visitor->session.stream_count > 1;
    visitor->proxy->wide_windows -= relay->has_wide_window;
    visitor->wide_windows -= relay->has_wide_window;
    h2_relay_destroy(relay);
}

static void drop_all_relays(struct h2_visitor *visitor)
{
    for (struct list *link; (link = list_take_first(&visitor->relays));)
        drop_relay(visitor, CONTAINER_OF(link, struct h2_relay, among_all));
}

static void destroy(struct h2_visitor *visitor, void (*close_stream)(struct stream *))
{
    drop_all_relays(visitor);
    h2_session_stop(&visitor->session);
    connection_close(visitor->connection, close_stream);
    timer_stop(&visitor->wake);
    timer_stop(&visitor->patience);
    timer_stop(&visitor->rest);
    list_remove(&visitor->among_all);
    free(visitor);
}

static void dismiss(struct h2_visitor *visitor, const char *reason)
{
    h2_session_end(&visitor->session, (struct h2_offence){NGHTTP2_NO_ERROR, reason});
    h2_session_flush(&visitor->session);
    stream_write(visitor->stream);
    destroy(visitor, buffer_is_empty(&visitor->stream->out) ? stream_close : stream_reset);
}

static uint32_t timeout_of(const struct h2_visitor *visitor)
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

static enum wait present_wait(const struct h2_visitor *visitor)
{
    if (visitor->is_lingering)
        return WAIT_FOR_CLOSE;
    if (!buffer_is_empty(&visitor->stream->out))
        return WAIT_FOR_PROGRESS;
    if (visitor->session.guard.is_in_head || !visitor->has_asked)
        return WAIT_FOR_HEAD;
    return visitor->session.stream_count ? WAIT_NOT_FOR_VISITOR : WAIT_FOR_NEXT_REQUEST;
}

/* Only a request starts the idle time afresh. Pings do not, or a connection could be held for ever. */
static void set_clock(struct h2_visitor *visitor, bool has_written, bool has_relayed)
{
    enum wait wait = present_wait(visitor);
    bool is_renewed = wait == WAIT_FOR_PROGRESS ? has_written : wait == WAIT_FOR_NEXT_REQUEST && has_relayed;
    bool has_requests = visitor->session.stream_count > visitor->session.guard.is_in_head;
    bool is_evictable = !has_requests && wait != WAIT_FOR_PROGRESS;
    if (wait != visitor->wait || is_renewed || is_evictable != (visitor->connection->among_waiting.next != NULL))
        connection_set_waiting(visitor->connection, is_evictable);
    if (wait == visitor->wait && !is_renewed)
        return;
    visitor->wait = wait;
    if (wait == WAIT_NOT_FOR_VISITOR)
        timer_stop(&visitor->patience);
    else
        timer_start(visitor->proxy->loop, &visitor->patience, timeout_of(visitor));
}

static bool receive(struct h2_visitor *visitor)
{
    struct buffer *in = &visitor->stream->in;
    bool has_read = stream_read(visitor->stream);
    struct bytes input = buffer_bytes(in);
    size_t available = input.length;
    h2_session_receive(&visitor->session, &input, loop_now(visitor->proxy->loop));
    buffer_take(in, available - input.length);
    buffer_trim(in);
    return has_read || input.length < available;
}

/* A narrow window holds an upload to 64 KB for each round trip. A wide one may fill up, so there are few of them. */
static void speed_up(struct h2_visitor *visitor, struct h2_relay *relay)
{
    if (visitor->wide_windows == WIDE_WINDOWS_PER_CONNECTION || visitor->proxy->wide_windows == WIDE_WINDOWS_PER_SERVER)
        return;
    visitor->wide_windows++;
    visitor->proxy->wide_windows++;
    relay->has_wide_window = true;
    h2_stream_widen_window(&relay->stream);
}

/* One that has sent some of its body goes to the back, so that all share the output and the connection's window. */
static bool advance_relays(struct h2_visitor *visitor)
{
    bool has_moved = false;
    struct list *link = visitor->relays.next;
    for (size_t turns = visitor->session.stream_count; turns; turns--) {
        struct h2_relay *relay = CONTAINER_OF(link, struct h2_relay, among_all);
        link = link->next;
        uint64_t downloaded = relay->downloaded;
        has_moved |= h2_relay_advance(relay);
        visitor->has_asked |= relay->stream.has_head;
        if (relay->exchange.retires_connection && !visitor->session.is_retired)
            h2_session_retire(&visitor->session, "the settings of the site have changed");
        if (relay->state == H2_RELAY_OVER) {
            drop_relay(visitor, relay);
            continue;
        }
        if (h2_relay_wants_wide_window(relay))
            speed_up(visitor, relay);
        if (relay->downloaded != downloaded) {
            list_remove(&relay->among_all);
            list_append(&visitor->relays, &relay->among_all);
        }
    }
    return has_moved;
}

/* Closing with unread input would send a reset, which can destroy GOAWAY before it is read. */
static bool wind_down(struct h2_visitor *visitor)
{
    drop_all_relays(visitor);
    if (!visitor->is_lingering && buffer_is_empty(&visitor->stream->out)) {
        visitor->is_lingering = true;
        stream_end_output(visitor->stream);
    }
    buffer_clear(&visitor->stream->in);
    bool has_read = stream_read(visitor->stream);
    buffer_clear(&visitor->stream->in);
    return has_read;
}

static void on_wake(struct timer *timer)
{
    struct h2_visitor *visitor = CONTAINER_OF(timer, struct h2_visitor, wake);
    struct h2_session *session = &visitor->session;
    bool has_written = false;
    bool has_relayed = false;
    bool has_moved = true;
    for (int round = 0; has_moved && round < ROUNDS_PER_TURN; round++) {
        bool has_read = !h2_session_is_over(session) && receive(visitor);
        bool is_over = h2_session_is_over(session);
        bool has_advanced = is_over ? wind_down(visitor) : !session->is_ending && advance_relays(visitor);
        /* Before its first request, a visitor would have to give that up. */
        if (visitor->proxy->is_draining && visitor->has_asked && !is_over && !session->has_given_notice)
            h2_session_give_notice(session);
        bool has_sent = stream_write(visitor->stream);
        /* Unlike in HTTP/1, one that has stopped sending can take no more than its window, so it counts as gone. */
        if (visitor->stream->has_error || visitor->stream->has_ended) {
            destroy(visitor, visitor->stream->has_error ? stream_reset : stream_close);
            return;
        }
        has_written |= has_sent;
        has_relayed |= has_advanced;
        has_moved = has_read || has_advanced || has_sent;
    }
    /* A fast transfer takes turns with everybody else. */
    if (has_moved)
        timer_start(visitor->proxy->loop, timer, 0);
    set_clock(visitor, has_written, has_relayed);
    timer_start(visitor->proxy->loop, &visitor->rest, REST_AFTER_MS);
}

static void on_quiet(struct timer *timer)
{
    h2_session_rest(&CONTAINER_OF(timer, struct h2_visitor, rest)->session);
}

static void on_patience_over(struct timer *timer)
{
    struct h2_visitor *visitor = CONTAINER_OF(timer, struct h2_visitor, patience);
    /* The kernel may still be sending a response. At other times, answers to pings would pass for that. */
    bool is_sending = visitor->wait == WAIT_FOR_PROGRESS || visitor->wait == WAIT_FOR_CLOSE;
    if (is_sending && stream_extend_if_draining(visitor->stream, timer, timeout_of(visitor)))
        return;
    if (visitor->wait == WAIT_FOR_PROGRESS) {
        destroy(visitor, stream_reset);
    } else if (visitor->wait == WAIT_FOR_CLOSE) {
        destroy(visitor, stream_close);
    } else {
        const char *reason = visitor->wait == WAIT_FOR_HEAD ? "no request arrived in time" : "idle";
        h2_session_end(&visitor->session, (struct h2_offence){NGHTTP2_NO_ERROR, reason});
        timer_start(visitor->proxy->loop, &visitor->wake, 0);
    }
}

static void on_eviction(struct timer *wake)
{
    dismiss(CONTAINER_OF(wake, struct h2_visitor, wake), "idle, and the edge needs the room");
}

void h2_visitors_dismiss(struct proxy *proxy)
{
    for (struct list *link; (link = list_take_first(&proxy->http2_visitors));)
        dismiss(CONTAINER_OF(link, struct h2_visitor, among_all), "the edge is stopping");
}

void h2_visitors_wake(struct proxy *proxy)
{
    for (struct list *link = proxy->http2_visitors.next; link != &proxy->http2_visitors; link = link->next)
        timer_start(proxy->loop, &CONTAINER_OF(link, struct h2_visitor, among_all)->wake, 0);
}

void h2_visitor_start(struct connection *connection)
{
    struct h2_visitor *visitor = malloc(sizeof *visitor);
    if (visitor)
        *visitor = (struct h2_visitor){
            .proxy = connection->proxy,
            .connection = connection,
            .stream = &connection->stream,
            .session = {.out = &connection->stream.out, .open_stream = open_stream},
            .wake.on_expiry = on_wake,
            .patience.on_expiry = on_patience_over,
            .rest.on_expiry = on_quiet,
        };
    if (!visitor || !h2_session_start(&visitor->session)) {
        free(visitor);
        connection_close(connection, stream_close);
        return;
    }
    list_init(&visitor->relays);
    list_append(&visitor->proxy->http2_visitors, &visitor->among_all);
    connection_adopt(connection, &visitor->wake, on_eviction);
    timer_start(visitor->proxy->loop, &visitor->wake, 0);
}
