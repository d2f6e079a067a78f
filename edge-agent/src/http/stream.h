/*
 * A TCP connection with a buffer each way, and perhaps TLS in between. An event only sets flags and starts the owner's
 * `wake` timer, so no owner is ever entered from inside another, and one woken several times in a batch runs once.
 */
#pragma once

#include "base/loop.h"
#include "http/buffer.h"

#include <openssl/types.h>

struct stream {
    struct loop *loop;
    struct watch watch;
    struct timer *wake;
    struct buffer in;
    struct buffer out;
    bool is_readable;
    bool is_writable;
    bool has_hung_up; /* The peer sends no more, though there may be more to read. */
    bool has_error;   /* There may still be something to read. */
    bool has_ended;   /* Everything has been read. */
    bool had_urgency; /* A read stops at urgent data, so a short one may leave something behind. */
    bool was_cut;     /* If it has ended, then not because the peer said so. */

    SSL *tls;
    unsigned long tls_error; /* OpenSSL's code, if TLS is what failed. */
    struct buffer records;   /* Encrypted, and not yet sent. */
    size_t sealed_count;     /* How much of `out` they hold. It stays there until they are sent. */
    uint16_t receives;       /* These two bound the work of one read. */
    uint16_t late_messages;
    bool must_end_output;
};

enum handshake_status {
    HANDSHAKE_WAITING, /* For the peer. */
    HANDSHAKE_PAUSED,  /* By a callback, or until the keyholder has answered. */
    HANDSHAKE_DONE,
    HANDSHAKE_FAILED,
};

/* Keeps a peer that reads slowly from tying up megabytes in the kernel. Accepted sockets inherit it. */
void stream_limit_unsent(int fd);

/* Takes over the socket, and closes it on failure. */
bool stream_open(struct stream *stream, struct loop *loop, int fd, struct timer *wake);
void stream_close(struct stream *stream);

/* Takes over `tls`, which is set to accept or to connect, and may be NULL for lack of memory. */
bool stream_start_tls(struct stream *stream, SSL *tls);

/*
 * Call it whenever `wake` fires until it is done, and neither read nor write before. A server must then write or close
 * without delay, even with nothing to say: its last flight waits for that, to share a packet with what follows.
 */
enum handshake_status stream_shake_hands(struct stream *stream);

/* Closes so that the peer sees an error, and the kernel drops what is unsent. */
void stream_reset(struct stream *stream);

/*
 * Each fills or empties its buffer once at most, and tells whether anything changed. A failed write drops what was
 * queued. With TLS there may be input although the socket is not readable.
 */
bool stream_read(struct stream *stream);
bool stream_write(struct stream *stream);

/* Tells the peer that no more is coming. */
void stream_end_output(struct stream *stream);

/* How much of a body can be queued now, leaving room for its framing. */
size_t stream_body_room(const struct stream *stream);

/*
 * For when `timer` has run for `timeout_ms` without a sign of life. The kernel has a queue of its own, and wakes
 * nobody while the peer takes it slowly. If it has sent any in that time, this restarts the timer and returns true.
 */
bool stream_extend_if_draining(const struct stream *stream, struct timer *timer, uint32_t timeout_ms);
