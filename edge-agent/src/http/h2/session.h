/*
 * The server's side of HTTP/2, on nghttp2: bytes in, requests out, responses in, bytes out. It knows no socket and no
 * clock. The owner provides the memory of each stream, and looks at its streams after every call: nothing calls back.
 *
 * A response is never queued. Each part is offered when there is room for it, and goes straight into the output.
 */
#pragma once

#include "http/h2/backlog.h"
#include "http/h2/guard.h"
#include "http/h2/head.h"
#include "http/h2/memory.h"

enum {
    H2_MAX_STREAMS = 100,
    H2_NARROW_WINDOW = 65535,
    H2_WIDE_WINDOW = 1 << 20,
};

/* Zero it and set the first two. */
struct h2_stream {
    struct arena *arena;
    struct http_request *request;

    bool has_head;
    enum http_failure failure; /* Why the head is refused. Otherwise `request` is filled in. */
    struct h2_backlog body;
    bool has_whole_body;
    bool is_closed; /* Nothing more can be sent or received. */

    struct h2_session *session;
    int32_t id;
    struct bytes unsent;
};

/* Zero it and set the first two. It must not move. */
struct h2_session {
    struct buffer *out;
    struct h2_stream *(*open_stream)(struct h2_session *session); /* NULL refuses it. */

    size_t stream_count; /* Opened, and not yet released. */
    uint64_t body_bytes_sent;

    nghttp2_session *library;
    struct h2_memory memory;
    struct h2_guard guard;
    struct h2_head head; /* Only one can be on its way at a time. */
    size_t head_size;
    bool has_preface;
    bool is_backed_up; /* Frames are waiting for room in `out`. */
    bool has_given_notice;
    bool is_retired;
    bool is_ending;
    bool is_broken;
};

/* Fails for lack of memory, and then needs no stopping. */
bool h2_session_start(struct h2_session *session);

/* Its streams must be released first. */
void h2_session_stop(struct h2_session *session);

/*
 * Takes whole frames off `input`. It leaves them there while the visitor does not take the answers to earlier ones, and
 * while there are more than H2_MAX_STREAMS streams, of which some are then closed. `now` is in milliseconds.
 */
void h2_session_receive(struct h2_session *session, struct bytes *input, uint64_t now);

/* Moves what it has to say into `out`, as far as there is room. */
void h2_session_flush(struct h2_session *session);

/* Sends GOAWAY, which tells the visitor which requests it can safely repeat. Open streams are given up. */
void h2_session_end(struct h2_session *session, struct h2_offence offence);

/* Sends GOAWAY too, but lets open streams finish. */
void h2_session_retire(struct h2_session *session, const char *reason);

/* Sends a GOAWAY that refuses nothing, so the visitor moves on and no request that is on its way is lost. */
void h2_session_give_notice(struct h2_session *session);

/* Whether nothing remains but to send `out` and to close. */
bool h2_session_is_over(struct h2_session *session);

/* Gives back most of its memory if it has no stream, at the price of some page faults. It goes on working as before. */
void h2_session_rest(struct h2_session *session);

/* Drops that much of `body`, and lets the visitor send as much again. */
void h2_stream_take_body(struct h2_stream *stream, size_t count);
void h2_stream_widen_window(struct h2_stream *stream);

/* Whether a head can be sent now. */
bool h2_stream_can_send(const struct h2_stream *stream);

/* How much of a body can be sent now. */
size_t h2_stream_room(const struct h2_stream *stream);

/* Whether the visitor has left no room for this stream in particular, or none for any. */
bool h2_stream_window_is_shut(const struct h2_stream *stream);
bool h2_session_window_is_shut(struct h2_session *session);

/* A final head ends the stream unless a body follows. */
void h2_stream_send_head(struct h2_stream *stream, const struct http_response *response);
void h2_stream_send_body(struct h2_stream *stream, struct bytes data, bool is_last);

/* Whether the end of the response is in the output. Even an empty last frame waits for the window to open. */
bool h2_stream_has_sent_all(const struct h2_stream *stream);

/* If the stream is not closed, it is reset with `code`. The session then no longer refers to it. */
void h2_stream_release(struct h2_stream *stream, uint32_t code);
