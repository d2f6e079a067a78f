#include "http/h2/memory.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    SIZE = 7 * PAGE,
    WORD_COUNT = SIZE / sizeof(uint64_t),
    ALIGNMENT = _Alignof(max_align_t),
};

static size_t offset_of(const struct h2_memory *memory, const void *block)
{
    return (uintptr_t)block - (uintptr_t)memory->pages;
}

static void *take_from_pages(struct h2_memory *memory, size_t size)
{
    if (!memory->is_starting || size >= SIZE - memory->used)
        return NULL;
    void *block = (char *)memory->pages + memory->used;
    memory->used += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return block;
}

static void *on_malloc(size_t size, void *user_data)
{
    void *block = take_from_pages(user_data, size);
    return block ? block : malloc(size);
}

static void *on_calloc(size_t count, size_t size, void *user_data)
{
    void *block = count <= SIZE && size <= SIZE ? take_from_pages(user_data, count * size) : NULL;
    return block ? block : calloc(count, size);
}

static void *on_realloc(void *block, size_t size, void *user_data)
{
    if (!block)
        return on_malloc(size, user_data);
    size_t offset = offset_of(user_data, block);
    if (offset >= SIZE)
        return realloc(block, size);
    void *moved = malloc(size);
    return moved ? memcpy(moved, block, size < SIZE - offset ? size : SIZE - offset) : NULL;
}

static void on_free(void *block, void *user_data)
{
    if (offset_of(user_data, block) >= SIZE)
        free(block);
}

bool h2_memory_start(struct h2_memory *memory, nghttp2_mem *allocator)
{
    *memory = (struct h2_memory){.is_starting = true, .pages = aligned_alloc(PAGE, SIZE)};
    *allocator = (nghttp2_mem){memory, on_malloc, on_free, on_calloc, on_realloc};
    if (memory->pages)
        memset(memory->pages, 0, SIZE);
    return memory->pages;
}

void h2_memory_stop(struct h2_memory *memory)
{
    free(memory->packed);
    free(memory->pages);
}

static uint16_t *places_of(const struct h2_memory *memory)
{
    return (uint16_t *)(memory->packed + memory->packed_count);
}

void h2_memory_rest(struct h2_memory *memory)
{
    /* A larger page would be shared with other things, and they would be wiped too. */
    if (memory->packed || sysconf(_SC_PAGESIZE) != PAGE)
        return;
    size_t count = 0;
    for (size_t place = 0; place < WORD_COUNT; place++)
        count += memory->pages[place] != 0;
    if (!count || !(memory->packed = malloc(count * (sizeof(uint64_t) + sizeof(uint16_t)))))
        return;
    memory->packed_count = count;
    for (size_t place = 0, i = 0; i < count; place++) {
        if (memory->pages[place]) {
            memory->packed[i] = memory->pages[place];
            places_of(memory)[i++] = (uint16_t)place;
        }
    }
    madvise(memory->pages, SIZE, MADV_DONTNEED);
}

/* The kernel brings each page back, zeroed, when it is touched. */
void h2_memory_wake(struct h2_memory *memory)
{
    if (!memory->packed)
        return;
    for (size_t i = 0; i < memory->packed_count; i++)
        memory->pages[places_of(memory)[i]] = memory->packed[i];
    free(memory->packed);
    memory->packed = NULL;
}
