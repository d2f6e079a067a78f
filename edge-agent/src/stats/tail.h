/* A server's side of the live tail. */
#pragma once

#include "stats/lines.h"
#include "stats/watches.h"

/* What outlasts a new posting of the same watch. */
struct watch_progress {
    uint64_t id;
    uint64_t refilled_at;
    uint64_t skipped;
};

/* Zero it and set the first three. */
struct tail {
    struct journal *journal;
    struct geo *geo;
    const struct watch_board *board;
    uint64_t edition;
    struct watch_list watches;
    struct watch_progress progress[MAX_WATCHES];
};

static inline bool tail_may_be_watched(const struct tail *tail)
{
    return tail->watches.count || atomic_load_explicit(&tail->board->edition, memory_order_relaxed) != tail->edition;
}

/* Writes a line for each watch that the request fits. It must be a zone's. `now` is in milliseconds. */
void tail_offer(struct tail *tail, const struct request_outcome *outcome, uint64_t now);
