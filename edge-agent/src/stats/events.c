#include "stats/events.h"

#include "base/clock.h"
#include "stats/shares.h"
#include "stats/tallies.h"

#include <stdlib.h>

enum {
    FLUSH_MS = 500,
    MICROSECONDS_PER_MINUTE = 60 * 1000 * 1000,
    USUAL_RECORD_SIZE = 1024,
};

/* Each zone's, and under a flood each client's. */
static const struct pace event_pace = {.interval = 20, .burst = 2000};
static const struct pace client_pace = {.interval = 1000, .burst = 4};

/* Each zone's, and all zones' together. */
static const struct pace sample_pace = {.interval = 2000, .burst = 100};
static const struct pace server_sample_pace = {.interval = 10, .burst = 2000};

struct recorder {
    struct loop *loop;
    struct journal *journal;
    struct timer flush;
    uint64_t samples_refilled_at;
    uint64_t clients_refilled_at[4096]; /* Clients that collide share one. */
    struct shares shares;
    struct tallies tallies;
};

static void on_flush(struct timer *timer)
{
    struct recorder *recorder = CONTAINER_OF(timer, struct recorder, flush);
    if (!tallies_flush(&recorder->tallies, recorder->journal))
        timer_start(recorder->loop, timer, FLUSH_MS);
}

struct recorder *recorder_create(struct loop *loop, struct journal *journal)
{
    struct recorder *recorder = calloc(1, sizeof *recorder);
    if (!recorder)
        return NULL;
    recorder->loop = loop;
    recorder->journal = journal;
    recorder->flush.on_expiry = on_flush;
    return recorder;
}

void recorder_flush(struct recorder *recorder)
{
    on_flush(&recorder->flush);
}

void recorder_destroy(struct recorder *recorder)
{
    if (recorder)
        timer_stop(&recorder->flush);
    free(recorder);
}

/* The C library reads it without a system call. */
/* An IPv6 client has a whole /64. */
static uint64_t *client_of(struct recorder *recorder, const struct visit *visit)
{
    struct bytes network = bytes_of(visit->client.bytes, visit->client.length == 16 ? 8 : 4);
    uint64_t hash = bytes_hash(network, bytes_hash(bytes_of(visit->zone_id, RECORD_ID_SIZE), 0));
    return &recorder->clients_refilled_at[hash % COUNT_OF(recorder->clients_refilled_at)];
}

/* Half of a zone's allowance is kept for clients with few events, so that a flood hides no visitor's wrongful block. */
static bool try_event(struct recorder *recorder, uint64_t time, const struct visit *visit,
                      const struct verdict *verdict)
{
    uint64_t now = loop_now(recorder->loop);
    struct allowance *allowance = &shares_find(&recorder->shares, visit->zone_id, now)->events;
    uint64_t left = pace_left(event_pace, allowance->refilled_at, now);
    struct ring_state ring = journal_state(recorder->journal, RECORD_EVENT);
    size_t room = allowance_room(allowance, ring);
    uint64_t *client = client_of(recorder, visit);
    bool is_quiet = pace_left(client_pace, *client, now) > 0;
    bool is_scarce = left <= event_pace.burst / 2 || room < ring.room / 16;
    if (!left || room < USUAL_RECORD_SIZE || (is_scarce && !is_quiet))
        return false;

    pace_spend(event_pace, &allowance->refilled_at, now);
    if (is_quiet)
        pace_spend(client_pace, client, now);
    uint8_t buffer[MAX_EVENT_SIZE];
    struct writer record = writer_on(buffer, sizeof buffer);
    write_event(&record, time, visit, verdict);
    return !record.overflowed && allowance_append(allowance, recorder->journal, RECORD_EVENT, writer_bytes(&record));
}

static void name_rule(struct tally_key *key, struct bytes rule_id)
{
    key->rule_id_length = rule_id.length == RECORD_ID_SIZE ? RECORD_ID_SIZE : 0;
    if (key->rule_id_length)
        memcpy(key->rule_id, rule_id.data, RECORD_ID_SIZE);
}

/* A managed rule has one hit for a request, in however many fields it matched. */
static bool is_counted(const struct verdict *verdict, size_t index)
{
    struct bytes rule_id = verdict->matches[index].rule_id;
    while (index--)
        if (bytes_equal(verdict->matches[index].rule_id, rule_id))
            return true;
    return rule_id.length != RECORD_ID_SIZE || bytes_equal(verdict->rule_id, rule_id);
}

void record_verdict(struct recorder *recorder, const struct visit *visit, const struct verdict *verdict)
{
    uint64_t time = clock_microseconds();
    struct tally tally = {
        .key = {.minute = (uint32_t)(time / MICROSECONDS_PER_MINUTE),
                .source = (uint8_t)verdict->source,
                .action = (uint8_t)verdict->action},
        .hits = 1,
        .verdicts = !verdict->is_unlogged,
        .dropped = !verdict->is_unlogged && !try_event(recorder, time, visit, verdict),
    };
    memcpy(tally.key.zone_id, visit->zone_id, RECORD_ID_SIZE);
    memcpy(tally.key.organization_id, visit->organization_id, RECORD_ID_SIZE);
    /* A zone can have too many access rules to count each. */
    if (verdict->source != SELVEDGE__VERDICT__SOURCE__ACCESS_RULE)
        name_rule(&tally.key, verdict->rule_id);
    if (tally.verdicts || tally.key.rule_id_length)
        tallies_add(&recorder->tallies, recorder->journal, &tally);

    tally.key.action = SELVEDGE__ACTION__ACTION_UNSPECIFIED;
    tally.verdicts = tally.dropped = 0;
    for (size_t i = 0; i < verdict->match_count; i++) {
        if (is_counted(verdict, i))
            continue;
        name_rule(&tally.key, verdict->matches[i].rule_id);
        tallies_add(&recorder->tallies, recorder->journal, &tally);
    }
    if (!timer_is_running(&recorder->flush))
        timer_start(recorder->loop, &recorder->flush, FLUSH_MS);
}

/* Half of the server's allowance is kept for zones that have had no sample lately. */
bool recorder_wants_sample(struct recorder *recorder, const uint8_t *zone_id)
{
    uint64_t now = loop_now(recorder->loop);
    struct share *share = shares_find(&recorder->shares, zone_id, now);
    share->unsampled += share->unsampled < UINT32_MAX;
    uint64_t left = pace_left(sample_pace, share->samples.refilled_at, now);
    if (!left)
        return false;
    uint64_t kept_back = left < sample_pace.burst ? server_sample_pace.burst / 2 : 0;
    if (pace_left(server_sample_pace, recorder->samples_refilled_at, now) <= kept_back)
        return false;
    pace_spend(sample_pace, &share->samples.refilled_at, now);
    pace_spend(server_sample_pace, &recorder->samples_refilled_at, now);
    return allowance_room(&share->samples, journal_state(recorder->journal, RECORD_SAMPLE)) >= USUAL_RECORD_SIZE;
}

void record_sample(struct recorder *recorder, const struct visit *visit)
{
    struct share *share = shares_find(&recorder->shares, visit->zone_id, loop_now(recorder->loop));
    uint8_t buffer[MAX_SAMPLE_SIZE];
    struct writer record = writer_on(buffer, sizeof buffer);
    write_sample(&record, clock_microseconds(), visit, share->unsampled);
    if (!record.overflowed &&
        allowance_append(&share->samples, recorder->journal, RECORD_SAMPLE, writer_bytes(&record)))
        share->unsampled = 0;
}
