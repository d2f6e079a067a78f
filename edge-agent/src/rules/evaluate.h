/* Works out a node's value, by walking its tree. */
#pragma once

#include "rules/facts.h"
#include "rules/node.h"

enum {
    MAX_SLOTS = 512
};

struct evaluation {
    struct rule_facts *facts;
    bool wants_body;
    uint64_t filled[MAX_SLOTS / 64];
    struct rule_value *slots;
};

/* Whether the last value is void. */
static inline bool evaluation_has_halted(const struct evaluation *evaluation)
{
    return evaluation->wants_body || evaluation->facts->budget.is_exhausted;
}

struct rule_value evaluate(struct evaluation *evaluation, const struct node *node);
