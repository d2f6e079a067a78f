/* Memory that is taken piece by piece and given back all at once. */
#pragma once

#include "base/bytes.h"

struct arena {
    struct arena_block *newest;
    size_t held;
    size_t limit;
};

/* An empty arena that will never hold more than `limit` bytes. */
static inline struct arena arena_with_limit(size_t limit)
{
    return (struct arena){.limit = limit};
}

/* Uninitialised, and aligned for pointers and 64-bit numbers. NULL at the limit or when memory runs out. */
void *arena_allocate(struct arena *arena, size_t size);

/* The copy's `data` is NULL if there was no room. */
struct bytes arena_copy(struct arena *arena, struct bytes bytes);

/* Frees everything. The arena can be used again. */
void arena_clear(struct arena *arena);
