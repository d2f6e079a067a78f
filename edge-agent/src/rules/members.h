#pragma once

#include "rules/node.h"
#include "rules/program.h"

/* Those of an IN_SET whose operand has that type. NULL with a fault. */
const struct members *members_load(const Selvedge__Node *source, enum rule_type type, struct arena *arena,
                                   struct rule_fault *fault);
