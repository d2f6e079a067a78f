/* Slices of memory that someone else owns, and the big-endian numbers in them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

struct bytes {
    const uint8_t *data;
    size_t length;
};

/* A string literal, without its terminator. */
#define BYTES(literal) ((struct bytes){(const uint8_t *)("" literal), sizeof(literal) - 1})

static inline struct bytes bytes_of(const void *data, size_t length)
{
    return (struct bytes){(const uint8_t *)data, length};
}

static inline struct bytes bytes_of_text(const char *text)
{
    return bytes_of(text, strlen(text));
}

/* All but the first `count` bytes, which must be there. */
static inline struct bytes bytes_after(struct bytes bytes, size_t count)
{
    return count ? bytes_of(bytes.data + count, bytes.length - count) : bytes;
}

static inline struct bytes bytes_up_to(struct bytes bytes, size_t most)
{
    return bytes_of(bytes.data, bytes.length < most ? bytes.length : most);
}

static inline bool bytes_start_with(struct bytes bytes, struct bytes prefix)
{
    return bytes.length >= prefix.length && (!prefix.length || memcmp(bytes.data, prefix.data, prefix.length) == 0);
}

static inline bool bytes_equal(struct bytes a, struct bytes b)
{
    return a.length == b.length && bytes_start_with(a, b);
}

static inline bool bytes_end_with(struct bytes bytes, struct bytes suffix)
{
    return bytes.length >= suffix.length && bytes_equal(bytes_after(bytes, bytes.length - suffix.length), suffix);
}

static inline uint8_t ascii_lower(uint8_t byte)
{
    return (uint8_t)(byte - 'A') < 26 ? byte | 0x20 : byte;
}

static inline bool bytes_equal_ignoring_case(struct bytes a, struct bytes b)
{
    if (a.length != b.length)
        return false;
    for (size_t i = 0; i < a.length; i++)
        if (ascii_lower(a.data[i]) != ascii_lower(b.data[i]))
            return false;
    return true;
}

/* Leaves `text` as it was if it does not start so. */
static inline bool bytes_take_prefix_ignoring_case(struct bytes *text, struct bytes prefix)
{
    if (text->length < prefix.length || !bytes_equal_ignoring_case(bytes_of(text->data, prefix.length), prefix))
        return false;
    *text = bytes_after(*text, prefix.length);
    return true;
}

/* Takes what comes before `separator`, or everything, and drops the separator. */
static inline struct bytes bytes_take_until(struct bytes *text, uint8_t separator)
{
    const uint8_t *found = text->length ? (const uint8_t *)memchr(text->data, separator, text->length) : NULL;
    struct bytes taken = bytes_of(text->data, found ? (size_t)(found - text->data) : text->length);
    *text = bytes_after(*text, taken.length + !!found);
    return taken;
}

/* -1 for any other byte. */
static inline int hex_digit_value(uint8_t digit)
{
    if ((uint8_t)(digit - '0') < 10)
        return digit - '0';
    return (uint8_t)(ascii_lower(digit) - 'a') < 6 ? ascii_lower(digit) - 'a' + 10 : -1;
}

/* Orders as memcmp does, with a prefix before what it starts. */
int bytes_compare(struct bytes a, struct bytes b);

/* The same, for qsort and bsearch on an array of slices. */
int bytes_order(const void *a, const void *b);

/* Every text contains the empty one. */
bool bytes_contain(struct bytes text, struct bytes part);

/* Fast, and not collision-resistant: for checksums, and for tables in which a collision costs no more than a miss. */
uint64_t bytes_hash(struct bytes bytes, uint64_t seed);

/* Reads plain decimal digits. Fails on anything else, and above `max`. */
bool bytes_to_number(struct bytes text, uint64_t max, uint64_t *number);

static inline uint16_t load_u16(const uint8_t *at)
{
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t load_u32(const uint8_t *at)
{
    return (uint32_t)load_u16(at) << 16 | load_u16(at + 2);
}

static inline void put_u16(uint8_t *at, uint16_t number)
{
    at[0] = (uint8_t)(number >> 8);
    at[1] = (uint8_t)number;
}

static inline void put_u32(uint8_t *at, uint32_t number)
{
    put_u16(at, (uint16_t)(number >> 16));
    put_u16(at + 2, (uint16_t)number);
}
