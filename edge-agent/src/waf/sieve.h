/*
 * Runs the first conditions of nearly all rules together, value by value. Their transformations make a tree, so that
 * each form of a value is made and scanned once, and only the comparisons that the prefilter lets through are run.
 * The hits are the same as chain.c would find, condition by condition.
 */
#pragma once

#include "waf/inspection.h"

struct sifted {
    struct rule_mask rules;          /* Those with hits. */
    struct hits hits[WAF_MAX_RULES]; /* Unset for the others. */
};

/* Sets `set->sieve`, which is to be destroyed even if this fails for lack of memory. */
bool sieve_build(struct waf_set *set);
void sieve_destroy(struct sieve *sieve);

/* The rules whose first conditions it runs. */
const struct rule_mask *sieve_rules(const struct sieve *sieve);

void sieve_run(struct inspection *inspection, struct sifted *sifted);
