/*
 * Sliding windows that all of an edge's servers share, in a fixed amount of memory.
 *
 * A window moves in twentieths of its period, and a count leaves it late rather than early: no period, wherever it
 * starts, admits more than the limit. When there is no room, the zone with the most counters nearby gives up the one
 * that is furthest from its limit.
 */
#pragma once

#include "base/bytes.h"

enum {
    COUNTERS_OF_AN_EDGE = 1 << 19 /* About 63 MiB, of which only what is used is resident. */
};

struct counters;

struct counter {
    const uint8_t *zone_id; /* 16 bytes. */
    struct bytes key;       /* Of any length. It must tell apart everything that is counted apart in the zone. */
    uint32_t period_seconds;
    uint32_t limit;
    uint32_t mitigation_seconds;
};

/* Processes that are forked afterwards share them. NULL on failure. */
struct counters *counters_map(size_t capacity);
void counters_unmap(struct counters *counters);

/*
 * Counts `weight`, which may be 0, and gives 0. But if that would exceed the limit, or a mitigation is under way, it
 * counts nothing and gives the seconds until it is worth trying again. Exceeding the limit starts the mitigation.
 *
 * `now` is in milliseconds, on a clock that all callers share.
 */
uint32_t counters_admit(struct counters *counters, const struct counter *counter, uint32_t weight, uint64_t now);

/* Counts whatever the limit. */
void counters_add(struct counters *counters, const struct counter *counter, uint32_t weight, uint64_t now);

/* Takes back one that was admitted at `then`, unless that has left the window. */
void counters_take_back(struct counters *counters, const struct counter *counter, uint64_t then, uint64_t now);

uint64_t counters_read(struct counters *counters, const struct counter *counter, uint64_t now);
