/*
 * Makes expressions and requests out of arbitrary bytes, each of which is a choice. Both draw on one vocabulary, so
 * that comparisons are often true, and now and then on the bytes themselves, so that a fuzzer can spell its own texts.
 */
#pragma once

#include "base/reader.h"
#include "trees.h"

/* When the choices run out, each further one is the simplest. */
struct inventor {
    struct reader choices;
    struct arena *arena;
};

unsigned invent_below(struct inventor *inventor, unsigned limit);
struct bytes invent_text(struct inventor *inventor);
struct bytes invent_regex(struct inventor *inventor);

/* It is well typed, but a pattern in it may be faulty. */
struct tree *invent_expression(struct inventor *inventor, enum rule_type type);
void invent_damage(struct inventor *inventor, struct tree *tree);

/* With its body and a response, and without an arena or a budget. Every list's id names the same packed list. */
struct rule_facts invent_facts(struct inventor *inventor);
