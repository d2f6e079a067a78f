#include "http/buffer.h"

#include <sanitizer/asan_interface.h>
#include <stdlib.h>

enum {
    MEMORY_SIZE = BUFFER_SIZE + BUFFER_MARGIN
};

/* A server has one thread. The memory given back last is used next, while it is still in the processor's cache. */
static uint8_t *spares[32];
static size_t spare_count;

static uint8_t *take_memory(void)
{
    if (!spare_count)
        return malloc(MEMORY_SIZE);
    uint8_t *memory = spares[--spare_count];
    ASAN_UNPOISON_MEMORY_REGION(memory, MEMORY_SIZE);
    return memory;
}

static void give_memory(uint8_t *memory)
{
    if (spare_count == COUNT_OF(spares)) {
        free(memory);
        return;
    }
    ASAN_POISON_MEMORY_REGION(memory, MEMORY_SIZE);
    spares[spare_count++] = memory;
}

struct writer buffer_writer(struct buffer *buffer)
{
    if (!buffer->memory)
        buffer->memory = take_memory();
    if (!buffer->memory)
        return (struct writer){.overflowed = true};
    return writer_on(buffer->memory + buffer->end, buffer_room(buffer));
}

bool buffer_append(struct buffer *buffer, const struct writer *writer)
{
    if (!writer->overflowed)
        buffer->end += writer->length;
    return !writer->overflowed;
}

size_t buffer_fill_with_margin(struct buffer *buffer, struct bytes bytes)
{
    if (!buffer->memory && !(buffer->memory = take_memory()))
        return 0;
    size_t count = bytes.length < MEMORY_SIZE - buffer->end ? bytes.length : MEMORY_SIZE - buffer->end;
    memcpy(buffer->memory + buffer->end, bytes.data, count);
    buffer->end += count;
    return count;
}

void buffer_compact(struct buffer *buffer)
{
    if (!buffer->start)
        return;
    buffer->end -= buffer->start;
    memmove(buffer->memory, buffer->memory + buffer->start, buffer->end);
    buffer->start = 0;
}

void buffer_trim(struct buffer *buffer)
{
    if (buffer_is_empty(buffer))
        buffer_clear(buffer);
}

void buffer_clear(struct buffer *buffer)
{
    if (buffer->memory)
        give_memory(buffer->memory);
    *buffer = (struct buffer){0};
}
