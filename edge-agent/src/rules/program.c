#include "rules/program.h"

#include "rules/explain.h"
#include "rules/loader.h"
#include "rules/shortlist.h"
#include "rules/types.h"

#include <stdlib.h>

enum {
    PROGRAM_MEMORY = 64 << 20, /* More than any takes that is within the loader's limits. */
    EXPLAINING_BUDGET = RULE_BUDGET / 4,
    VALUE_TYPES = TYPE_ADDRESS | TYPE_TEXT | TYPE_INTEGER | TYPE_TEXTS,
};

struct rule_program {
    struct node_pool pool;
    struct loader *loader; /* Until it is finished. */
    const struct node **roots;
    size_t count;
    size_t capacity;
    const struct shortlist *shortlist;
};

struct rule_run {
    const struct rule_program *program;
    struct evaluation evaluation;
    uint64_t candidates[];
};

struct rule_program *rule_program_create(void)
{
    struct rule_program *program = calloc(1, sizeof *program);
    if (!program)
        return NULL;
    program->pool.arena = arena_with_limit(PROGRAM_MEMORY);
    if ((program->loader = loader_create(&program->pool)))
        return program;
    free(program);
    return NULL;
}

void rule_program_destroy(struct rule_program *program)
{
    if (!program)
        return;
    loader_destroy(program->loader);
    node_pool_clear(&program->pool);
    free(program->roots);
    free(program);
}

static bool add_root(struct rule_program *program, const struct node *root)
{
    if (program->count == program->capacity) {
        size_t capacity = 2 * program->capacity + 16;
        const struct node **roots = reallocarray(program->roots, capacity, sizeof(void *));
        if (!roots)
            return false;
        program->roots = roots;
        program->capacity = capacity;
    }
    program->roots[program->count++] = root;
    return true;
}

bool rule_program_add(struct rule_program *program, const Selvedge__Expression *expression, enum rule_purpose purpose,
                      struct rule_fault *fault)
{
    *fault = (struct rule_fault){0};
    const struct node *root = loader_load(program->loader, expression, fault);
    if (!root)
        return false;
    bool is_condition = purpose == RULE_CONDITION;
    if (root->kind == NODE(EACH) || !(root->type & (is_condition ? TYPE_BOOLEAN : VALUE_TYPES)))
        return rule_refuse(fault, is_condition
                                      ? "the expression is not a condition"
                                      : "the expression gives no address, string, integer or array of strings");
    fault->node = 0;
    return add_root(program, root) || rule_lack_memory(fault);
}

bool rule_program_finish(struct rule_program *program)
{
    loader_destroy(program->loader);
    program->loader = NULL;
    program->shortlist = shortlist_create(program->roots, program->count, &program->pool.arena);
    return program->shortlist;
}

size_t rule_program_count(const struct rule_program *program)
{
    return program->count;
}

unsigned rule_program_needs(const struct rule_program *program, size_t index)
{
    return program->roots[index]->needs;
}

size_t rule_program_weight(const struct rule_program *program)
{
    return sizeof *program + program->capacity * sizeof(void *) + program->pool.arena.held + program->pool.regex_memory;
}

struct rule_run *rule_run_start(const struct rule_program *program, struct rule_facts *facts)
{
    struct rule_run *run = rule_facts_allocate(facts, sizeof *run + words_for_bits(program->count) * sizeof(uint64_t));
    struct rule_value *slots = rule_facts_allocate(facts, program->pool.slot_count * sizeof *slots);
    if (!run || !slots)
        return NULL;
    *run = (struct rule_run){program, {.facts = facts, .slots = slots}};
    shortlist_draw_up(program->shortlist, &run->evaluation, run->candidates);
    return facts->budget.is_exhausted ? NULL : run;
}

size_t rule_run_next(const struct rule_run *run, size_t index)
{
    for (; index < run->program->count; index += 64 - index % 64) {
        uint64_t ahead = run->candidates[index / 64] >> index % 64;
        if (ahead)
            return index + (size_t)__builtin_ctzll(ahead);
    }
    return run->program->count;
}

enum rule_outcome rule_run_value(struct rule_run *run, size_t index, struct rule_value *value)
{
    run->evaluation.wants_body = false;
    *value = evaluate(&run->evaluation, run->program->roots[index]);
    if (run->evaluation.facts->budget.is_exhausted)
        return RULE_EXHAUSTED;
    if (run->evaluation.wants_body)
        return RULE_WANTS_BODY;
    return value->kind == VALUE_MISSING ? RULE_FALSE : RULE_TRUE;
}

enum rule_outcome rule_run_test(struct rule_run *run, size_t index)
{
    if (!(run->candidates[index / 64] >> index % 64 & 1))
        return RULE_FALSE;
    struct rule_value value;
    enum rule_outcome outcome = rule_run_value(run, index, &value);
    return outcome == RULE_TRUE && !value_is_true(value) ? RULE_FALSE : outcome;
}

size_t rule_run_explain(struct rule_run *run, size_t index, struct match *matches, size_t room)
{
    struct rule_facts *facts = run->evaluation.facts;
    struct budget of_the_rules = facts->budget;
    facts->budget = budget_of(EXPLAINING_BUDGET - facts->spent_explaining);
    run->evaluation.wants_body = false;
    size_t count = explain(&run->evaluation, run->program->roots[index], matches, room);
    facts->spent_explaining = EXPLAINING_BUDGET - facts->budget.left;
    facts->budget = of_the_rules;
    return count;
}
