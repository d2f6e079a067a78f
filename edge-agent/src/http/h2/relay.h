/* Carries one exchange over one stream of an HTTP/2 connection, and times the visitor's part in it. */
#pragma once

#include "http/exchange.h"
#include "http/h2/session.h"

enum h2_relay_state {
    H2_RELAY_AWAITING_HEAD,
    H2_RELAY_RELAYING,
    H2_RELAY_ENDING, /* The whole response has been handed to the stream. */
    H2_RELAY_OVER,
};

struct h2_relay {
    struct h2_stream stream;
    struct exchange exchange;
    struct list among_all;
    enum h2_relay_state state;
    uint32_t reset_code; /* For the stream, if it is still open when the relay is over. */

    bool is_uploading;
    bool owes_continue;
    bool has_wide_window;
    uint64_t uploaded;
    uint64_t downloaded;
    struct timer patience;
    uint64_t connection_progress; /* The session's `body_bytes_sent` when `patience` was started. */
};

/* NULL for lack of memory. Give its stream to the session at once. */
struct h2_relay *h2_relay_create(struct connection *connection);
void h2_relay_destroy(struct h2_relay *relay);

/* Tells whether anything changed. */
bool h2_relay_advance(struct h2_relay *relay);

/* Whether a larger window would make its upload faster. */
bool h2_relay_wants_wide_window(const struct h2_relay *relay);
