/* The cipher suites of TLS 1.2 that an edge knows, and the keys that a certificate may have. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Each is a bit, so that they make sets. */
enum key_type {
    KEY_TYPE_P256 = 1 << 0,
    KEY_TYPE_P384 = 1 << 1,
    KEY_TYPE_RSA = 1 << 2,
    KEY_TYPES_ECDSA = KEY_TYPE_P256 | KEY_TYPE_P384,
};

enum {
    SUITE_COUNT = 6,
    ALL_SUITES = (1 << SUITE_COUNT) - 1,
    SUITE_LIST_SIZE = SUITE_COUNT * 32,
};

struct suite {
    uint16_t number;
    unsigned key_types;
    const char *name; /* OpenSSL's. */
};

/* In the order of preference that a zone has by default. */
extern const struct suite suites[SUITE_COUNT];

/* The set that holds this one alone. Empty for any other. */
unsigned suite_bit(uint32_t number);

/* Names these, or all if there are none, in the form that OpenSSL reads. */
void suites_list(const uint32_t *numbers, size_t count, char list[static SUITE_LIST_SIZE]);
