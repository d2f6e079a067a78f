#pragma once

#include "rules/facts.h"
#include "rules/node.h"

/*
 * Whether a comparison holds for `value`, which stands for its first operand. False if that is missing, and if the
 * budget is exhausted. Where only a part of a text matched, that is put in `part`, which is best left NULL.
 */
bool compare(struct rule_facts *facts, const struct node *node, struct rule_value value, struct bytes *part);
