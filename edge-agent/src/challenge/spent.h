/*
 * What may be used only once on an edge, in memory that all its servers share. Nothing is ever pushed out: where there
 * is no room, what is new counts as spent. It takes no lock, so a server may die at any point.
 */
#pragma once

#include "base/bytes.h"

#include <stdatomic.h>

enum {
    SPENT_BUCKETS = 1 << 16,
    SPENT_WAYS = 16,
    SPENT_NAME_SIZE = 16,
};

struct spent_set {
    uint32_t run;        /* Random, never 0, and new at each start of the edge, unless it takes over. */
    uint64_t whole_from; /* The first day from which it has missed nothing. */
    _Atomic uint64_t slots[SPENT_BUCKETS][SPENT_WAYS];
};

/* `name` is part of a hash. True for at most one call with this zone and name, until `expiry` has come. */
bool spent_claim(struct spent_set *set, const uint8_t *zone_id, const uint8_t name[static SPENT_NAME_SIZE],
                 uint64_t now, uint64_t expiry);

/* The supervisor's part, which keeps the set in the store's folder between runs. `set` is zeroed. Sets errno. */
bool spent_load(struct spent_set *set, int folder, uint64_t now);

/* No server may be left. */
void spent_save(const struct spent_set *set, int folder, uint64_t now);

/* Whether a slot holds something that has not expired. */
bool spent_slot_is_live(uint64_t slot, uint64_t now);
