#include "http/origin/fetch.h"

#include "balancing/tour.h"
#include "http/h1/write.h"

enum {
    MAX_INTERIM_RESPONSES = 16,
    MAX_RESENDS = 2, /* To other origins. A request that kills whichever takes it must not get to them all. */
};

void fetch_stop(struct fetch *fetch)
{
    dial_stop(&fetch->dial);
    timer_stop(&fetch->patience);
    if (fetch->link)
        origin_link_close(fetch->link);
    fetch->link = NULL;
    if (fetch->tour)
        tour_leave(fetch->tour);
    fetch->state = FETCH_OVER;
}

static enum http_event fail(struct fetch *fetch, enum http_failure failure)
{
    fetch_stop(fetch);
    fetch->failure = failure;
    return HTTP_EVENT_BROKEN;
}

static uint32_t timeout_of(const struct fetch *fetch)
{
    const struct http_timeouts *timeouts = &fetch->proxy->options.timeouts;
    return fetch->is_open_ended ? timeouts->stream : timeouts->origin;
}

static void on_patience_over(struct timer *timer)
{
    struct fetch *fetch = CONTAINER_OF(timer, struct fetch, patience);
    if (stream_extend_if_draining(&fetch->link->stream, timer, timeout_of(fetch)))
        return;
    if (fetch->tour && fetch->state == FETCH_AWAITING_HEAD && fetch->has_uploaded)
        tour_fail(fetch->tour, FAILURE_ORIGIN_TOO_SLOW, loop_now(fetch->proxy->loop));
    fail(fetch, FAILURE_ORIGIN_TOO_SLOW);
    timer_start(fetch->proxy->loop, fetch->wake, 0);
}

static void write_head(const struct fetch *fetch, struct writer *out)
{
    if (!fetch->tour || !fetch->tour->origin->host.length) {
        h1_write_request(out, fetch->request);
        return;
    }
    struct http_request renamed = *fetch->request;
    renamed.host = fetch->tour->origin->host;
    renamed.port = BYTES("");
    h1_write_request(out, &renamed);
}

static bool advance_dial(struct fetch *fetch)
{
    enum dial_status status = dial_advance(&fetch->dial, &fetch->link);
    if (status == DIAL_FAILED)
        fail(fetch, fetch->dial.failure);
    if (status != DIAL_CONNECTED)
        return status == DIAL_FAILED;

    fetch->state = FETCH_AWAITING_HEAD;
    fetch->has_uploaded = !fetch->request->body.follows;
    struct writer out = buffer_writer(&fetch->link->stream.out);
    write_head(fetch, &out);
    if (!buffer_append(&fetch->link->stream.out, &out))
        fail(fetch, FAILURE_EDGE_BUSY);
    return true;
}

static void dial(struct fetch *fetch, enum dial_reuse reuse)
{
    fetch->state = FETCH_DIALING;
    dial_start(&fetch->dial, fetch->proxy, fetch->route, reuse, fetch->wake);
    if ((fetch->dial.tour = fetch->tour))
        fetch->dial.failure = fetch->tour->failure;
}

void fetch_start(struct fetch *fetch)
{
    fetch->patience.on_expiry = on_patience_over;
    fetch->started_at = loop_microseconds(fetch->proxy->loop);
    const struct route *route = fetch->route;
    if (route->balance) {
        if (!(fetch->tour = arena_allocate(fetch->arena, sizeof *fetch->tour))) {
            fail(fetch, FAILURE_EDGE_BUSY);
            return;
        }
        tour_start(fetch->tour, route->balance, route->terms ? CHANNEL_TLS : CHANNEL_PLAIN);
    }
    enum dial_reuse reuse = http_request_is_repeatable(fetch->request) ? DIAL_REUSE_ANY : DIAL_REUSE_SURELY_OPEN;
    dial(fetch, fetch->is_one_off ? DIAL_REUSE_NONE : reuse);
    advance_dial(fetch);
}

size_t fetch_upload_room(const struct fetch *fetch)
{
    /* An origin that has stopped listening may still have answered, so that is not yet a failure. */
    if (!fetch->link || fetch->has_uploaded || fetch->link->stream.has_error)
        return 0;
    return stream_body_room(&fetch->link->stream);
}

void fetch_upload(struct fetch *fetch, struct bytes data, bool is_last)
{
    fetch->has_uploaded = is_last;
    fetch->must_end_output = is_last && fetch->is_tunnel;
    struct buffer *buffer = &fetch->link->stream.out;
    struct writer out = buffer_writer(buffer);
    h1_write_body(&out, h1_request_framing(fetch->request), data, is_last);
    if (buffer_append(buffer, &out))
        buffer_trim(buffer);
    else
        fail(fetch, FAILURE_EDGE_BUSY);
}

bool fetch_advance(struct fetch *fetch)
{
    if (fetch->state == FETCH_DIALING)
        return advance_dial(fetch);
    if (!fetch->link)
        return false;
    struct stream *stream = &fetch->link->stream;
    bool has_written = stream_write(stream);
    fetch->has_progressed |= has_written;
    if (fetch->must_end_output && buffer_is_empty(&stream->out)) {
        stream_end_output(stream);
        fetch->must_end_output = false;
    }
    return has_written;
}

static bool read_more(struct fetch *fetch)
{
    struct stream *stream = &fetch->link->stream;
    if (!stream_read(stream)) {
        /* TLS may have made a reply of its own, as when it refuses to renegotiate. The origin is waiting for that. */
        if (stream->is_writable && !buffer_is_empty(&stream->records))
            timer_start(fetch->proxy->loop, fetch->wake, 0);
        return false;
    }
    fetch->has_progressed = true;
    fetch->has_heard |= !buffer_is_empty(&stream->in);
    return true;
}

/* The origin's clock runs only while the next move is the origin's. */
static enum http_event wait_for_more(struct fetch *fetch, size_t room)
{
    struct stream *stream = &fetch->link->stream;
    buffer_trim(&stream->in);
    bool awaits_visitor = !fetch->is_tunnel && fetch_upload_room(fetch) && buffer_is_empty(&stream->out);
    if (!room || awaits_visitor)
        timer_stop(&fetch->patience);
    else if (fetch->has_progressed || !timer_is_running(&fetch->patience))
        timer_start(fetch->proxy->loop, &fetch->patience, timeout_of(fetch));
    fetch->has_progressed = false;
    return HTTP_EVENT_NONE;
}

static enum http_event on_early_end(struct fetch *fetch)
{
    const struct origin_link *link = fetch->link;
    enum http_failure rejection = link->session ? origin_session_rejection(link->session, &link->stream) : FAILURE_NONE;
    if (rejection && !link->is_reused && !fetch->has_heard)
        return fail(fetch, rejection);
    if (!http_request_is_repeatable(fetch->request))
        return fail(fetch, FAILURE_ORIGIN_HUNG_UP);
    /* A kept connection may have been given up while the request was on its way. A new one cannot be stale. */
    if (!link->is_reused || fetch->has_heard) {
        if (!fetch->tour || fetch->resend_count++ == MAX_RESENDS)
            return fail(fetch, FAILURE_ORIGIN_HUNG_UP);
        tour_fail(fetch->tour, FAILURE_ORIGIN_HUNG_UP, loop_now(fetch->proxy->loop));
    }
    fetch_stop(fetch);
    fetch->parser = (struct h1_parser){0};
    fetch->has_heard = false;
    dial(fetch, DIAL_REUSE_NONE);
    timer_start(fetch->proxy->loop, fetch->wake, 0);
    return HTTP_EVENT_NONE;
}

static enum http_event begin_body(struct fetch *fetch)
{
    const struct http_response *response = fetch->response;
    if (fetch->tour)
        tour_succeed(fetch->tour, loop_now(fetch->proxy->loop));
    fetch->microseconds_to_head = loop_microseconds(fetch->proxy->loop) - fetch->started_at + 1;
    fetch->is_tunnel = response->status == 101;
    fetch->is_open_ended =
        fetch->is_tunnel || http_fields_count_token(&response->fields, FIELD_CONTENT_TYPE, BYTES("text/event-stream"));
    /* An origin that answers early may never read the rest, or take it for a request. */
    fetch->is_reusable = fetch->parser.keeps_alive && fetch->has_uploaded && !fetch->request->wants_websocket &&
                         buffer_is_empty(&fetch->link->stream.out) &&
                         http_request_leaves_connection_clean(fetch->request);
    fetch->has_uploaded &= !fetch->is_tunnel;
    fetch->has_progressed = true;
    fetch->state = response->body.follows ? FETCH_IN_BODY : FETCH_COMPLETE;
    return HTTP_EVENT_HEAD;
}

static enum http_event next_head(struct fetch *fetch, size_t room)
{
    struct stream *stream = &fetch->link->stream;
    for (;;) {
        struct bytes input = buffer_bytes(&stream->in);
        size_t available = input.length;
        enum h1_status status = h1_read_response(&fetch->parser, &input, fetch->arena, fetch->request, fetch->response);
        buffer_take(&stream->in, available - input.length);
        if (status == H1_FAILED)
            return fail(fetch, fetch->parser.failure);
        if (status == H1_DONE) {
            if (fetch->response->status >= 200 || fetch->response->status == 101)
                return begin_body(fetch);
            if (++fetch->interim_count > MAX_INTERIM_RESPONSES)
                return fail(fetch, FAILURE_ORIGIN_MALFORMED);
            /* The edge gives its own leave to continue. */
            if (fetch->response->status != 100)
                return HTTP_EVENT_INTERIM;
        } else if (stream->has_ended) {
            return on_early_end(fetch);
        } else if (!read_more(fetch)) {
            return wait_for_more(fetch, room);
        }
    }
}

static enum http_event finish(struct fetch *fetch)
{
    if (fetch->is_reusable && !fetch->is_one_off) {
        pool_keep(&fetch->proxy->pool, fetch->route->tenant, fetch->link);
        fetch->link = NULL;
    }
    fetch_stop(fetch);
    return HTTP_EVENT_END;
}

static enum http_event next_data(struct fetch *fetch, size_t room, struct bytes *data)
{
    struct stream *stream = &fetch->link->stream;
    for (;;) {
        struct bytes input = buffer_bytes(&stream->in);
        if (!input.length && stream->has_ended) {
            bool is_whole = fetch->parser.framing == H1_UNTIL_CLOSE && !stream->was_cut;
            return is_whole ? finish(fetch) : fail(fetch, FAILURE_ORIGIN_HUNG_UP);
        }
        if (!input.length) {
            if (!read_more(fetch))
                return wait_for_more(fetch, room);
            continue;
        }
        size_t offered = input.length = input.length < room ? input.length : room;
        enum h1_status status = h1_read_body(&fetch->parser, &input, data);
        buffer_take(&stream->in, offered - input.length);
        if (status == H1_FAILED)
            return fail(fetch, FAILURE_ORIGIN_MALFORMED);
        if (status == H1_DONE)
            fetch->state = FETCH_COMPLETE;
        if (data->length)
            return HTTP_EVENT_DATA;
        if (status == H1_DONE)
            return finish(fetch);
    }
}

enum http_event fetch_next(struct fetch *fetch, size_t room, struct bytes *data)
{
    switch (fetch->state) {
    case FETCH_OVER:
        return fetch->failure ? HTTP_EVENT_BROKEN : HTTP_EVENT_NONE;
    case FETCH_DIALING:
        return HTTP_EVENT_NONE;
    case FETCH_AWAITING_HEAD:
        return room ? next_head(fetch, room) : wait_for_more(fetch, room);
    case FETCH_IN_BODY:
        return room ? next_data(fetch, room, data) : wait_for_more(fetch, room);
    case FETCH_COMPLETE:
        break;
    }
    return finish(fetch);
}
