/*
 * The start of a request's body, held back from the origin while a phase needs to see it.
 *
 * It takes memory as its bytes arrive. When a server's prefixes reach their limit, or a zone's half of that, the
 * request that has held one longest fails, so those who stall cannot keep others out.
 */
#pragma once

#include "http/tenant.h"

struct exchange;

/* All zero for a request whose body only streams. */
struct body_prefix {
    size_t wanted;
    bool is_filling;
    bool is_unsent; /* Some of it, or the news that the body ends there. */
    bool is_whole;  /* The body has ended. */
    bool is_kept;   /* Until prefix_release, even once it is sent. */
    uint8_t *data;
    size_t length;
    size_t capacity;
    size_t sent;
    struct holding holding;
};

/* Begins to hold the body, which must follow. It fills up to one byte past `wanted`, which shows that there is more. */
void prefix_begin(struct body_prefix *prefix, size_t wanted);

static inline size_t prefix_room(const struct body_prefix *prefix)
{
    return prefix->is_filling ? prefix->wanted + 1 - prefix->length : 0;
}

static inline struct bytes prefix_bytes(const struct body_prefix *prefix)
{
    return prefix->data ? bytes_of(prefix->data, prefix->length) : BYTES("");
}

/* At most prefix_room bytes. It may fail the exchange, or others. */
void prefix_fill(struct exchange *exchange, struct bytes data, bool is_last);

/* Uploads as much as the origin has room for. Tells whether that was anything. */
bool prefix_send(struct exchange *exchange);

/* Harmless if there is none. */
void prefix_release(struct exchange *exchange);
