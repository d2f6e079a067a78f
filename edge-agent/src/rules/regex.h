/* A tenant's regular expression: a pattern that is bounded in what it costs to compile, and pays for what it does. */
#pragma once

#include "base/arena.h"
#include "rules/budget.h"
#include "rules/pattern.h"

enum {
    REGEX_MAX_LENGTH = 4096,
    REGEX_MAX_SIZE = 2000,
};

struct regex {
    struct pattern *pattern;
    size_t instructions;
    size_t size;   /* Those, or more if it was harder to compile than those suggest. */
    size_t memory; /* The most that it will hold. */
    /* Every match holds one of these. There may be none, and then no sieve. */
    const struct bytes *literals;
    size_t literal_count;
    const struct sieve *sieve;
};

/* Fails with a reason, which is empty if memory ran out. Destroy it in either case. */
bool regex_compile(struct regex *regex, struct bytes source, bool captures, struct arena *arena,
                   char reason[static PATTERN_REASON_SIZE]);
void regex_destroy(struct regex *regex);

/* As pattern_find. False too if the budget is exhausted. */
bool regex_find(const struct regex *regex, struct bytes text, struct bytes *groups, size_t count,
                struct budget *budget);
