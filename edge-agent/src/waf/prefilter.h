/*
 * Tells in one pass over a text which rules could match it. A rule has up to CLAUSES_PER_RULE clauses, each a list of
 * short runs of symbols, and can match only a text that holds a run of every clause. Aho and Corasick's automaton finds
 * them all.
 */
#pragma once

#include "waf/rule_mask.h"
#include "waf/symbols.h"

enum {
    CLAUSES_PER_RULE = 3,
    LONGEST_RUN = 6,
};

struct run {
    uint8_t length; /* At least 1. */
    uint8_t symbols[LONGEST_RUN];
};

/* Every rule starts as one that could match any text. NULL if memory runs out. */
struct prefilter *prefilter_create(void);
void prefilter_destroy(struct prefilter *prefilter);

/* A clause for which there is no room is left out, which costs time and changes no result. */
void prefilter_require(struct prefilter *prefilter, size_t rule, const struct run *runs, size_t count);

/* A text with any of `symbols` gets these bits. With EVERY_SYMBOL so does the empty one. Comes before any clause. */
bool prefilter_mark(struct prefilter *prefilter, symbol_set symbols, uint32_t marks);

/* Comes after the last clause and before the first scan. Fails if memory runs out. */
bool prefilter_finish(struct prefilter *prefilter);

/* Returns the text's marks. */
uint32_t prefilter_scan(struct prefilter *prefilter, struct bytes text, struct rule_mask *candidates);
