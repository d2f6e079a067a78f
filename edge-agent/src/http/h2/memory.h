/*
 * nghttp2 allocates 25 KB for a new session, which between requests are nearly all zero. This allocator puts them on
 * pages of their own. While the connection is idle, the few other words are kept aside and the pages are handed back.
 */
#pragma once

#include <nghttp2/nghttp2.h>
#include <stdbool.h>

struct h2_memory {
    bool is_starting; /* Only what is allocated meanwhile goes on the pages. */
    uint64_t *pages;
    size_t used;
    uint64_t *packed; /* While it rests: the words that are not zero, and behind them their places. */
    size_t packed_count;
};

/* Fails for lack of memory. It must not move, and must outlive all that is allocated from it. */
bool h2_memory_start(struct h2_memory *memory, nghttp2_mem *allocator);
void h2_memory_stop(struct h2_memory *memory);

/* Nothing that was allocated may be touched from the one until the other. Either can be repeated. */
void h2_memory_rest(struct h2_memory *memory);
void h2_memory_wake(struct h2_memory *memory);
