/* Appends to a buffer of fixed size. What does not fit is left out and sets `overflowed`, so check once, at the end. */
#pragma once

#include "base/bytes.h"

struct writer {
    uint8_t *data;
    size_t length;
    size_t capacity;
    bool overflowed;
};

static inline struct writer writer_on(void *buffer, size_t capacity)
{
    return (struct writer){.data = buffer, .capacity = capacity};
}

static inline struct bytes writer_bytes(const struct writer *writer)
{
    return bytes_of(writer->data, writer->length);
}

/* Room for the next `count` bytes, for the caller to fill, or NULL. */
static inline uint8_t *writer_reserve(struct writer *writer, size_t count)
{
    if (count > writer->capacity - writer->length) {
        writer->overflowed = true;
        return NULL;
    }
    writer->length += count;
    return writer->data + writer->length - count;
}

/* Goes back to an earlier length, and forgets any overflow. */
static inline void writer_rewind(struct writer *writer, size_t length)
{
    writer->length = length;
    writer->overflowed = false;
}

static inline void write_bytes(struct writer *writer, struct bytes bytes)
{
    uint8_t *at = writer_reserve(writer, bytes.length);
    if (at && bytes.length)
        memcpy(at, bytes.data, bytes.length);
}

static inline void write_text(struct writer *writer, const char *text)
{
    write_bytes(writer, bytes_of_text(text));
}

static inline void write_u8(struct writer *writer, uint8_t number)
{
    write_bytes(writer, bytes_of(&number, 1));
}

static inline void write_u16(struct writer *writer, uint16_t number)
{
    uint8_t *at = writer_reserve(writer, 2);
    if (at)
        put_u16(at, number);
}

static inline void write_u32(struct writer *writer, uint32_t number)
{
    uint8_t *at = writer_reserve(writer, 4);
    if (at)
        put_u32(at, number);
}

static inline void write_u64(struct writer *writer, uint64_t number)
{
    write_u32(writer, (uint32_t)(number >> 32));
    write_u32(writer, (uint32_t)number);
}

static inline void write_decimal(struct writer *writer, uint64_t number)
{
    uint8_t digits[20];
    size_t start = sizeof digits;
    do {
        digits[--start] = (uint8_t)('0' + number % 10);
        number /= 10;
    } while (number);
    write_bytes(writer, bytes_of(digits + start, sizeof digits - start));
}

/* As in a URL, with capitals. */
static inline void write_percent_escape(struct writer *writer, uint8_t byte)
{
    write_u8(writer, '%');
    write_u8(writer, (uint8_t) "0123456789ABCDEF"[byte >> 4]);
    write_u8(writer, (uint8_t) "0123456789ABCDEF"[byte & 15]);
}

/* Two lower-case digits for each byte. */
static inline void write_hex(struct writer *writer, struct bytes bytes)
{
    for (size_t i = 0; i < bytes.length; i++) {
        write_u8(writer, (uint8_t) "0123456789abcdef"[bytes.data[i] >> 4]);
        write_u8(writer, (uint8_t) "0123456789abcdef"[bytes.data[i] & 15]);
    }
}

static inline void write_utf8(struct writer *writer, uint32_t point)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned following = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    write_u8(writer, (uint8_t)(leads[following] | point >> 6 * following));
    while (following--)
        write_u8(writer, 0x80 | (point >> 6 * following & 0x3f));
}
