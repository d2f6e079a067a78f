/* Works out what a text must hold for a rule's first condition to match it, and tells the prefilter. */
#pragma once

#include "proto/managed.pb-c.h"
#include "waf/prefilter.h"

/* Takes from `effort`, which bounds the time for a whole set. Where it or memory runs out, the rule just runs oftener.
 */
void require_clauses(struct prefilter *prefilter, size_t rule, const Selvedge__Condition *condition, int64_t *effort);
