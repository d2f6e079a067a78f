/*
 * Two blocks make up most of an nghttp2 session: 16 KB in which it packs the frame that it is sending, and in some
 * versions an empty table of streams. This allocator gives them pages of their own, which an idle session hands back.
 */
#pragma once

#include <nghttp2/nghttp2.h>
#include <stdbool.h>

struct h2_block {
    uint8_t *start;
    size_t size;
};

/* Zero it. Only what is allocated while `is_starting` is set gets pages. */
struct h2_memory {
    bool is_starting;
    struct h2_block frame;
    struct h2_block table;
};

nghttp2_mem h2_memory_allocator(struct h2_memory *memory);

/* The session must have nothing left to send. The kernel brings the pages back, zeroed, when they are next touched. */
void h2_memory_rest(const struct h2_memory *memory);
