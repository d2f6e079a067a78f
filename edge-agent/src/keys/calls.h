/* A server's requests on their way to the keyholder and back. */
#pragma once

#include "base/loop.h"
#include "keys/protocol.h"

/* It lives on the stack of a paused handshake, or in a request. The caller fills in the first four. */
struct key_call {
    struct key_request request;
    bool is_slow; /* It costs the keyholder a millisecond or so, where P-256 costs 30 microseconds. */
    struct writer output;
    struct timer *wake; /* Started when it is done. */

    bool is_done;
    struct lane *lane;
    struct list link;
    struct key_call **slot;
    struct timer deadline;
};

bool key_calls_start(struct loop *loop, const struct keyholder_line *line);

/* Fails if too many are waiting. Otherwise key_call_end must follow, done or not. */
bool key_call_begin(struct key_call *call);
void key_call_end(struct key_call *call);
