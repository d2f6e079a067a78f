/*
 * A regular expression as far as the prefilter cares. The outline matches whatever the expression does, and more: it
 * knows symbols and not bytes, has no assertions, and does not count repeats.
 */
#pragma once

#include "base/arena.h"
#include "waf/symbols.h"

/* One symbol out of a set, or one branch out of a group's. */
struct term {
    symbol_set symbols;
    struct branch *branches; /* NULL but for a group. */
    struct term *next;       /* In its branch. */
    bool is_optional;
    bool repeats;

    /* For clauses.c to note. */
    const struct term *follower;
    float cost;
    bool is_used;
};

struct branch {
    struct term *first; /* NULL if it is empty. */
    struct branch *next;
};

/* A group that stands for all of `source`. NULL for syntax that is not known here, or if there is no room. */
struct term *outline_regex(struct bytes source, struct arena *arena);
