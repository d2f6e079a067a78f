/* What holds for any rules and any request. The fuzzer and the seeded tests both hold the evaluator to it. */
#pragma once

#include "invention.h"

/* How often the interesting cases came up, since a promise that is never put to the test is easily kept. */
struct census {
    size_t refused;
    size_t true_ones;
    size_t ruled_out;
    size_t waiting;
    size_t exhausted;
};

/* No shortcut changes a verdict: not the shortlist, a shared value, a body that is yet to come, or a lack of room. */
void hold_program_to_promises(struct inventor *inventor, struct census *census);

/* The sieve turns away no text that the expression would match. */
void hold_regex_to_promises(struct inventor *inventor, struct census *census);
