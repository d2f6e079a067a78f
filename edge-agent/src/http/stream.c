#include "http/stream.h"

#include "http/h1/write.h"
#include "http/stream_tls.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    SMALLEST_USEFUL_ROOM = 1024,
    MAX_UNSENT = 256 * 1024,
};

_Static_assert(BUFFER_SIZE >= H1_MAX_WRITTEN_HEAD + H1_MAX_BODY_OVERHEAD, "a head must fit in a buffer");

static void on_ready(struct watch *watch, uint32_t events)
{
    struct stream *stream = CONTAINER_OF(watch, struct stream, watch);
    stream->has_error |= (events & EPOLLERR) != 0;
    stream->has_hung_up |= (events & (EPOLLRDHUP | EPOLLHUP | EPOLLERR)) != 0;
    stream->had_urgency |= (events & EPOLLPRI) != 0;
    stream->is_readable |= (events & EPOLLIN) || stream->has_hung_up;
    stream->is_writable |= (events & (EPOLLOUT | EPOLLHUP | EPOLLERR)) != 0;
    timer_start(stream->loop, stream->wake, 0);
}

void stream_limit_unsent(int fd)
{
    setsockopt(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){MAX_UNSENT}, sizeof(int));
}

bool stream_open(struct stream *stream, struct loop *loop, int fd, struct timer *wake)
{
    *stream = (struct stream){.loop = loop, .watch = {.fd = fd, .on_ready = on_ready}, .wake = wake};
    if (loop_add(loop, &stream->watch, EPOLLIN | EPOLLPRI | EPOLLOUT | EPOLLRDHUP | EPOLLET))
        return true;
    close(fd);
    return false;
}

static void release(struct stream *stream)
{
    if (stream->tls)
        stream_tls_free(stream);
    loop_close(stream->loop, &stream->watch);
    buffer_clear(&stream->in);
    buffer_clear(&stream->out);
}

void stream_close(struct stream *stream)
{
    if (stream->tls && buffer_is_empty(&stream->out))
        stream_tls_say_goodbye(stream);
    release(stream);
}

void stream_reset(struct stream *stream)
{
    struct linger at_once = {.l_onoff = 1};
    setsockopt(stream->watch.fd, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
    release(stream);
}

size_t stream_receive(struct stream *stream, void *space, size_t capacity)
{
    ssize_t count = space ? recv(stream->watch.fd, space, capacity, 0) : -1;
    if (count > 0) {
        /* A short read has emptied the socket, but an end that was already reported will bring no further event. */
        stream->is_readable = (size_t)count == capacity || stream->has_hung_up || stream->had_urgency;
        return (size_t)count;
    }
    if (count < 0 && space && errno == EAGAIN) {
        stream->is_readable = false;
    } else {
        stream->has_ended = stream->has_hung_up = true;
        stream->was_cut |= count < 0;
    }
    return 0;
}

bool stream_send(struct stream *stream, struct buffer *queue)
{
    struct bytes queued = buffer_bytes(queue);
    if (!queued.length || !stream->is_writable)
        return false;
    /* The socket's end follows close_notify at once, and they can share a packet. */
    bool is_last = stream->tls && !stream->tls_error && SSL_get_shutdown(stream->tls) & SSL_SENT_SHUTDOWN;
    ssize_t count = send(stream->watch.fd, queued.data, queued.length, MSG_NOSIGNAL | (is_last ? MSG_MORE : 0));
    if (count < 0 && errno != EAGAIN) {
        stream->has_error = true;
        /* The error is reported once, so a later read will look like a proper end. Only EPIPE follows a real one. */
        stream->was_cut |= errno != EPIPE;
        buffer_clear(&stream->out);
        buffer_clear(queue);
        return true;
    }
    stream->is_writable = count == (ssize_t)queued.length;
    if (count < 0)
        return false;
    buffer_take(queue, (size_t)count);
    buffer_trim(queue);
    return true;
}

bool stream_read(struct stream *stream)
{
    if (stream->tls)
        return stream_tls_read(stream);
    if (!stream->is_readable || stream->has_ended || buffer_bytes(&stream->in).length == BUFFER_SIZE)
        return false;
    buffer_compact(&stream->in);
    struct writer space = buffer_writer(&stream->in);
    size_t count = stream_receive(stream, space.data, space.capacity);
    stream->in.end += count;
    buffer_trim(&stream->in);
    return count || stream->has_ended;
}

static void end_output_once_sent(struct stream *stream)
{
    stream->must_end_output = !buffer_is_empty(&stream->records);
    if (!stream->must_end_output)
        shutdown(stream->watch.fd, SHUT_WR);
}

bool stream_write(struct stream *stream)
{
    if (!stream->tls)
        return stream_send(stream, &stream->out);
    bool has_changed = stream_tls_write(stream);
    if (stream->must_end_output)
        end_output_once_sent(stream);
    return has_changed;
}

void stream_end_output(struct stream *stream)
{
    if (stream->tls)
        stream_tls_say_goodbye(stream);
    end_output_once_sent(stream);
}

size_t stream_body_room(const struct stream *stream)
{
    size_t room = buffer_room(&stream->out);
    return room < SMALLEST_USEFUL_ROOM ? 0 : room - H1_MAX_BODY_OVERHEAD;
}

bool stream_extend_if_draining(const struct stream *stream, struct timer *timer, uint32_t timeout_ms)
{
    struct tcp_info info;
    socklen_t size = sizeof info;
    if (getsockopt(stream->watch.fd, IPPROTO_TCP, TCP_INFO, &info, &size) < 0)
        return false;
    /* A peer that has stopped reading still acknowledges probes, and one that has vanished is still sent data. */
    uint32_t quiet = info.tcpi_last_data_sent;
    if (quiet < info.tcpi_last_ack_recv)
        quiet = info.tcpi_last_ack_recv;
    if (quiet >= timeout_ms)
        return false;
    timer_start(stream->loop, timer, timeout_ms - quiet);
    return true;
}
