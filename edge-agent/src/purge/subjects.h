/* What follows the kind in the keys of marks, made as cache.proto says. */
#pragma once

#include "base/arena.h"
#include "proto/cache.pb-c.h"

enum {
    SUBJECT_DIGEST_SIZE = 16,
    SUBJECT_HEAD = 1 + SUBJECT_DIGEST_SIZE,
    MAX_PURGED_PREFIX = 240,
};

struct purge_subject {
    uint8_t bytes[SUBJECT_HEAD + MAX_PURGED_PREFIX];
    size_t length;
};

#define ZONE_SUBJECT BYTES("\0")

static inline struct bytes subject_bytes(const struct purge_subject *subject)
{
    return bytes_of(subject->bytes, subject->length);
}

bool subject_is_well_formed(struct bytes subject);

/* Every PREFIX mark that fits the address begins `prefix`. These two fail only without memory. */
bool subjects_of_address(struct bytes host, struct bytes target, struct arena *scratch, struct purge_subject *url,
                         struct purge_subject *prefix);
bool subject_of_tag(struct bytes tag, struct arena *scratch, struct purge_subject *subject);
