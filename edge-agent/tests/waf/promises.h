/* What must hold for any invention, in seeded tests and in fuzzers alike. Failures abort. */
#pragma once

#include "inventions.h"

/* Shows that the promises were put to a test. */
struct tally {
    size_t tried;
    size_t matched;
    size_t ruled_out; /* By the prefilter. */
};

/* A transformation stays within its room, and changes no text that lacks its triggers. */
void hold_transformations_to_promises(struct invention *invention);

/* A comparison agrees with a plain one, such as PCRE2 or libinjection alone, and the prefilter loses no match of it. */
void hold_comparison_to_promises(struct invention *invention, struct tally *tally);

/* The entry is refused with a reason, or gives the same verdicts with and without the sieve. */
void hold_set_to_promises(struct invention *invention, struct bytes entry, struct tally *tally);
