/* Rules out most of a program's conditions at once: it reads each subject of their clues once, for all of them. */
#pragma once

#include "rules/evaluate.h"

static inline size_t words_for_bits(size_t count)
{
    return (count + 63) / 64;
}

/* Roots that are not conditions are never ruled out. NULL if memory runs out. */
const struct shortlist *shortlist_create(const struct node *const *roots, size_t count, struct arena *arena);

/* Writes a bit for each root, which is clear only if that one is false. They are void if the budget is exhausted. */
void shortlist_draw_up(const struct shortlist *shortlist, struct evaluation *evaluation, uint64_t *candidates);
