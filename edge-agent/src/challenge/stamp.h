/*
 * Puzzles and clearances are both stamps: 32 bytes, written in hex so that no rule can take one for an attack.
 *
 *   time (4), issuer (4), serial (8), and 16 bytes of an HMAC over these, the purpose and the bearer
 */
#pragma once

#include "base/address.h"
#include "keys/keyring.h"

enum {
    STAMP_SIZE = 32,
};

enum stamp_purpose {
    STAMP_PUZZLE = 1,
    STAMP_CLEARANCE,
    STAMP_TOKEN_CONTEXT,
};

/* The only one to whom a stamp is of use. An IPv6 address counts by its /64, within which devices move about. */
struct bearer {
    const uint8_t *zone_id;
    struct ip_address address;
    struct bytes user_agent;
};

struct stamp {
    uint32_t time;
    uint32_t issuer; /* The run of an edge that gives tokens for it, or 0 for none. */
    uint64_t serial;
};

/* `key` is that of the stamp's day. Fails only when memory runs out. */
bool stamp_make(const struct secret *key, enum stamp_purpose purpose, const struct bearer *bearer, struct stamp stamp,
                uint8_t sealed[static STAMP_SIZE]);

/* What it claims, which nothing has checked yet. */
struct stamp stamp_read(const uint8_t sealed[static STAMP_SIZE]);

/* Compares in constant time. */
bool stamp_is_genuine(const struct secret *key, enum stamp_purpose purpose, const struct bearer *bearer,
                      const uint8_t sealed[static STAMP_SIZE]);

/* Allows for the clock of the edge that made it to be a little ahead. */
bool stamp_is_fresh(struct stamp stamp, uint64_t now, uint32_t lifetime);
