/* The one way in which a pool or an origin is picked from several. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct contender {
    uint64_t identity;
    uint32_t weight; /* With 0 it never wins. */
    uint32_t load;
};

/*
 * Among those with the least load for their weight, each wins for a share of all `dice` that follows its weight. It is
 * rendezvous hashing, so a contender that leaves or joins changes no outcome but its own. `count` if none can win.
 */
size_t draw_winner(const struct contender *contenders, size_t count, uint64_t dice);
