/* The control protocol without its transport: a Request's bytes in, a Reply's bytes out. */
#pragma once

#include "base/arena.h"
#include "control/identity.h"
#include "control/vetter.h"
#include "keys/keyring.h"
#include "spectrum/options.h"
#include "stats/journal.h"

enum {
    CONTROL_LENGTH_SIZE = 4,
    CONTROL_MAX_MESSAGE = 256 << 20,
};

/* Enough to parse the largest message, and to answer it. */
#define CONTROL_ARENA_LIMIT ((size_t)4 << 30)

/* Connections are numbered as they are accepted. See Hello in edge.proto. */
struct fence {
    uint64_t asking;        /* The one whose request is being answered. */
    uint64_t oldest_writer; /* Those before it may change nothing. */
};

/* What requests act on. */
struct control {
    struct store *store;
    struct secret wrapper; /* The keyring's. */
    struct identity *identity;
    struct journals *journals;
    struct filter *filter;           /* Without it, there is no PacketReport. */
    struct flood_watch *flood_watch; /* Comes with the filter. */
    const _Atomic uint64_t *socket_drops;
    struct query_counts *query_counts;
    struct hot_keeper *hot; /* NULL if there are no hot answers. */
    const struct vetter_line *vetter;
    bool knows_countries;
    bool knows_as_numbers;
    struct spectrum_options spectrum;
    struct fence *fence; /* NULL where there are no connections. */
};

/*
 * Carries out a request, and gives the reply, after its length, in `arena`. Gives nothing, and logs why, if there can
 * be no reply; the connection should then be closed.
 */
struct bytes control_respond(const struct control *control, struct bytes request, struct arena *arena);
