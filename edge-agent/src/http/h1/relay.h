/* Carries one exchange over a visitor's HTTP/1 connection: from its `in` buffer, and into its `out` buffer. */
#pragma once

#include "http/exchange.h"

enum relay_upload {
    RELAY_READING_HEAD,
    RELAY_UPLOADING,
    RELAY_UPLOADED,
    RELAY_UPLOAD_ABANDONED
};

struct relay {
    struct exchange exchange;
    struct stream *stream;
    struct h1_parser parser;
    enum relay_upload upload;
    enum h1_framing response_framing;
    bool owes_continue;
    bool is_tunnel;
    bool closes;
};

enum relay_status {
    RELAY_STALLED,
    RELAY_MOVED,
    /* The rest end the relay, and say what becomes of the connection once its output is sent. */
    RELAY_THEN_KEEP,
    RELAY_THEN_CLOSE,
    RELAY_THEN_RESET,
};

/* NULL without memory. */
struct relay *relay_create(struct connection *connection);
void relay_destroy(struct relay *relay);

/* Does a bounded amount of work. Call it until it stalls, writing the stream in between. */
enum relay_status relay_advance(struct relay *relay);

/* Whether it is the visitor's turn to send more of a body. */
bool relay_awaits_body(const struct relay *relay);

/* Reads no more of the request, and answers with this failure if it is not too late for that. */
void relay_refuse(struct relay *relay, enum http_failure failure);
