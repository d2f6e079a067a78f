/* One small value in a file that stays open, replaced whole or not at all. A sandboxed process can rename nothing. */
#pragma once

#include "base/bytes.h"

enum {
    NOTE_MAX_SIZE = 60 << 10
};

struct note {
    int fd;
    uint64_t sequence; /* Of the latest value, or 0 if there is none. */
    size_t length;
    uint8_t value[NOTE_MAX_SIZE];
};

/* Makes the file if it is missing. One without an intact value reads as empty. These fail with errno set. */
bool note_open(struct note *note, const char *directory, const char *name);

/* Returns once the value is on disk. */
bool note_replace(struct note *note, struct bytes value);

static inline struct bytes note_value(const struct note *note)
{
    return bytes_of(note->value, note->length);
}
