/*
 * Each zone's most frequent paths, addresses and countries, on their way to the journal.
 *
 * The busier a zone or the server is, the fewer requests are sampled, so the work between two flushes grows only with
 * the logarithm of the traffic. Each list keeps its values by Space-Saving (Metwally, Agrawal and El Abbadi, 2005).
 */
#pragma once

#include "rules/geo.h"
#include "stats/usage.h"

enum {
    MAX_TOPS = 512,
    TOP_LIST_LENGTH = 64,
    MAX_TOP_VALUE = 128,
};

struct top_list {
    size_t count;
    uint64_t hashes[TOP_LIST_LENGTH];
    uint64_t ranks[TOP_LIST_LENGTH]; /* With that of the value whose place it took. */
    struct top {
        uint64_t requests; /* Since it took its place. */
        size_t length;
        uint8_t value[MAX_TOP_VALUE];
    } items[TOP_LIST_LENGTH];
};

/* One request in `mask + 1` is sampled. */
struct sampling {
    uint32_t mask;
    uint32_t count;
};

enum top_kind {
    TOP_PATHS,
    TOP_ADDRESSES,
    TOP_COUNTRIES,
    TOP_KINDS,
};

struct tops {
    struct sampling sampling;
    struct usage *usage;
    struct top_list lists[TOP_KINDS];
};

/* Zero it and set the first three. */
struct top_table {
    struct journal *journal;
    struct geo *geo;
    uint64_t dice; /* Any seed that no visitor knows. */
    struct sampling sampling;
    size_t count;
    struct tops items[MAX_TOPS];
};

void tops_take_sample(struct top_table *table, struct usage *usage, const struct request_outcome *outcome);

/* Call it for each request that was added to `usage`. */
static inline void tops_add(struct top_table *table, struct usage *usage, const struct request_outcome *outcome)
{
    table->dice = table->dice * 6364136223846793005 + 1; /* Knuth's multiplier. Only the high bits are good. */
    if (!(table->dice >> 32 & (table->sampling.mask | (usage->tops ? usage->tops->sampling.mask : 0))))
        tops_take_sample(table, usage, outcome);
}

/* Drops what the journal has no room for. Call it before the usages are written out. */
void tops_write_out(struct top_table *table);
