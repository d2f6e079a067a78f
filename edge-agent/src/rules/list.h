/* Named lists, which are searched where they lie. rules.proto gives their layout. */
#pragma once

#include "rules/value.h"

/* Why this is no packed List, or NULL if it is one. */
const char *rule_list_check(struct bytes packed);

/* The list must have passed the check. A value of another kind than the list's is not in it. */
bool rule_list_holds(struct bytes packed, struct rule_value value);
