/* Who is watching the tail. Control posts that in each server's journal, and neither waits for the other. */
#pragma once

#include "proto/analytics.pb-c.h"
#include "stats/owner.h"

#include <stdatomic.h>

enum {
    MAX_WATCHES = 64,
    MAX_WATCH_TEXT = 256,
};

/* An empty one fits everything. */
struct watch_text {
    size_t length;
    uint8_t data[MAX_WATCH_TEXT];
};

/* As the message Watch. */
struct tail_watch {
    uint64_t id;
    struct owner owner;
    bool is_of_all_zones;
    bool only_threats;
    uint32_t lowest_status;
    uint32_t highest_status;
    struct watch_text method, host, path_part, client_address, country, cache_status;
};

struct watch_list {
    uint64_t lapses_at; /* In milliseconds, on the monotonic clock. */
    size_t count;
    struct tail_watch items[MAX_WATCHES];
};

struct watch_board {
    _Atomic uint64_t edition; /* Odd while control writes. */
    struct watch_list list;
};

void watches_post(struct watch_board *board, Selvedge__Watch *const *watches, size_t count, uint64_t now);

/* Gives the edition that it copied. If control was writing, the copy is empty and the edition no longer the board's. */
uint64_t watches_copy(const struct watch_board *board, struct watch_list *copy);
