/* A list of phrases, to be looked for anywhere in a text, ignoring case. */
#pragma once

#include "base/arena.h"

#include <protobuf-c/protobuf-c.h>

enum {
    MAX_PHRASE = 1024
};

/* No phrase may be empty. The list, and its copy of them, is in `arena`. NULL if there is no room. */
struct phrases *phrases_make(const ProtobufCBinaryData *texts, size_t count, struct arena *arena);

bool phrases_find(const struct phrases *phrases, struct bytes text, struct bytes *found);
