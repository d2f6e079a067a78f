/*
 * What traffic tells of origins, by their keys: how many requests each has under way, and whether they keep failing.
 * All of an edge's servers share it without a lock. A lost race costs a count, never more. Times are loop_now's.
 */
#pragma once

#include "http/failure.h"

enum {
    LOAD_FAILURES_IN_A_ROW = 3,
    LOAD_REST_MS = 10 * 1000,
};

/* An origin may well work on one of its ports and fail on the other. */
enum origin_channel {
    CHANNEL_PLAIN,
    CHANNEL_TLS,
    CHANNEL_COUNT,
};

struct load;

/* A process has one table, which its children inherit. Until it has, nothing is counted. Fails with errno set. */
bool loads_create(size_t cores);
void loads_stop_writing(void);
void loads_leave(void);

/* In a server, before it counts. Takes back what an earlier server on this core had under way when it died. */
void loads_join(size_t core);

/* NULL for an origin that has had no request lately. Everything below takes that. */
struct load *load_find(uint64_t key);

uint32_t load_outstanding(const struct load *load);

/* Why the origin is left to rest, or FAILURE_NONE. */
enum http_failure load_trouble(const struct load *load, enum origin_channel channel, uint64_t now);

/* Counts a request. If it is the first after a rest, the others keep away until it has shown that the origin works. */
struct load *load_begin(uint64_t key, enum origin_channel channel, uint64_t now);
void load_end(struct load *load);

void load_note_success(struct load *load, enum origin_channel channel, uint64_t now);

/* It does not count if the origin has answered another request since this one began: then only the path was slow. */
void load_note_failure(struct load *load, enum origin_channel channel, enum http_failure failure, uint64_t began_at,
                       uint64_t now);
