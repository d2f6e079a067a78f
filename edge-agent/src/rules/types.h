/* What each kind of node takes, and what it then gives. */
#pragma once

#include "rules/node.h"
#include "rules/program.h"

/* Writes the reason, and returns false for a check to return in turn. */
__attribute__((format(printf, 2, 3))) bool rule_refuse(struct rule_fault *fault, const char *format, ...);
bool rule_lack_memory(struct rule_fault *fault);

/* Given its `kind`, and operands that have passed, sets all else in `node` but what has to be compiled. */
bool infer_type(struct node *node, const Selvedge__Node *source, struct rule_fault *fault);
