#pragma once

#include "rules/evaluate.h"
#include "rules/masking.h"

/* Evaluates a true condition again, to name the tests that made it so. Gives how many it wrote. */
size_t explain(struct evaluation *evaluation, const struct node *condition, struct match *matches, size_t room);
