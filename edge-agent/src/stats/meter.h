/* Where each finished request goes: totals, top lists, the tail and the access log. It never waits or allocates. */
#pragma once

#include "base/loop.h"
#include "rules/geo.h"
#include "stats/journal.h"
#include "stats/outcome.h"

struct meter_setup {
    struct loop *loop;
    struct journal *journal;
    struct geo *geo; /* May be NULL. */
    uint64_t seed;
    bool has_access_log;
    enum address_privacy log_privacy;
};

/* One for each server. NULL without memory. */
struct meter *meter_create(struct meter_setup setup);
void meter_destroy(struct meter *meter);

void meter_count(struct meter *meter, const struct request_outcome *outcome);

/* Writes out what it has gathered, ahead of time. */
void meter_flush(struct meter *meter);
