/* Entries' hashes and scopes' digests, as edge.proto defines them. */
#pragma once

#include "base/bytes.h"

enum {
    DIGEST_SIZE = 32
};

struct digest {
    uint8_t bytes[DIGEST_SIZE];
};

/* Fails only when memory runs out. */
bool digest_of_entry(struct bytes key, struct bytes value, struct digest *hash);

void digest_add(struct digest *sum, struct digest hash);
void digest_subtract(struct digest *sum, struct digest hash);

static inline struct bytes digest_bytes(const struct digest *digest)
{
    return bytes_of(digest->bytes, DIGEST_SIZE);
}

/* Zero unless there are DIGEST_SIZE bytes. */
static inline struct digest digest_from_bytes(struct bytes bytes)
{
    struct digest digest = {0};
    if (bytes.length == DIGEST_SIZE)
        memcpy(digest.bytes, bytes.data, DIGEST_SIZE);
    return digest;
}

static inline bool digest_equal(struct digest a, struct digest b)
{
    return memcmp(a.bytes, b.bytes, DIGEST_SIZE) == 0;
}
