/*
 * The work that rules may do for one request. It is counted and not timed, so a request gets the same verdict on a busy
 * edge, on an idle one and in a trial. A unit is about a nanosecond of the worst case, and work is paid for beforehand.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct budget {
    uint64_t left;
    bool is_exhausted; /* It stays so. */
};

static inline struct budget budget_of(uint64_t units)
{
    return (struct budget){.left = units};
}

static inline void budget_exhaust(struct budget *budget)
{
    *budget = (struct budget){.is_exhausted = true};
}

/* Whether the work may be done. */
static inline bool budget_spend(struct budget *budget, uint64_t units)
{
    if (units > budget->left)
        budget_exhaust(budget);
    else
        budget->left -= units;
    return !budget->is_exhausted;
}
