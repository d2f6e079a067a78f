/*
 * Tells in one pass which of many literals a text holds, or something alike (likeness.h). It takes next to no time to
 * build, and at most a few hundred bytes for each literal.
 */
#pragma once

#include "base/arena.h"

struct sieve_literal {
    struct bytes text; /* It must outlive the sieve. */
    bool is_at_start;
    bool is_at_end;
    uint32_t mark;
};

enum {
    SIEVE_SHORTEST = 3
};

/* Whether it can go into a sieve. One that is tied to an end of the text may be shorter than others. */
bool sieve_takes(struct sieve_literal literal);

/* NULL if the arena runs out. */
const struct sieve *sieve_create(const struct sieve_literal *literals, size_t count, struct arena *arena);

/*
 * Sets bit `mark` of `marks` for each literal that `text` holds. To stay linear it gives up on a text that is full of
 * matches and near misses, and fails. Any literal may be there then.
 */
bool sieve_scan(const struct sieve *sieve, struct bytes text, uint64_t *marks);

/* In the units of a budget. */
static inline uint64_t sieve_cost(struct bytes text)
{
    return 100 + 4 * text.length;
}
