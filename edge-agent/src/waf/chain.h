/* Runs a chain plainly, condition by condition. This is what a rule means; sieve.c is only a faster way to begin. */
#pragma once

#include "waf/inspection.h"

/* For a chain that is no rule's, and so is spared nothing. */
#define NO_RULE SIZE_MAX

struct outcome {
    size_t count; /* Of the last condition's matches. 0 if the chain does not hold. */
    /* What to show: the hits of the last condition that found something in the request, and not just counted. */
    const struct hit *hits;
    const struct condition *condition;
};

/* `first` is the first condition's hits if they are known, or else NULL. */
struct outcome chain_run(struct inspection *inspection, const struct chain *chain, size_t rule,
                         const struct hits *first);
