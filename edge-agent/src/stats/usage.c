#include "stats/usage.h"

/* The fields' numbers in events.proto and analytics.proto. */
enum {
    RECORDS_USAGE = 5,
    RECORDS_LOST_REQUESTS = 8,
};
enum {
    USAGE_MINUTE = 3,
    USAGE_LATER_MINUTES,
    USAGE_REQUESTS,
    USAGE_BYTES,
    USAGE_CACHED_REQUESTS,
    USAGE_CACHED_BYTES,
    USAGE_THREATS,
    USAGE_STATUS,
    USAGE_ORIGIN_TIME
};
enum {
    COUNT_KEY = 1,
    COUNT_COUNT
};

enum {
    MAX_USAGE_SIZE = 4096,
    ORIGIN_TIME_UNIT_US = 128,
    MINUTES_PER_HOUR = 60,
};

static void write_count(struct writer *out, unsigned field, uint32_t key, uint64_t count)
{
    size_t message = wire_open(out, field);
    wire_number(out, COUNT_KEY, key);
    wire_number(out, COUNT_COUNT, count);
    wire_close(out, message);
}

static void write_usage(struct writer *out, const struct usage *usage)
{
    const struct totals *totals = &usage->totals;
    size_t record = wire_open(out, RECORDS_USAGE);
    write_owner(out, usage->owner.zone_id, usage->owner.organization_id);
    wire_number(out, USAGE_MINUTE, usage->minute);
    /* The clock may have been set back. */
    wire_number(out, USAGE_LATER_MINUTES, usage->last_minute > usage->minute ? usage->last_minute - usage->minute : 0);
    wire_number(out, USAGE_BYTES, totals->bytes);
    wire_number(out, USAGE_CACHED_REQUESTS, totals->cached_requests);
    wire_number(out, USAGE_CACHED_BYTES, totals->cached_bytes);
    wire_number(out, USAGE_THREATS, totals->threats);
    uint64_t requests = 0;
    for (size_t i = 0; i < totals->status_count; i++) {
        write_count(out, USAGE_STATUS, totals->statuses[i].status, totals->statuses[i].count);
        requests += totals->statuses[i].count;
    }
    wire_number(out, USAGE_REQUESTS, requests);
    for (uint32_t bucket = 0; bucket < ORIGIN_TIME_BUCKETS; bucket++)
        if (totals->origin_times[bucket])
            write_count(out, USAGE_ORIGIN_TIME, bucket, totals->origin_times[bucket]);
    wire_close(out, record);
}

static bool append(struct usages *usages, const struct usage *usage)
{
    uint8_t buffer[MAX_USAGE_SIZE];
    struct writer record = writer_on(buffer, sizeof buffer);
    write_usage(&record, usage);
    wire_number(&record, RECORDS_LOST_REQUESTS, usages->lost_requests);
    if (!journal_append(usages->journal, RECORD_USAGE, writer_bytes(&record)))
        return false;
    usages->lost_requests = 0;
    return true;
}

/* The owner's place in the index, or the free one where it belongs. */
static inline uint16_t *find(struct usages *usages, const uint8_t *zone_id, const uint8_t *organization_id)
{
    for (uint32_t hash = zone_hash(zone_id);; hash++) {
        uint16_t *place = &usages->index[hash % COUNT_OF(usages->index)];
        if (!*place)
            return place;
        const struct owner *owner = &usages->items[*place - 1].owner;
        if (memcmp(owner->zone_id, zone_id, RECORD_ID_SIZE) == 0 &&
            memcmp(owner->organization_id, organization_id, RECORD_ID_SIZE) == 0)
            return place;
    }
}

/* Newest first, since only the entry that came last can leave the index without hiding another. */
void usages_write_out(struct usages *usages)
{
    for (; usages->count; usages->count--) {
        const struct usage *usage = &usages->items[usages->count - 1];
        if (!append(usages, usage))
            return;
        *find(usages, usage->owner.zone_id, usage->owner.organization_id) = 0;
    }
}

/* How many eighths of the ring hold what no worker has stored. */
static size_t backlog_of(const struct usages *usages)
{
    struct ring_state ring = journal_state(usages->journal, RECORD_USAGE);
    return (ring.size - ring.room) / (ring.size / 8);
}

/* The last eighth is left for a table that is full. */
void usages_flush(struct usages *usages, uint32_t minute)
{
    bool is_new_minute = minute != usages->minute;
    bool is_new_hour = minute / MINUTES_PER_HOUR != usages->minute / MINUTES_PER_HOUR;
    usages->minute = minute;
    if (backlog_of(usages) < (is_new_hour ? 7U : is_new_minute ? 5U : 1U))
        usages_write_out(usages);
}

static struct status_count *add_status(struct usages *usages, struct usage *usage, unsigned status)
{
    struct totals *totals = &usage->totals;
    if (totals->status_count >= MAX_STATUSES && !backlog_of(usages) && append(usages, usage)) {
        *totals = (struct totals){0};
        usage->minute = usages->minute;
    }
    if (totals->status_count >= MAX_STATUSES) {
        totals->status_count = MAX_STATUSES + 1;
        return &totals->statuses[MAX_STATUSES];
    }
    totals->statuses[totals->status_count].status = status;
    return &totals->statuses[totals->status_count++];
}

static struct status_count *find_status(struct usages *usages, struct usage *usage, unsigned status)
{
    for (size_t i = 0; i < usage->totals.status_count; i++)
        if (usage->totals.statuses[i].status == status)
            return &usage->totals.statuses[i];
    return add_status(usages, usage, status);
}

/* Four for each doubling. */
static size_t bucket_of(uint64_t microseconds)
{
    uint64_t units = microseconds / ORIGIN_TIME_UNIT_US;
    if (units < 4)
        return units;
    size_t shift = 61 - (size_t)__builtin_clzll(units);
    size_t bucket = 4 * shift + (units >> shift);
    return bucket < ORIGIN_TIME_BUCKETS ? bucket : ORIGIN_TIME_BUCKETS - 1;
}

struct usage *usages_add(struct usages *usages, const struct request_outcome *outcome)
{
    uint16_t *place = find(usages, outcome->zone_id, outcome->organization_id);
    if (!*place) {
        if (usages->count == MAX_USAGES)
            return NULL;
        struct usage *added = &usages->items[usages->count++];
        *added = (struct usage){.minute = usages->minute};
        memcpy(added->owner.zone_id, outcome->zone_id, RECORD_ID_SIZE);
        memcpy(added->owner.organization_id, outcome->organization_id, RECORD_ID_SIZE);
        *place = (uint16_t)usages->count;
    }
    struct usage *usage = &usages->items[*place - 1];
    struct totals *totals = &usage->totals;
    find_status(usages, usage, outcome->status)->count++;
    usage->last_minute = usages->minute;
    totals->bytes += outcome->bytes;
    totals->threats += outcome->is_threat;
    if (outcome->is_cached) {
        totals->cached_requests++;
        totals->cached_bytes += outcome->bytes;
    }
    if (outcome->origin_microseconds)
        totals->origin_times[bucket_of(outcome->origin_microseconds)]++;
    return usage;
}
