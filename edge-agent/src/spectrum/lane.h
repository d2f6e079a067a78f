/*
 * One direction of a TCP connection. Bulk between two streams without TLS goes through a pipe, so that the kernel
 * moves its pages and nothing is copied. Small messages are cheaper to copy.
 */
#pragma once

#include "http/stream.h"

enum {
    MAX_SPARE_PIPES = 8
};

struct pipe {
    int ends[2];
};

/* One server's. Zero it and set `limit`. A lane holds a pipe only while something waits in it. */
struct pipes {
    size_t limit;
    size_t lent;
    size_t pause; /* How many more requests for a new one to turn down, since the kernel refused the last. */
    size_t spare_count;
    struct pipe spare[MAX_SPARE_PIPES];
};

/* Zero it and set the first three. */
struct lane {
    struct pipes *pipes;
    struct stream *from;
    struct stream *to;

    struct pipe pipe;
    size_t piped;
    bool is_bulky;
    bool has_passed_end;
};

enum lane_status {
    LANE_WAITING, /* For an event on either stream. */
    LANE_BUSY,    /* It has had its turn, and can do more. */
    LANE_OVER,    /* The end has been passed on, or `to` takes no more. */
    LANE_CUT,     /* `from` broke off, and all that it said before has been passed on. */
};

enum lane_status lane_advance(struct lane *lane);

/* Drops what waits in its pipe. */
void lane_clear(struct lane *lane);
