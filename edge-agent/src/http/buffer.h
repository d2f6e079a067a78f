/* Bytes on their way from or to a socket. All zero is an empty buffer, and an empty one need hold no memory. */
#pragma once

#include "base/writer.h"

enum {
    BUFFER_SIZE = 36 * 1024,
    BUFFER_MARGIN = 256, /* What TLS may add to a full buffer. */
};

struct buffer {
    uint8_t *memory;
    size_t start;
    size_t end;
};

static inline bool buffer_is_empty(const struct buffer *buffer)
{
    return buffer->start == buffer->end;
}

static inline struct bytes buffer_bytes(const struct buffer *buffer)
{
    return buffer->memory ? bytes_of(buffer->memory + buffer->start, buffer->end - buffer->start) : BYTES("");
}

static inline size_t buffer_room(const struct buffer *buffer)
{
    return BUFFER_SIZE - buffer->end;
}

/* What is taken stays readable until the buffer is next changed in another way. */
static inline void buffer_take(struct buffer *buffer, size_t count)
{
    buffer->start += count;
}

/* Write to the one, and pass it to the other. Appending fails if there was no memory or no room. */
struct writer buffer_writer(struct buffer *buffer);
bool buffer_append(struct buffer *buffer, const struct writer *writer);

/* Appends what fits, the margin included, and says how much. Such a buffer must be filled in no other way. */
size_t buffer_fill_with_margin(struct buffer *buffer, struct bytes bytes);

/* Moves the content to the front, for more room. */
void buffer_compact(struct buffer *buffer);

/* Gives the memory back if the buffer is empty. */
void buffer_trim(struct buffer *buffer);
void buffer_clear(struct buffer *buffer);
