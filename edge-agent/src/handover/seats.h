/*
 * A seat is a journal and two pins: a server's, and a prober's. All edges that run on one store share the seats, so
 * whichever control is in office collects every server's records and keeps the pages that any is reading. A supervisor
 * holds a seat by a lock that ends with it, and a later edge takes the seat as it is.
 */
#pragma once

#include "base/loop.h"
#include "process/config.h"
#include "stats/journal.h"
#include "store/pins.h"

enum {
    MAX_SEATS = 3 * MAX_CORES
};

struct seats {
    uint8_t run[JOURNAL_RUN_SIZE];
    struct store_pins pins; /* Of every seat that there may ever be. */
    int locks;
    size_t count;
    struct journal *journals[MAX_SEATS];
    size_t cores;
    size_t own[MAX_CORES]; /* For each core. */
};

/* Takes a seat for each core. Fails with errno set. */
bool seats_take(struct seats *seats, size_t cores);

/* For a successor: sees that so many are free. Fails with errno set, which is EUSERS at the limit. */
bool seats_provide(struct seats *seats, size_t wanted);

bool seats_have_other_holders(const struct seats *seats);

/* Releases the pins that were left by an edge that was killed. No successor may be starting. */
void seats_sweep(struct seats *seats);

struct store_pin *seats_server_pin(const struct seats *seats, size_t core);
struct store_pin *seats_prober_pin(const struct seats *seats);

/* In a child: all journals, or else only this edge's in the order of its cores. NULL without memory. */
struct journals *seats_keep_journals(struct seats *seats, bool keeps_all);
