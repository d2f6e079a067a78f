/*
 * A clue is something that is cheap to look for in a value of the request: a literal, or a range. Most conditions have
 * a few, and cannot be true unless one of them is found.
 */
#pragma once

#include "rules/node.h"
#include "rules/sieve.h"

struct clue {
    const struct node *subject; /* Needs neither the body nor the response. If it is an array, any element counts. */
    bool is_range;
    union {
        struct sieve_literal literal;
        struct range range;
    };
};

/* Gives each of the condition's clues to `take`, or none if it may be true without any. Tells which. */
bool find_clues(const struct node *condition, void (*take)(void *context, const struct clue *clue), void *context);
