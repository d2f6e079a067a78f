/* Takes from the front of a slice. Past its end, reads give zero or nothing and set `failed`, so check once. */
#pragma once

#include "base/bytes.h"

struct reader {
    struct bytes rest;
    bool failed;
};

static inline struct reader reader_on(struct bytes bytes)
{
    return (struct reader){.rest = bytes};
}

static inline void reader_fail(struct reader *reader)
{
    reader->rest.length = 0;
    reader->failed = true;
}

/* Whether everything was read, and no more. */
static inline bool reader_finished(const struct reader *reader)
{
    return !reader->failed && !reader->rest.length;
}

static inline struct bytes read_bytes(struct reader *reader, size_t count)
{
    if (count > reader->rest.length) {
        reader_fail(reader);
        return reader->rest;
    }
    struct bytes taken = bytes_of(reader->rest.data, count);
    reader->rest = bytes_after(reader->rest, count);
    return taken;
}

static inline uint8_t read_u8(struct reader *reader)
{
    struct bytes taken = read_bytes(reader, 1);
    return taken.length ? taken.data[0] : 0;
}

static inline uint16_t read_u16(struct reader *reader)
{
    struct bytes taken = read_bytes(reader, 2);
    return taken.length ? load_u16(taken.data) : 0;
}

static inline uint32_t read_u32(struct reader *reader)
{
    struct bytes taken = read_bytes(reader, 4);
    return taken.length ? load_u32(taken.data) : 0;
}

static inline uint64_t read_u64(struct reader *reader)
{
    uint64_t high = read_u32(reader);
    return high << 32 | read_u32(reader);
}
