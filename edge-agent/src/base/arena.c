#include "base/arena.h"

#include <sanitizer/asan_interface.h>
#include <stdlib.h>

enum {
    ALIGNMENT = 8,
    SMALLEST_BLOCK = 4000,
    LARGEST_BLOCK = 1 << 20,
};

struct arena_block {
    struct arena_block *older;
    size_t used;
    size_t size;
    _Alignas(ALIGNMENT) uint8_t data[];
};

static bool add_block(struct arena *arena, size_t needed)
{
    size_t size = arena->held < SMALLEST_BLOCK ? SMALLEST_BLOCK : arena->held;
    if (size > LARGEST_BLOCK)
        size = LARGEST_BLOCK;
    if (size < needed || size > arena->limit - arena->held)
        size = needed;
    struct arena_block *block = size <= arena->limit - arena->held ? malloc(sizeof *block + size) : NULL;
    if (!block)
        return false;
    *block = (struct arena_block){.older = arena->newest, .size = size};
    ASAN_POISON_MEMORY_REGION(block->data, size);
    arena->newest = block;
    arena->held += size;
    return true;
}

void *arena_allocate(struct arena *arena, size_t size)
{
    if (size > arena->limit)
        return NULL;
    size_t padded = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if ((!arena->newest || padded > arena->newest->size - arena->newest->used) && !add_block(arena, padded))
        return NULL;
    uint8_t *piece = arena->newest->data + arena->newest->used;
    arena->newest->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(piece, size);
    return piece;
}

struct bytes arena_copy(struct arena *arena, struct bytes bytes)
{
    uint8_t *copy = arena_allocate(arena, bytes.length);
    if (copy && bytes.length)
        memcpy(copy, bytes.data, bytes.length);
    return bytes_of(copy, copy ? bytes.length : 0);
}

void arena_clear(struct arena *arena)
{
    while (arena->newest) {
        struct arena_block *older = arena->newest->older;
        free(arena->newest);
        arena->newest = older;
    }
    arena->held = 0;
}
