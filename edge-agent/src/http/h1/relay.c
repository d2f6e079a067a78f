#include "http/h1/relay.h"

#include "http/h1/write.h"

#include <stdlib.h>

struct relay *relay_create(struct connection *connection)
{
    struct relay *relay = malloc(sizeof *relay);
    if (!relay)
        return NULL;
    exchange_init(&relay->exchange, connection, connection->stream.wake);
    relay->stream = &connection->stream;
    relay->parser = (struct h1_parser){0};
    relay->upload = RELAY_READING_HEAD;
    relay->response_framing = H1_BY_LENGTH;
    relay->owes_continue = relay->is_tunnel = relay->closes = false;
    return relay;
}

void relay_destroy(struct relay *relay)
{
    exchange_destroy(&relay->exchange);
    free(relay);
}

void relay_refuse(struct relay *relay, enum http_failure failure)
{
    relay->upload = RELAY_UPLOAD_ABANDONED;
    exchange_fail(&relay->exchange, failure);
}

bool relay_awaits_body(const struct relay *relay)
{
    return relay->upload == RELAY_UPLOADING && !relay->is_tunnel && exchange_upload_room(&relay->exchange);
}

static bool read_head(struct relay *relay)
{
    struct stream *stream = relay->stream;
    struct http_request *request = &relay->exchange.request;
    struct bytes input = buffer_bytes(&stream->in);
    size_t available = input.length;
    enum h1_status status = h1_read_request(&relay->parser, &input, &relay->exchange.arena, request);
    buffer_take(&stream->in, available - input.length);
    buffer_trim(&stream->in);
    if (status == H1_DONE) {
        relay->upload = request->body.follows ? RELAY_UPLOADING : RELAY_UPLOADED;
        relay->owes_continue = request->expects_continue;
        exchange_start(&relay->exchange);
    } else if (status == H1_FAILED || stream->has_ended) {
        relay_refuse(relay, status == H1_FAILED ? relay->parser.failure : FAILURE_MALFORMED);
    } else {
        return stream_read(stream);
    }
    return true;
}

/* Leave is given once there is an origin to take the body, so that a visitor does not upload in vain. */
static bool give_leave_to_continue(struct relay *relay)
{
    relay->owes_continue = false;
    if (relay->exchange.has_responded)
        return false;
    struct writer out = buffer_writer(&relay->stream->out);
    write_bytes(&out, BYTES("HTTP/1.1 100 Continue\r\n\r\n"));
    return buffer_append(&relay->stream->out, &out);
}

static bool upload(struct relay *relay)
{
    struct stream *stream = relay->stream;
    size_t room = exchange_upload_room(&relay->exchange);
    if (relay->upload != RELAY_UPLOADING || !room)
        return false;
    bool has_given_leave = relay->owes_continue && give_leave_to_continue(relay);
    if (buffer_is_empty(&stream->in) && !stream_read(stream) && !stream->has_ended)
        return has_given_leave;

    struct bytes input = buffer_bytes(&stream->in);
    struct bytes payload = BYTES("");
    enum h1_status status = relay->is_tunnel ? H1_DONE : H1_FAILED; /* What the end of the input means. */
    if (input.length) {
        size_t offered = input.length = input.length < room ? input.length : room;
        status = h1_read_body(&relay->parser, &input, &payload);
        buffer_take(&stream->in, offered - input.length);
    }
    if (status == H1_FAILED)
        relay_refuse(relay, FAILURE_BAD_FRAMING);
    else
        exchange_upload(&relay->exchange, payload, status == H1_DONE);
    if (status == H1_DONE)
        relay->upload = RELAY_UPLOADED;
    buffer_trim(&stream->in);
    return true;
}

static void write_head(struct relay *relay, struct writer *out)
{
    const struct http_response *response = &relay->exchange.response;
    struct h1_parser *parser = &relay->parser;
    relay->response_framing = h1_response_framing(response, parser->is_http_1_0);
    /* After an early answer, a visitor may or may not send the rest, so nobody could tell where a request starts. */
    relay->closes = !parser->keeps_alive || relay->exchange.retires_connection || relay->upload != RELAY_UPLOADED ||
                    relay->response_framing == H1_UNTIL_CLOSE || relay->exchange.proxy->is_draining;
    enum h1_persistence persistence = parser->is_http_1_0 ? H1_STAYS_OPEN_FOR_HTTP_1_0 : H1_STAYS_OPEN;
    h1_write_response(out, response, relay->response_framing, relay->closes ? H1_CLOSES : persistence);
    if (response->status == 101) {
        relay->is_tunnel = true;
        relay->upload = RELAY_UPLOADING;
        parser->framing = H1_UNTIL_CLOSE;
    }
}

static bool write_event(struct relay *relay, enum http_event event, struct bytes data)
{
    struct writer out = buffer_writer(&relay->stream->out);
    if (event == HTTP_EVENT_HEAD)
        write_head(relay, &out);
    else if (event != HTTP_EVENT_INTERIM)
        h1_write_body(&out, relay->response_framing, data, event == HTTP_EVENT_END);
    else if (!relay->parser.is_http_1_0)
        h1_write_response(&out, &relay->exchange.response, H1_BY_LENGTH, H1_STAYS_OPEN);
    bool is_written = buffer_append(&relay->stream->out, &out);
    buffer_trim(&relay->stream->out);
    return is_written;
}

/* Fills the output as far as it can, so that a small response leaves in one packet. */
static enum relay_status download(struct relay *relay)
{
    struct exchange *exchange = &relay->exchange;
    for (enum relay_status status = RELAY_STALLED;; status = RELAY_MOVED) {
        /* A head may need the whole buffer. */
        bool can_take = exchange->has_responded || buffer_is_empty(&relay->stream->out);
        struct bytes data = BYTES("");
        enum http_event event = exchange_next(exchange, can_take ? stream_body_room(relay->stream) : 0, &data);
        if (event == HTTP_EVENT_NONE)
            return status;
        /* Where closing is how a body ends, only a reset tells the visitor that it is incomplete. */
        if (event == HTTP_EVENT_BROKEN)
            return relay->response_framing == H1_UNTIL_CLOSE && !relay->is_tunnel ? RELAY_THEN_RESET : RELAY_THEN_CLOSE;
        if (!write_event(relay, event, data))
            return RELAY_THEN_RESET;
        if (event == HTTP_EVENT_END)
            return relay->closes ? RELAY_THEN_CLOSE : RELAY_THEN_KEEP;
    }
}

enum relay_status relay_advance(struct relay *relay)
{
    bool has_moved = relay->upload == RELAY_READING_HEAD && read_head(relay);
    if (relay->upload == RELAY_READING_HEAD)
        return has_moved ? RELAY_MOVED : RELAY_STALLED;
    has_moved |= upload(relay);
    has_moved |= exchange_advance(&relay->exchange);
    enum relay_status status = download(relay);
    return status == RELAY_STALLED && has_moved ? RELAY_MOVED : status;
}
