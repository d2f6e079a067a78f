/* Counts on their way to the journal. However many requests come, a rule costs it two records a second. */
#pragma once

#include "stats/journal.h"
#include "stats/records.h"

enum {
    MAX_TALLIES = 8192
};

/* Zero it to begin. */
struct tallies {
    size_t count;
    uint64_t lost_hits;
    uint16_t index[2 * MAX_TALLIES]; /* Positions in `items`, from 1. */
    struct tally items[MAX_TALLIES];
};

void tallies_add(struct tallies *tallies, struct journal *journal, const struct tally *addend);

/* Writes them out, unless the workers are behind: adding up here then takes less room. Tells whether all are gone. */
bool tallies_flush(struct tallies *tallies, struct journal *journal);
