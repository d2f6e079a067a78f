#include "http/h2/session.h"

#include "http/h2/callbacks.h"

enum {
    /* Bodies count as taken from this when they arrive, so that one stream's backlog never holds up another. */
    CONNECTION_WINDOW = 16 << 20,
    MAX_WAITING_FRAMES = 256,
};

static const nghttp2_settings_entry settings[] = {
    {NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, H2_MAX_STREAMS},
    {NGHTTP2_SETTINGS_MAX_HEADER_LIST_SIZE, HTTP_MAX_HEAD + 32 * HTTP_MAX_FIELDS},
    {NGHTTP2_SETTINGS_NO_RFC7540_PRIORITIES, true},
};

static const nghttp2_option *options(void)
{
    static nghttp2_option *shared;
    if (!shared && nghttp2_option_new(&shared) == 0) {
        nghttp2_option_set_no_auto_window_update(shared, true);
        nghttp2_option_set_no_closed_streams(shared, true);
        /* Real clients send such values. They are trimmed, as in HTTP/1.1. */
        nghttp2_option_set_no_rfc9113_leading_and_trailing_ws_validation(shared, true);
    }
    return shared;
}

bool h2_session_start(struct h2_session *session)
{
    nghttp2_mem allocator;
    if (!h2_callbacks() || !options() || !h2_memory_start(&session->memory, &allocator))
        return false;
    if (nghttp2_session_server_new3(&session->library, h2_callbacks(), session, options(), &allocator) != 0) {
        h2_memory_stop(&session->memory);
        return false;
    }
    session->memory.is_starting = false;
    session->is_broken =
        nghttp2_submit_settings(session->library, NGHTTP2_FLAG_NONE, settings, COUNT_OF(settings)) != 0 ||
        nghttp2_session_set_local_window_size(session->library, NGHTTP2_FLAG_NONE, 0, CONNECTION_WINDOW) != 0;
    h2_session_flush(session);
    return true;
}

/* Only a session without streams rests, so streams and callbacks have no need of this. */
static nghttp2_session *awake(struct h2_session *session)
{
    h2_memory_wake(&session->memory);
    return session->library;
}

void h2_session_rest(struct h2_session *session)
{
    if (!session->stream_count)
        h2_memory_rest(&session->memory);
}

void h2_session_stop(struct h2_session *session)
{
    nghttp2_session_del(awake(session));
    h2_memory_stop(&session->memory);
    h2_head_clear(&session->head);
}

static void queue_goaway(struct h2_session *session, uint32_t code, const char *reason)
{
    int32_t last_id = nghttp2_session_get_last_proc_stream_id(awake(session));
    session->is_broken |= nghttp2_submit_goaway(awake(session), NGHTTP2_FLAG_NONE, last_id, code,
                                                (const uint8_t *)reason, strlen(reason)) != 0;
}

void h2_session_retire(struct h2_session *session, const char *reason)
{
    if (!session->is_retired && !session->is_ending && !session->is_broken)
        queue_goaway(session, NGHTTP2_NO_ERROR, reason);
    session->is_retired = true;
    h2_session_flush(session);
}

void h2_session_give_notice(struct h2_session *session)
{
    if (!session->is_retired && !session->is_ending && !session->is_broken)
        session->is_broken = nghttp2_submit_shutdown_notice(awake(session)) != 0;
    session->has_given_notice = true;
    h2_session_flush(session);
}

void h2_session_end(struct h2_session *session, struct h2_offence offence)
{
    if (!session->is_ending && !session->is_broken)
        queue_goaway(session, offence.code, offence.reason);
    session->is_ending = true;
}

bool h2_session_is_over(struct h2_session *session)
{
    return session->is_broken || (!nghttp2_session_want_write(awake(session)) &&
                                  (session->is_ending || !nghttp2_session_want_read(awake(session))));
}

void h2_session_flush(struct h2_session *session)
{
    session->is_backed_up = false;
    if (!session->is_broken && nghttp2_session_want_write(awake(session)) && nghttp2_session_send(awake(session)) != 0)
        session->is_broken = true;
}

static void feed(struct h2_session *session, struct bytes *input, size_t count)
{
    ssize_t result = nghttp2_session_mem_recv(awake(session), input->data, count);
    /* Only a callback's own failure leaves the library fit to say why. */
    if (result < 0 && !(result == NGHTTP2_ERR_CALLBACK_FAILURE && session->is_ending))
        session->is_broken = true;
    *input = bytes_after(*input, count);
}

static bool receive_preface(struct h2_session *session, struct bytes *input)
{
    struct bytes preface = BYTES(NGHTTP2_CLIENT_MAGIC);
    if (bytes_start_with(*input, preface)) {
        session->has_preface = true;
        feed(session, input, preface.length);
    } else if (!bytes_start_with(preface, *input)) {
        h2_session_end(session, (struct h2_offence){NGHTTP2_PROTOCOL_ERROR, "this is not the preface of HTTP/2"});
    }
    return session->has_preface;
}

static bool receive_frame(struct h2_session *session, struct bytes *input)
{
    struct h2_frame frame;
    if (!h2_peek_frame(*input, &frame) ||
        (frame.length <= H2_MAX_PAYLOAD && input->length < H2_FRAME_HEADER_SIZE + frame.length))
        return false;
    /* nghttp2 forgets a closed stream, and would drop this without a word. */
    if (frame.type == NGHTTP2_DATA && h2_guard_saw_end_of(&session->guard, frame.stream_id))
        nghttp2_submit_rst_stream(awake(session), NGHTTP2_FLAG_NONE, (int32_t)frame.stream_id, NGHTTP2_STREAM_CLOSED);
    struct h2_offence offence = h2_guard_inspect(&session->guard, &frame);
    /* After GOAWAY it drops new requests without a word, too. */
    if (!offence.reason && frame.type == NGHTTP2_HEADERS && session->is_retired)
        offence = h2_guard_count_reset(&session->guard);
    if (offence.reason)
        h2_session_end(session, offence);
    else
        feed(session, input, H2_FRAME_HEADER_SIZE + frame.length);
    if (!session->is_retired && h2_guard_saw_many_resets(&session->guard))
        h2_session_retire(session, "many streams were reset or refused");
    return true;
}

static bool can_receive(struct h2_session *session)
{
    if (nghttp2_session_get_outbound_queue_size(awake(session)) >= MAX_WAITING_FRAMES)
        h2_session_flush(session);
    return !session->is_ending && !session->is_broken && session->stream_count <= H2_MAX_STREAMS &&
           nghttp2_session_get_outbound_queue_size(awake(session)) < MAX_WAITING_FRAMES;
}

void h2_session_receive(struct h2_session *session, struct bytes *input, uint64_t now)
{
    session->guard.now = now;
    for (bool has_taken = true; has_taken && input->length && can_receive(session);)
        has_taken = session->has_preface ? receive_frame(session, input) : receive_preface(session, input);
    h2_session_flush(session);
}

bool h2_session_window_is_shut(struct h2_session *session)
{
    return nghttp2_session_get_remote_window_size(awake(session)) <= 0;
}
