/* Goes through those rules of a phase that match. Afterwards, see whether the facts' budget is exhausted. */
#pragma once

#include "traffic/policy.h"

struct walk {
    const struct traffic_rules *rules;
    size_t count;
    struct rule_facts *facts;
    struct rule_run *run;
    size_t next_rule;
    size_t next_value;
};

/* For other entries' rules, whose conditions are the first `count` in the program. The second fails at the end. */
struct walk walk_conditions(const struct rule_program *program, size_t count, struct rule_facts *facts);
bool walk_advance(struct walk *walk, size_t *position);

struct walk walk_start(const struct traffic_rules *rules, struct rule_facts *facts);

/* NULL at the end. */
const Selvedge__TrafficRule *walk_next(struct walk *walk);

/* Ask for each of the present rule's texts, in order. A computed one may hold any byte, and is empty if missing. */
struct bytes walk_text(struct walk *walk, const Selvedge__TrafficText *text);

static inline bool text_is_computed(const Selvedge__TrafficText *text)
{
    return !text->literal.len;
}
