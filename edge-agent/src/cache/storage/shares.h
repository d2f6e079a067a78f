/* Who gives way when room is needed. Half of any store is promised to the zones in it, evenly; age decides the rest. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    ZONE_BUCKETS = 1 << 18,
    /* What can no longer be found is kept this long after its last read, for the readers that it still has. */
    GRACE_MS = 60 * 1000,
    /* Or zones that are idle or deleted would keep their part for ever. */
    PROMISE_MS = 24 * 3600 * 1000,
};

/* A process that is killed may leave a count off by one, which is why they have a sign. */
struct zone_shares {
    _Atomic int32_t zones;
    _Atomic int32_t held[ZONE_BUCKETS];
};

static inline void share_take(struct zone_shares *shares, uint32_t zone)
{
    if (shares->held[zone % ZONE_BUCKETS]++ == 0)
        shares->zones++;
}

static inline void share_return(struct zone_shares *shares, uint32_t zone)
{
    if (--shares->held[zone % ZONE_BUCKETS] == 0)
        shares->zones--;
}

static inline bool share_is_promised(const struct zone_shares *shares, uint32_t zone, uint32_t capacity,
                                     uint64_t used_at, uint64_t now)
{
    return used_at + PROMISE_MS > now && (int64_t)shares->held[zone % ZONE_BUCKETS] * shares->zones <= capacity / 2;
}

enum standing {
    STANDING_EMPTY,
    STANDING_SPENT,
    STANDING_ORDINARY,
    STANDING_IN_TRANSIT, /* On its way to the disk, and worth waiting for. */
    STANDING_PROMISED,
    STANDING_UNTOUCHABLE,
};

/* The lowest goes first. */
static inline uint64_t worth_of(enum standing standing, uint64_t used_at)
{
    return (uint64_t)standing << 56 | (used_at & ((UINT64_C(1) << 56) - 1));
}

static inline enum standing standing_of(uint64_t worth)
{
    return (enum standing)(worth >> 56);
}
