/* What each zone may write to a server's journal, so that none takes another's room. Times are in milliseconds. */
#pragma once

#include "stats/journal.h"
#include "stats/records.h"

enum {
    SHARE_SETS = 1024,
    SHARE_WAYS = 4,
};

/* One record for each interval, of which `burst` can be saved up. */
struct pace {
    uint64_t interval;
    uint64_t burst;
};

/* Bytes in a ring, the last of which ends at `end`. */
struct lot {
    uint64_t end;
    size_t size;
};

/* A zone's use of one ring. Two lots bound what it holds there, though the ring never says whose bytes have gone. */
struct allowance {
    uint64_t refilled_at;
    struct lot older;
    struct lot newer;
};

struct share {
    uint8_t zone_id[RECORD_ID_SIZE];
    uint64_t used_at;
    uint32_t unsampled; /* Requests since the last sample. */
    struct allowance samples;
    struct allowance events;
};

/* Zero it to begin. */
struct shares {
    struct share sets[SHARE_SETS][SHARE_WAYS];
};

/* The zone that has been quiet longest makes room, and starts afresh when it returns. */
struct share *shares_find(struct shares *shares, const uint8_t *zone_id, uint64_t now);

/* How many records may be written at once. `refilled_at` is when the whole burst will be back. */
uint64_t pace_left(struct pace pace, uint64_t refilled_at, uint64_t now);
void pace_spend(struct pace pace, uint64_t *refilled_at, uint64_t now);

/* A zone may hold a quarter of the room that is still free, so however many are busy, some is left for the next. */
size_t allowance_room(struct allowance *allowance, struct ring_state ring);
bool allowance_append(struct allowance *allowance, struct journal *journal, enum record_kind kind, struct bytes record);
