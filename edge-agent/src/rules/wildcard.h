/* Patterns in which `*` is any run of bytes. They match a whole text, in one pass over it. */
#pragma once

#include "base/arena.h"

enum {
    WILDCARD_MAX_CAPTURES = 8
};

/* What stands between two stars, or between one and an end. */
struct wildcard_piece {
    struct bytes text;         /* In lower case, unless the wildcard is strict. */
    const uint32_t *fallbacks; /* For each prefix, the length of its longest proper prefix that it also ends with. */
};

struct wildcard {
    bool is_strict;
    size_t star_count;
    struct wildcard_piece pieces[]; /* One more than there are stars. */
};

/* NULL with a reason, which is NULL too if the arena ran out. */
const struct wildcard *wildcard_compile(struct bytes source, bool is_strict, struct arena *arena, const char **reason);

/* Each star takes as little as it can. `captures`, which may be NULL, gets what the first ones took. */
bool wildcard_matches(const struct wildcard *wildcard, struct bytes text, struct bytes captures[WILDCARD_MAX_CAPTURES]);

/* In the units of a budget. */
uint64_t wildcard_cost(const struct wildcard *wildcard, struct bytes text);
