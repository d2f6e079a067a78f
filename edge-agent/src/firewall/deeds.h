/* What has been done for a request, so that a further reading of its path counts and reports nothing twice. */
#pragma once

#include "base/arena.h"

/* They live in `arena`. NULL without room. */
struct deeds *deeds_create(struct arena *arena);

/* Tells whether `doer` has not done this before, and remembers it. With NULL, everything is new. */
bool deed_is_new(struct deeds *deeds, const void *doer, struct bytes what);
