#include "http/h2/callbacks.h"

#include "http/h2/session.h"

enum {
    FIELD_OVERHEAD = 32, /* RFC 9113, 6.5.2 */
    /* One byte can stand for a field of 4 KB. A head that is merely too large is still read, to be answered with 431.
     */
    MAX_DECODED_HEAD = 4 * HTTP_MAX_HEAD,
};

static struct h2_stream *find_stream(nghttp2_session *library, int32_t id)
{
    return nghttp2_session_get_stream_user_data(library, id);
}

static bool is_request_head(const nghttp2_frame *frame)
{
    return frame->hd.type == NGHTTP2_HEADERS && frame->headers.cat == NGHTTP2_HCAT_REQUEST;
}

static int reset(nghttp2_session *library, int32_t id, uint32_t code)
{
    bool is_queued = nghttp2_submit_rst_stream(library, NGHTTP2_FLAG_NONE, id, code) == 0;
    return is_queued ? NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE : NGHTTP2_ERR_CALLBACK_FAILURE;
}

static void count_reset(struct h2_session *session)
{
    struct h2_offence offence = h2_guard_count_reset(&session->guard);
    if (offence.reason)
        h2_session_end(session, offence);
}

static int on_begin_headers(nghttp2_session *library, const nghttp2_frame *frame, void *user_data)
{
    struct h2_session *session = user_data;
    h2_head_clear(&session->head);
    session->head_size = 0;
    if (!is_request_head(frame))
        return 0;
    /* nghttp2 takes requests until GOAWAY has left, although that will say that they had not begun. */
    struct h2_stream *stream = session->is_retired ? NULL : session->open_stream(session);
    if (!stream)
        return reset(library, frame->hd.stream_id, NGHTTP2_REFUSED_STREAM);
    stream->session = session;
    stream->id = frame->hd.stream_id;
    session->stream_count++;
    return nghttp2_session_set_stream_user_data(library, stream->id, stream);
}

/* Trailers are measured, and then dropped. */
static int on_header(nghttp2_session *library, const nghttp2_frame *frame, const uint8_t *name, size_t name_length,
                     const uint8_t *value, size_t value_length, uint8_t flags, void *user_data)
{
    (void)flags;
    struct h2_session *session = user_data;
    session->head_size += name_length + value_length + FIELD_OVERHEAD;
    if (session->head_size > MAX_DECODED_HEAD) {
        h2_session_end(session, (struct h2_offence){NGHTTP2_ENHANCE_YOUR_CALM, "the headers exceed 128 KB"});
        return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    }
    struct h2_stream *stream = find_stream(library, frame->hd.stream_id);
    if (stream && is_request_head(frame))
        h2_head_add(&session->head, bytes_of(name, name_length), bytes_of(value, value_length), stream->arena);
    return 0;
}

/* Without this, some versions leave the field out and pass the rest of the request on. */
static int on_invalid_header(nghttp2_session *library, const nghttp2_frame *frame, const uint8_t *name,
                             size_t name_length, const uint8_t *value, size_t value_length, uint8_t flags,
                             void *user_data)
{
    (void)name, (void)name_length, (void)value, (void)value_length, (void)flags, (void)user_data;
    return reset(library, frame->hd.stream_id, NGHTTP2_PROTOCOL_ERROR);
}

/* nghttp2 calls this only for a frame that it has found valid, and that agrees with Content-Length. */
static int on_frame(nghttp2_session *library, const nghttp2_frame *frame, void *user_data)
{
    struct h2_session *session = user_data;
    bool is_of_request = frame->hd.type == NGHTTP2_HEADERS || frame->hd.type == NGHTTP2_DATA;
    struct h2_stream *stream = is_of_request ? find_stream(library, frame->hd.stream_id) : NULL;
    if (!stream)
        return 0;
    stream->has_whole_body = frame->hd.flags & NGHTTP2_FLAG_END_STREAM;
    if (is_request_head(frame)) {
        stream->has_head = true;
        stream->failure = h2_head_read(&session->head, stream->has_whole_body, stream->arena, stream->request);
        h2_head_clear(&session->head);
        if (stream->failure == FAILURE_HEAD_TOO_LARGE)
            count_reset(session);
    }
    return 0;
}

static int on_body(nghttp2_session *library, uint8_t flags, int32_t id, const uint8_t *data, size_t length,
                   void *user_data)
{
    (void)flags, (void)user_data;
    struct h2_stream *stream = find_stream(library, id);
    bool is_kept = !stream || h2_backlog_append(&stream->body, bytes_of(data, length));
    return is_kept && nghttp2_session_consume_connection(library, length) == 0 ? 0 : NGHTTP2_ERR_CALLBACK_FAILURE;
}

static int on_stream_close(nghttp2_session *library, int32_t id, uint32_t code, void *user_data)
{
    (void)code, (void)user_data;
    struct h2_stream *stream = find_stream(library, id);
    if (stream)
        stream->is_closed = true;
    return 0;
}

static int on_frame_sent(nghttp2_session *library, const nghttp2_frame *frame, void *user_data)
{
    (void)library;
    struct h2_session *session = user_data;
    if (frame->hd.type == NGHTTP2_HEADERS || frame->hd.type == NGHTTP2_DATA)
        h2_guard_count_response_frame(&session->guard);
    /* These two are sent for reasons of the edge's own, or the origin's. */
    if (frame->hd.type == NGHTTP2_RST_STREAM && frame->rst_stream.error_code != NGHTTP2_NO_ERROR &&
        frame->rst_stream.error_code != NGHTTP2_INTERNAL_ERROR)
        count_reset(session);
    return 0;
}

static ssize_t on_output(nghttp2_session *library, const uint8_t *data, size_t length, int flags, void *user_data)
{
    (void)library, (void)flags;
    struct h2_session *session = user_data;
    size_t room = buffer_room(session->out);
    if (!room) {
        session->is_backed_up = true;
        return NGHTTP2_ERR_WOULDBLOCK;
    }
    struct writer out = buffer_writer(session->out);
    write_bytes(&out, bytes_of(data, length < room ? length : room));
    return buffer_append(session->out, &out) ? (ssize_t)out.length : NGHTTP2_ERR_CALLBACK_FAILURE;
}

static int on_body_output(nghttp2_session *library, nghttp2_frame *frame, const uint8_t *header, size_t length,
                          nghttp2_data_source *source, void *user_data)
{
    (void)source;
    struct h2_session *session = user_data;
    struct h2_stream *stream = find_stream(library, frame->hd.stream_id);
    if (!stream || length != stream->unsent.length)
        return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    if (buffer_room(session->out) < H2_FRAME_HEADER_SIZE + length) {
        session->is_backed_up = true;
        return NGHTTP2_ERR_WOULDBLOCK;
    }
    struct writer out = buffer_writer(session->out);
    write_bytes(&out, bytes_of(header, H2_FRAME_HEADER_SIZE));
    write_bytes(&out, stream->unsent);
    stream->unsent.length = 0;
    session->body_bytes_sent += length;
    return buffer_append(session->out, &out) ? 0 : NGHTTP2_ERR_CALLBACK_FAILURE;
}

const nghttp2_session_callbacks *h2_callbacks(void)
{
    static nghttp2_session_callbacks *shared;
    if (!shared && nghttp2_session_callbacks_new(&shared) == 0) {
        nghttp2_session_callbacks_set_on_begin_headers_callback(shared, on_begin_headers);
        nghttp2_session_callbacks_set_on_header_callback(shared, on_header);
        nghttp2_session_callbacks_set_on_invalid_header_callback(shared, on_invalid_header);
        nghttp2_session_callbacks_set_on_frame_recv_callback(shared, on_frame);
        nghttp2_session_callbacks_set_on_data_chunk_recv_callback(shared, on_body);
        nghttp2_session_callbacks_set_on_stream_close_callback(shared, on_stream_close);
        nghttp2_session_callbacks_set_on_frame_send_callback(shared, on_frame_sent);
        nghttp2_session_callbacks_set_send_callback(shared, on_output);
        nghttp2_session_callbacks_set_send_data_callback(shared, on_body_output);
    }
    return shared;
}
