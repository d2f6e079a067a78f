/*
 * OpenSSL reads from the socket into its own buffer, as much as there is. It writes into `records`, so that a whole
 * flight or batch leaves in one system call.
 */
#include "http/stream_tls.h"

#include "keys/remote.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

/* For one call of stream_tls_read or one step of a handshake. A peer that exceeds either only keeps the edge busy. */
enum {
    MAX_RECEIVES = 16,      /* A record takes two at most, and none is begun once half are spent. */
    MAX_LATE_MESSAGES = 32, /* Those that follow the handshake: key updates, and an origin's tickets. */
};

static bool is_wasting_time(const struct stream *stream)
{
    return stream->receives > MAX_RECEIVES || stream->late_messages > MAX_LATE_MESSAGES;
}

static void count_late_message(const SSL *tls, int event, int result)
{
    (void)result;
    struct stream *stream = BIO_get_data(SSL_get_rbio(tls));
    stream->late_messages += (event & SSL_CB_EXIT) != 0;
}

static int on_read(BIO *bio, char *space, size_t capacity, size_t *count)
{
    struct stream *stream = BIO_get_data(bio);
    BIO_clear_retry_flags(bio);
    *count = 0;
    stream->receives += stream->is_readable;
    if (is_wasting_time(stream))
        stream->was_cut = true;
    else if (stream->is_readable)
        *count = stream_receive(stream, space, capacity);
    if (!*count && !stream->is_readable)
        BIO_set_retry_read(bio);
    return *count > 0;
}

static int on_write(BIO *bio, const char *data, size_t length, size_t *count)
{
    struct stream *stream = BIO_get_data(bio);
    BIO_clear_retry_flags(bio);
    *count = buffer_fill_with_margin(&stream->records, bytes_of(data, length));
    if (!*count && !buffer_is_empty(&stream->records))
        BIO_set_retry_write(bio);
    return *count > 0;
}

static long on_control(BIO *bio, int command, long number, void *pointer)
{
    (void)number;
    (void)pointer;
    const struct stream *stream = BIO_get_data(bio);
    return command == BIO_CTRL_FLUSH || (command == BIO_CTRL_EOF && stream->has_ended && !stream->was_cut);
}

static BIO *create_bio(struct stream *stream)
{
    static BIO_METHOD *method;
    if (!method && (method = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "stream"))) {
        BIO_meth_set_read_ex(method, on_read);
        BIO_meth_set_write_ex(method, on_write);
        BIO_meth_set_ctrl(method, on_control);
    }
    BIO *bio = method ? BIO_new(method) : NULL;
    if (bio) {
        BIO_set_data(bio, stream);
        BIO_set_init(bio, true);
    }
    return bio;
}

bool stream_start_tls(struct stream *stream, SSL *tls)
{
    BIO *bio = tls ? create_bio(stream) : NULL;
    if (!bio) {
        SSL_free(tls);
        return false;
    }
    SSL_set_bio(tls, bio, bio);
    SSL_set_read_ahead(tls, true);
    SSL_set_mode(tls, SSL_MODE_RELEASE_BUFFERS);
    stream->tls = tls;
    return true;
}

/* SSL_get_error would need OpenSSL's errors cleared before each call, which is slow. The BIO knows as much. */
static bool was_blocked(const struct stream *stream)
{
    return BIO_should_retry(SSL_get_rbio(stream->tls)) && !stream->has_ended;
}

static void note_failure(struct stream *stream)
{
    stream->tls_error = ERR_peek_error();
    ERR_clear_error();
    stream_send(stream, &stream->records); /* The alert. */
    stream->has_error = stream->has_ended = stream->has_hung_up = stream->was_cut = true;
}

enum handshake_status stream_shake_hands(struct stream *stream)
{
    for (;;) {
        stream->receives = 0;
        BIO_clear_retry_flags(SSL_get_rbio(stream->tls));
        int result = keyholder_handshake(stream->tls, stream->wake);
        int want = SSL_want(stream->tls);
        if (result <= 0 && (want == SSL_ASYNC_PAUSED || want == SSL_CLIENT_HELLO_CB))
            return HANDSHAKE_PAUSED;
        if (result <= 0 && !was_blocked(stream)) {
            note_failure(stream);
            return HANDSHAKE_FAILED;
        }
        if (result > 0) {
            SSL_set_info_callback(stream->tls, count_late_message);
            if (!SSL_is_server(stream->tls))
                stream_send(stream, &stream->records);
            return HANDSHAKE_DONE;
        }
        bool has_sent = stream_send(stream, &stream->records);
        if (want != SSL_WRITING || !has_sent)
            return HANDSHAKE_WAITING;
    }
}

static bool may_have_input(const struct stream *stream)
{
    return !stream->has_ended && (stream->is_readable || SSL_has_pending(stream->tls));
}

/* SSL_OP_IGNORE_UNEXPECTED_EOF forgives even that, though the peer had plainly more to say. */
static bool has_ended_within_record(const struct stream *stream)
{
    return stream->has_ended && (SSL_has_pending(stream->tls) || strcmp(SSL_rstate_string(stream->tls), "RB") == 0);
}

static void note_no_data(struct stream *stream)
{
    if (was_blocked(stream))
        return;
    if (SSL_get_error(stream->tls, 0) == SSL_ERROR_ZERO_RETURN && !has_ended_within_record(stream))
        stream->has_ended = stream->has_hung_up = true;
    else
        note_failure(stream);
}

bool stream_tls_read(struct stream *stream)
{
    if (!may_have_input(stream) || buffer_bytes(&stream->in).length == BUFFER_SIZE)
        return false;
    buffer_compact(&stream->in);
    struct writer space = buffer_writer(&stream->in);
    if (!space.data)
        note_failure(stream);
    stream->receives = stream->late_messages = 0;
    while (space.length < space.capacity && stream->receives < MAX_RECEIVES / 2 && !is_wasting_time(stream) &&
           may_have_input(stream)) {
        size_t count;
        BIO_clear_retry_flags(SSL_get_rbio(stream->tls));
        if (!SSL_read_ex(stream->tls, space.data + space.length, space.capacity - space.length, &count)) {
            note_no_data(stream);
            break;
        }
        space.length += count;
    }
    if (is_wasting_time(stream) && !stream->has_error)
        note_failure(stream);
    buffer_append(&stream->in, &space);
    buffer_trim(&stream->in);
    return space.length || stream->has_ended;
}

/* What is short may join records of TLS's own, such as a ticket, that have yet to leave. */
static bool can_seal(const struct stream *stream)
{
    size_t length = buffer_bytes(&stream->out).length;
    bool can_join = !stream->sealed_count && stream->records.end + length <= BUFFER_SIZE / 2;
    return length && stream->is_writable && (buffer_is_empty(&stream->records) || can_join);
}

static bool seal(struct stream *stream)
{
    struct bytes queued = buffer_bytes(&stream->out);
    /* A peer that asked for small records gets more of them than the buffer's margin allows for. */
    if (queued.length > BUFFER_SIZE / 2 && SSL_SESSION_get_max_fragment_length(SSL_get_session(stream->tls)))
        queued.length = BUFFER_SIZE / 2;
    return SSL_write_ex(stream->tls, queued.data, queued.length, &stream->sealed_count);
}

static bool send_records(struct stream *stream)
{
    bool has_sent = stream_send(stream, &stream->records);
    if (has_sent && buffer_is_empty(&stream->records)) {
        if (!stream->has_error)
            buffer_take(&stream->out, stream->sealed_count);
        stream->sealed_count = 0;
        buffer_trim(&stream->out);
    }
    return has_sent;
}

bool stream_tls_write(struct stream *stream)
{
    if (can_seal(stream) && (stream->has_error || !seal(stream))) {
        /* After a failed send, there may still be an answer to read. */
        if (!stream->has_error)
            note_failure(stream);
        buffer_clear(&stream->out);
        return true;
    }
    return send_records(stream);
}

void stream_tls_say_goodbye(struct stream *stream)
{
    if (stream->has_error || !SSL_is_init_finished(stream->tls) || SSL_get_shutdown(stream->tls) & SSL_SENT_SHUTDOWN)
        return;
    if (SSL_shutdown(stream->tls) < 0)
        ERR_clear_error();
    stream_send(stream, &stream->records);
}

void stream_tls_free(struct stream *stream)
{
    keyholder_abandon(stream->tls);
    SSL_free(stream->tls);
    stream->tls = NULL;
    buffer_clear(&stream->records);
}
