/*
 * The work that a request may still cause, in nanoseconds. Each step pays an estimate beforehand. A pattern on hostile
 * text can cost a hundred times its estimate, so a request that is not small also pays for the CPU time it really took.
 */
#pragma once

#include "base/bytes.h"

struct work {
    int64_t left; /* Below 0 once it has run out. */
    int64_t next_audit;
    int64_t left_at_first_audit;
    int64_t cpu_at_first_audit; /* 0 until then. */
};

struct work work_begin(int64_t budget);
void work_audit(struct work *work);

/* What is left, for the request's next managed set. */
int64_t work_end(struct work *work);

/* The most that one comparison may cost. Some would grow faster than the text, and let a small request use up all. */
static inline size_t work_allowed_on(struct bytes text)
{
    return 1000000 + 4000 * text.length;
}

/* Fails if the step must not be taken. */
static inline bool work_spend(struct work *work, size_t estimate)
{
    work->left -= (int64_t)estimate;
    if (work->left < work->next_audit)
        work_audit(work);
    return work->left >= 0;
}

static inline bool work_ran_out(const struct work *work)
{
    return work->left < 0;
}

/* For when memory runs out, which leaves a request as uninspected as a lack of time does. */
static inline void work_abandon(struct work *work)
{
    work->left = -1;
}
