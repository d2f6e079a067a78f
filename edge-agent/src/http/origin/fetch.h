/* One request to an origin over HTTP/1.1, and its response. It is driven as an exchange is: see exchange.h. */
#pragma once

#include "http/h1/parser.h"
#include "http/origin/dial.h"

enum fetch_state {
    FETCH_OVER,
    FETCH_DIALING,
    FETCH_AWAITING_HEAD,
    FETCH_IN_BODY,
    FETCH_COMPLETE, /* It remains to say so. */
};

/* Zero it and set the first six. */
struct fetch {
    struct proxy *proxy;
    struct timer *wake;
    struct arena *arena;
    const struct route *route;
    const struct http_request *request;
    struct http_response *response;

    bool is_one_off; /* If set, the connection is new, and is not kept. */

    enum http_failure failure;     /* Why it is broken. */
    uint64_t microseconds_to_head; /* From its start. 0 until the final head has come. */
    uint64_t started_at;
    enum fetch_state state;
    struct dial dial;
    struct tour *tour; /* NULL unless the route has a `balance`. */
    struct origin_link *link;
    struct h1_parser parser;
    struct timer patience;
    unsigned interim_count;
    unsigned resend_count;
    bool has_progressed; /* Since `patience` was started. */
    bool has_heard;      /* Any byte at all of a response. */
    bool has_uploaded;   /* The request's last byte is queued. */
    bool is_reusable;
    bool is_tunnel;
    bool is_open_ended; /* A tunnel or an event stream, in which long silences are normal. */
    bool must_end_output;
};

void fetch_start(struct fetch *fetch);
size_t fetch_upload_room(const struct fetch *fetch);
void fetch_upload(struct fetch *fetch, struct bytes data, bool is_last);
bool fetch_advance(struct fetch *fetch);
enum http_event fetch_next(struct fetch *fetch, size_t room, struct bytes *data);

/* Harmless if it never started, or is over. */
void fetch_stop(struct fetch *fetch);
