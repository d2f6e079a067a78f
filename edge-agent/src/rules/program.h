/*
 * A scope's expressions, checked and made ready to be judged together. They are numbered from 0 as they are added.
 *
 * A run first passes once over each value that the conditions look into, and so rules out most of them unread. Put all
 * of a scope's expressions into one program, and start one run of it for a request.
 */
#pragma once

#include "proto/rules.pb-c.h"
#include "rules/facts.h"
#include "rules/masking.h"
#include "rules/value.h"

struct rule_fault {
    char reason[256];
    uint32_t node;      /* Counted from 1, or 0 if no one node is at fault. */
    bool lacked_memory; /* Then the expression may well be sound. */
};

enum rule_purpose {
    RULE_CONDITION, /* It gives a boolean. */
    RULE_VALUE,     /* It gives an address, a text, an integer or an array of texts. */
};

enum rule_need {
    RULE_NEEDS_BODY = 1 << 0,
    RULE_NEEDS_RESPONSE = 1 << 1,
};

enum rule_outcome {
    RULE_FALSE,
    RULE_TRUE,
    RULE_WANTS_BODY, /* It got as far as a field of the body. Put that into the facts, and ask again. */
    RULE_EXHAUSTED,
};

/* NULL without memory. */
struct rule_program *rule_program_create(void);

/* Takes NULL. */
void rule_program_destroy(struct rule_program *program);

/* Trusts nothing in `expression`, which may be NULL, and keeps no pointer into it. After a fault, only destroy. */
bool rule_program_add(struct rule_program *program, const Selvedge__Expression *expression, enum rule_purpose purpose,
                      struct rule_fault *fault);

/* Call it once, after the last has been added. Fails without memory. */
bool rule_program_finish(struct rule_program *program);

/* How many have been added, which is the next one's number. */
size_t rule_program_count(const struct rule_program *program);

/* The set of `rule_need` that the fields of that expression have. */
unsigned rule_program_needs(const struct rule_program *program, size_t index);

/* Roughly how many bytes it holds, and may come to hold as its patterns learn. */
size_t rule_program_weight(const struct rule_program *program);

/* It lives in the facts' arena. NULL if the budget is exhausted. */
struct rule_run *rule_run_start(const struct rule_program *program, struct rule_facts *facts);

/* The first expression from `index` on that has not been ruled out, or the count. Those in between are false. */
size_t rule_run_next(const struct rule_run *run, size_t index);

/* Fields of the response are missing until the facts have one. */
enum rule_outcome rule_run_test(struct rule_run *run, size_t index);

/* With RULE_TRUE there is a value, and with RULE_FALSE it is missing. */
enum rule_outcome rule_run_value(struct rule_run *run, size_t index, struct rule_value *value);

/* The comparisons that made a condition true. Gives how many, which may be 0. It has a small budget of its own. */
size_t rule_run_explain(struct rule_run *run, size_t index, struct match *matches, size_t room);
