#include "http/h2/session.h"

enum {
    SMALLEST_USEFUL_ROOM = 1024,
    MAX_DIGITS = 20,
};

/* nghttp2 fails to queue a frame only for lack of memory. */
static void send_queued(struct h2_session *session, int result_of_queueing)
{
    session->is_broken |= result_of_queueing < 0;
    h2_session_flush(session);
}

void h2_stream_take_body(struct h2_stream *stream, size_t count)
{
    h2_backlog_take(&stream->body, count);
    if (!stream->has_whole_body)
        send_queued(stream->session, nghttp2_session_consume_stream(stream->session->library, stream->id, count));
}

void h2_stream_widen_window(struct h2_stream *stream)
{
    struct h2_session *session = stream->session;
    send_queued(session,
                nghttp2_session_set_local_window_size(session->library, NGHTTP2_FLAG_NONE, stream->id, H2_WIDE_WINDOW));
}

bool h2_stream_can_send(const struct h2_stream *stream)
{
    const struct h2_session *session = stream->session;
    return !stream->is_closed && !session->is_backed_up && !session->is_ending && !session->is_broken &&
           buffer_room(session->out) >= SMALLEST_USEFUL_ROOM && nghttp2_session_want_read(session->library);
}

static size_t at_most(size_t room, int32_t window)
{
    if (window <= 0)
        return 0;
    return room < (size_t)window ? room : (size_t)window;
}

size_t h2_stream_room(const struct h2_stream *stream)
{
    if (!h2_stream_can_send(stream))
        return 0;
    const struct h2_session *session = stream->session;
    size_t room = at_most(buffer_room(session->out) - H2_FRAME_HEADER_SIZE, H2_MAX_PAYLOAD);
    room = at_most(room, nghttp2_session_get_remote_window_size(session->library));
    return at_most(room, nghttp2_session_get_stream_remote_window_size(session->library, stream->id));
}

bool h2_stream_window_is_shut(const struct h2_stream *stream)
{
    return nghttp2_session_get_stream_remote_window_size(stream->session->library, stream->id) <= 0;
}

static nghttp2_nv field_of(struct bytes name, struct bytes value, uint8_t flags)
{
    return (nghttp2_nv){(uint8_t *)name.data, (uint8_t *)value.data, name.length, value.length, flags};
}

static struct bytes spell(uint64_t number, uint8_t digits[static MAX_DIGITS])
{
    struct writer writer = writer_on(digits, MAX_DIGITS);
    write_decimal(&writer, number);
    return writer_bytes(&writer);
}

/* nghttp2 copies the fields, and puts their names in lower case. */
void h2_stream_send_head(struct h2_stream *stream, const struct http_response *response)
{
    nghttp2_nv fields[HTTP_MAX_FIELDS + HTTP_SPARE_FIELDS + 3];
    uint8_t status[MAX_DIGITS];
    uint8_t length[MAX_DIGITS];
    size_t count = 0;
    fields[count++] = field_of(BYTES(":status"), spell(response->status, status), NGHTTP2_NV_FLAG_NONE);
    if (response->body.has_length)
        fields[count++] = field_of(BYTES("content-length"), spell(response->body.length, length), NGHTTP2_NV_FLAG_NONE);
    for (size_t i = 0; i < response->fields.count && count < COUNT_OF(fields); i++) {
        const struct http_field *field = &response->fields.items[i];
        /* No ray comes twice, so it would only push useful fields out of the table. */
        uint8_t flags = field->kind == FIELD_RAY ? NGHTTP2_NV_FLAG_NO_INDEX : NGHTTP2_NV_FLAG_NONE;
        fields[count++] = field_of(field->name, field->value, flags);
    }
    uint8_t flags = response->status >= 200 && !response->body.follows ? NGHTTP2_FLAG_END_STREAM : NGHTTP2_FLAG_NONE;
    struct h2_session *session = stream->session;
    send_queued(session, nghttp2_submit_headers(session->library, flags, stream->id, NULL, fields, count, NULL));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is nghttp2's. */
static ssize_t measure_body(nghttp2_session *library, int32_t id, uint8_t *space, size_t room, uint32_t *flags,
                            nghttp2_data_source *source, void *user_data)
{
    (void)space, (void)source, (void)user_data;
    const struct h2_stream *stream = nghttp2_session_get_stream_user_data(library, id);
    if (!stream || stream->unsent.length > room)
        return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    *flags = NGHTTP2_DATA_FLAG_EOF | NGHTTP2_DATA_FLAG_NO_COPY;
    return (ssize_t)stream->unsent.length;
}

void h2_stream_send_body(struct h2_stream *stream, struct bytes data, bool is_last)
{
    struct h2_session *session = stream->session;
    uint8_t flags = is_last ? NGHTTP2_FLAG_END_STREAM : NGHTTP2_FLAG_NONE;
    stream->unsent = data;
    send_queued(session, nghttp2_submit_data(session->library, flags, stream->id,
                                             &(nghttp2_data_provider){.read_callback = measure_body}));
    /* It was offered no more than there is room for, and `data` is about to go away. */
    session->is_broken |= stream->unsent.length > 0;
    stream->unsent.length = 0;
}

bool h2_stream_has_sent_all(const struct h2_stream *stream)
{
    return stream->is_closed || nghttp2_session_get_stream_local_close(stream->session->library, stream->id) == 1;
}

void h2_stream_release(struct h2_stream *stream, uint32_t code)
{
    struct h2_session *session = stream->session;
    h2_backlog_clear(&stream->body);
    session->stream_count--;
    if (stream->is_closed)
        return;
    nghttp2_session_set_stream_user_data(session->library, stream->id, NULL);
    if (!session->is_ending)
        send_queued(session, nghttp2_submit_rst_stream(session->library, NGHTTP2_FLAG_NONE, stream->id, code));
}
