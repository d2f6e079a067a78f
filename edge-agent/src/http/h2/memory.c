#include "http/h2/memory.h"

#include "http/h2/guard.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static void *allocate_pages(struct h2_block *block, size_t size)
{
    void *start;
    if (posix_memalign(&start, page_size(), size) != 0)
        return NULL;
    *block = (struct h2_block){start, size / page_size() * page_size()};
    return start;
}

static void forget(struct h2_memory *memory, const void *start)
{
    if (start == memory->frame.start)
        memory->frame = (struct h2_block){0};
    if (start == memory->table.start)
        memory->table = (struct h2_block){0};
}

static void *on_malloc(size_t size, void *user_data)
{
    (void)user_data;
    return malloc(size);
}

static void *on_calloc(size_t count, size_t size, void *user_data)
{
    struct h2_memory *memory = user_data;
    if (!memory->is_starting || count * size != page_size() || memory->table.start)
        return calloc(count, size);
    void *start = allocate_pages(&memory->table, count * size);
    return start ? memset(start, 0, count * size) : NULL;
}

static void *on_realloc(void *start, size_t size, void *user_data)
{
    struct h2_memory *memory = user_data;
    if (memory->is_starting && !start && size > H2_MAX_PAYLOAD && !memory->frame.start)
        return allocate_pages(&memory->frame, size);
    forget(memory, start);
    return realloc(start, size);
}

static void on_free(void *start, void *user_data)
{
    forget(user_data, start);
    free(start);
}

nghttp2_mem h2_memory_allocator(struct h2_memory *memory)
{
    return (nghttp2_mem){memory, on_malloc, on_free, on_calloc, on_realloc};
}

static bool is_all_zero(struct h2_block block)
{
    return !block.start[0] && memcmp(block.start, block.start + 1, block.size - 1) == 0;
}

void h2_memory_rest(const struct h2_memory *memory)
{
    if (memory->frame.size)
        madvise(memory->frame.start, memory->frame.size, MADV_DONTNEED);
    if (memory->table.size && is_all_zero(memory->table))
        madvise(memory->table.start, memory->table.size, MADV_DONTNEED);
}
