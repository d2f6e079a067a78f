/*
 * What an edge counts of itself, in memory that outlives its children. Each page has one writer, so counting is a plain
 * addition. Control and the exporter read them all, and trust none: every page holds only numbers and short names.
 */
#pragma once

#include "base/bytes.h"

#include <stdatomic.h>

enum {
    VITALS_RUN_SIZE = 16,
    ROLE_NAME_SIZE = 16,
    MAX_ROLES = 16,
    STATUS_CLASSES = 5,
    DURATION_BUCKETS = 10,
    RCODES = 16,
    UPDATE_OUTCOMES = 5,
    PACKET_DROP_REASONS = 16,
};

typedef _Atomic uint64_t figure;

struct server_figures {
    figure requests[STATUS_CLASSES]; /* 1xx to 5xx. */
    figure own_errors;
    figure origin_errors;
    figure threats;
    figure cached;
    figure bytes;
    figure durations[DURATION_BUCKETS + 1]; /* Not cumulative. The last is for those above every bound. */
    figure microseconds;
    figure connections;
    figure dns_replies[RCODES];
};

struct control_figures {
    figure updates[UPDATE_OUTCOMES]; /* By Result.Outcome. */
    figure contact_at;               /* A worker's last request, in seconds since 1970. */
    /* These are copied from the packet path, and only for an exporter. */
    figure xdp_answers;
    figure socket_drops;
    figure drops[PACKET_DROP_REASONS]; /* By DropCount.Reason. */
};

struct supervisor_figures {
    uint8_t run[VITALS_RUN_SIZE];
    uint64_t started_at;      /* Seconds since 1970. */
    uint64_t started_at_tick; /* As clock_monotonic_microseconds. */
    figure load_permille;
    struct role_figures {
        char name[ROLE_NAME_SIZE]; /* Empty if the edge has no such process. */
        figure running;
        figure crashes;
        figure cpu_microseconds;
        figure memory_bytes;
    } roles[MAX_ROLES];
};

/* Until figures_create, and for a process that has left them, these point at memory of its own. */
extern struct server_figures *server_figures;
extern struct control_figures *control_figures;
extern struct supervisor_figures *supervisor_figures;

extern const uint64_t duration_bounds_ms[DURATION_BUCKETS];

/* In the supervisor. Fails with errno set. */
bool figures_create(size_t cores);

/* In a child, one of these. */
void figures_keep_for_server(size_t core);
void figures_keep_for_control(void);
void figures_keep_for_reading(void);
void figures_leave(void);

size_t figures_cores(void);
void figures_sum_servers(struct server_figures *sum);

static inline void figure_set(figure *target, uint64_t value)
{
    atomic_store_explicit(target, value, memory_order_relaxed);
}

static inline void figure_add(figure *target, uint64_t addend)
{
    figure_set(target, atomic_load_explicit(target, memory_order_relaxed) + addend);
}

static inline void figures_count_duration(uint64_t microseconds)
{
    size_t bucket = 0;
    while (bucket < DURATION_BUCKETS && microseconds > 1000 * duration_bounds_ms[bucket])
        bucket++;
    figure_add(&server_figures->durations[bucket], 1);
    figure_add(&server_figures->microseconds, microseconds);
}

/* `reply` has at least a header. */
static inline void figures_count_dns_reply(const uint8_t *reply)
{
    figure_add(&server_figures->dns_replies[reply[3] % RCODES], 1);
}
