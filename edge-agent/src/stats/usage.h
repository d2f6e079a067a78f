/* Each zone's exact totals, on their way to the journal. */
#pragma once

#include "stats/journal.h"
#include "stats/outcome.h"
#include "stats/owner.h"

enum {
    MAX_USAGES = 16384,
    MAX_STATUSES = 32,
    ORIGIN_TIME_BUCKETS = 80,
};

/* As the message of that name. */
struct usage {
    struct owner owner;
    struct tops *tops; /* NULL until one of its requests has been sampled. */
    uint32_t minute;
    uint32_t last_minute;
    struct totals {
        uint64_t bytes;
        uint64_t cached_requests;
        uint64_t cached_bytes;
        uint64_t threats;
        size_t status_count;
        struct status_count {
            unsigned status;
            uint64_t count;
        } statuses[MAX_STATUSES + 1]; /* The last is for all that found no place. */
        uint64_t origin_times[ORIGIN_TIME_BUCKETS];
    } totals;
};

/* Zero it and set `journal`. */
struct usages {
    struct journal *journal;
    uint32_t minute; /* The present one, which the owner keeps up to date. */
    size_t count;
    uint64_t lost_requests;
    uint16_t index[2 * MAX_USAGES]; /* Positions in `items`, from 1. */
    struct usage items[MAX_USAGES];
};

/* Gives the usage that it added to, or NULL if the table is full and has none for the zone. */
struct usage *usages_add(struct usages *usages, const struct request_outcome *outcome);

/* Empties the table into the journal, as far as there is room. Pointers to usages are then void. */
void usages_write_out(struct usages *usages);

/* Moves on to `minute`, and writes out. The further the workers are behind, the more seldom it does. */
void usages_flush(struct usages *usages, uint32_t minute);
