#include "stats/meter.h"

#include "base/clock.h"
#include "stats/tail.h"
#include "stats/tops.h"

#include <stdlib.h>

enum {
    FLUSH_MS = 2000,
    MINUTE_MS = 60 * 1000,
};

struct meter {
    struct meter_setup setup;
    struct timer flush; /* Runs while there are usages. */
    struct tail tail;
    struct usages usages;
    struct top_table tops;
};

/* A flush also ends each minute, so that no request has to read the clock. */
static void start_period(struct meter *meter, uint64_t now)
{
    uint64_t rest_of_minute = MINUTE_MS - now % MINUTE_MS;
    meter->usages.minute = (uint32_t)(now / MINUTE_MS);
    meter->tops.sampling = (struct sampling){0};
    timer_start(meter->setup.loop, &meter->flush, rest_of_minute < FLUSH_MS ? rest_of_minute : FLUSH_MS);
}

static void end_period(struct timer *timer)
{
    struct meter *meter = CONTAINER_OF(timer, struct meter, flush);
    uint64_t now = (uint64_t)clock_milliseconds();
    tops_write_out(&meter->tops);
    usages_flush(&meter->usages, (uint32_t)(now / MINUTE_MS));
    if (meter->usages.count)
        start_period(meter, now);
}

struct meter *meter_create(struct meter_setup setup)
{
    struct meter *meter = calloc(1, sizeof *meter);
    if (!meter)
        return NULL;
    meter->setup = setup;
    meter->flush.on_expiry = end_period;
    meter->usages.journal = meter->tops.journal = meter->tail.journal = setup.journal;
    meter->tops.geo = meter->tail.geo = setup.geo;
    meter->tops.dice = setup.seed;
    meter->tail.board = journal_watches(setup.journal);
    return meter;
}

void meter_destroy(struct meter *meter)
{
    timer_stop(&meter->flush);
    free(meter);
}

void meter_flush(struct meter *meter)
{
    end_period(&meter->flush);
}

static bool make_room(struct meter *meter)
{
    tops_write_out(&meter->tops);
    usages_write_out(&meter->usages);
    return meter->usages.count < MAX_USAGES;
}

static void count_for_zone(struct meter *meter, const struct request_outcome *outcome)
{
    if (!timer_is_running(&meter->flush))
        start_period(meter, (uint64_t)clock_milliseconds());
    struct usage *usage;
    while (!(usage = usages_add(&meter->usages, outcome)) && make_room(meter))
        continue;
    if (usage)
        tops_add(&meter->tops, usage, outcome);
    else
        meter->usages.lost_requests++;
}

/* Kept apart, so that its large frame costs other requests nothing. */
__attribute__((noinline)) static void log_access(const struct meter_setup *setup, const struct request_outcome *outcome)
{
    struct line line;
    line_describe(&line, outcome, setup->geo, setup->log_privacy);
    if (!line_append_to_log(&line, setup->journal))
        atomic_fetch_add_explicit(journal_unlogged(setup->journal), 1, memory_order_relaxed);
}

void meter_count(struct meter *meter, const struct request_outcome *outcome)
{
    if (outcome->zone_id)
        count_for_zone(meter, outcome);
    if (tail_may_be_watched(&meter->tail) && outcome->zone_id)
        tail_offer(&meter->tail, outcome, loop_now(meter->setup.loop));
    if (meter->setup.has_access_log)
        log_access(&meter->setup, outcome);
}
