#include "stats/tail.h"

#include "stats/shares.h"

static const struct pace line_pace = {.interval = 20, .burst = 100};

static void read_board(struct tail *tail)
{
    struct watch_progress earlier[MAX_WATCHES];
    memcpy(earlier, tail->progress, sizeof earlier);
    tail->edition = watches_copy(tail->board, &tail->watches);
    for (size_t i = 0; i < tail->watches.count; i++) {
        uint64_t id = tail->watches.items[i].id;
        size_t found = 0;
        while (found < MAX_WATCHES && earlier[found].id != id)
            found++;
        tail->progress[i] = found < MAX_WATCHES ? earlier[found] : (struct watch_progress){.id = id};
    }
}

static bool fits_text(const struct watch_text *wanted, struct bytes text)
{
    return !wanted->length || bytes_equal(bytes_of(wanted->data, wanted->length), text);
}

static bool fits_outcome(const struct tail_watch *watch, const struct request_outcome *outcome)
{
    return memcmp(watch->owner.organization_id, outcome->organization_id, RECORD_ID_SIZE) == 0 &&
           (watch->is_of_all_zones || memcmp(watch->owner.zone_id, outcome->zone_id, RECORD_ID_SIZE) == 0) &&
           outcome->status >= watch->lowest_status && outcome->status <= watch->highest_status &&
           (outcome->is_threat || !watch->only_threats) && fits_text(&watch->method, outcome->request->method) &&
           fits_text(&watch->host, outcome->request->host);
}

/* Comparing what is shown keeps a filter from revealing what is not. */
static bool fits_line(const struct tail_watch *watch, const struct line *line)
{
    return fits_text(&watch->client_address, line->client_address) && fits_text(&watch->country, line->country) &&
           fits_text(&watch->cache_status, line->cache_status) &&
           memmem(line->path.data, line->path.length, watch->path_part.data, watch->path_part.length);
}

static void send_line(struct tail *tail, struct watch_progress *progress, const struct line *line, uint64_t now)
{
    if (pace_left(line_pace, progress->refilled_at, now) &&
        line_append_to_tail(line, tail->journal, progress->id, progress->skipped)) {
        pace_spend(line_pace, &progress->refilled_at, now);
        progress->skipped = 0;
    } else {
        progress->skipped++;
    }
}

void tail_offer(struct tail *tail, const struct request_outcome *outcome, uint64_t now)
{
    if (atomic_load_explicit(&tail->board->edition, memory_order_relaxed) != tail->edition)
        read_board(tail);
    if (now >= tail->watches.lapses_at)
        tail->watches.count = 0;
    struct line line;
    line.outcome = NULL;
    for (size_t i = 0; i < tail->watches.count; i++) {
        if (!fits_outcome(&tail->watches.items[i], outcome))
            continue;
        if (!line.outcome)
            line_describe(&line, outcome, tail->geo, ADDRESSES_FULL);
        if (fits_line(&tail->watches.items[i], &line))
            send_line(tail, &tail->progress[i], &line, now);
    }
}
