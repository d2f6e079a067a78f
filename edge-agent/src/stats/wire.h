/* Writes Protocol Buffers straight into a buffer, so that a text can be masked on its way there. */
#pragma once

#include "base/writer.h"

enum {
    WIRE_VARINT = 0,
    WIRE_DELIMITED = 2,
    WIRE_LENGTH_SIZE = 3, /* A length is padded to this, so that it can be filled in later. It allows 2 MiB. */
};

static inline void wire_varint(struct writer *out, uint64_t number)
{
    for (; number > 0x7f; number >>= 7)
        write_u8(out, (uint8_t)(number | 0x80));
    write_u8(out, (uint8_t)number);
}

/* This and the next leave out what is zero or empty. */
static inline void wire_number(struct writer *out, unsigned field, uint64_t number)
{
    if (!number)
        return;
    wire_varint(out, field << 3 | WIRE_VARINT);
    wire_varint(out, number);
}

static inline void wire_bytes(struct writer *out, unsigned field, struct bytes bytes)
{
    if (!bytes.length)
        return;
    wire_varint(out, field << 3 | WIRE_DELIMITED);
    wire_varint(out, bytes.length);
    write_bytes(out, bytes);
}

/* Begins a message or a text. Gives where its content starts, for wire_close. */
static inline size_t wire_open(struct writer *out, unsigned field)
{
    wire_varint(out, field << 3 | WIRE_DELIMITED);
    writer_reserve(out, WIRE_LENGTH_SIZE);
    return out->length;
}

static inline void wire_close(struct writer *out, size_t start)
{
    if (out->overflowed)
        return;
    size_t length = out->length - start;
    uint8_t *at = out->data + start - WIRE_LENGTH_SIZE;
    at[0] = (uint8_t)(length | 0x80);
    at[1] = (uint8_t)(length >> 7 | 0x80);
    at[2] = (uint8_t)(length >> 14);
}
