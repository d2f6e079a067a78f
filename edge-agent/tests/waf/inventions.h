/*
 * Makes patterns, sets and requests out of arbitrary bytes, each of which is a choice. Requests are made of texts that
 * the set's comparisons look for, in disguises that its transformations undo, so that rules often match.
 */
#pragma once

#include "base/reader.h"
#include "sets.h"

/* When the choices run out, each further one is the simplest. */
struct invention {
    struct reader choices;
    struct arena *arena;
    struct bytes examples[16]; /* Of what was last invented to be looked for. */
    size_t example_count;
    bool is_wild; /* Some pattern holds the choices' own bytes, and may be in any syntax or in none. */
};

/* For a seed. */
void fill_with_noise(uint8_t *choices, size_t size, unsigned seed);

unsigned choose(struct invention *invention, unsigned count);
struct bytes invent_value(struct invention *invention);

/* It has neither targets nor transformations. */
Selvedge__Condition *invent_comparison(struct invention *invention, Selvedge__Condition__Comparison kind);

/* Sound, but for its patterns. */
Selvedge__ManagedSet *invent_set(struct invention *invention);
Selvedge__Execute *invent_execute(struct invention *invention);
struct waf_request invent_request(struct invention *invention);
