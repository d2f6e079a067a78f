#include "promises.h"

#include "../support/sample.h"
#include "rules/sieve.h"

enum {
    MOST_EXPRESSIONS = 6,
    MOST_REQUESTS = 4,
    TEXTS_FOR_A_REGEX = 12,
};

struct attempt {
    struct arena arena;
    struct rule_facts facts;
    struct rule_run *run;
};

static void start(struct attempt *attempt, const struct rule_program *program, struct rule_facts facts, uint64_t units,
                  size_t memory)
{
    *attempt = (struct attempt){.arena = arena_with_limit(memory), .facts = facts};
    attempt->facts.arena = &attempt->arena;
    attempt->facts.budget = budget_of(units);
    attempt->run = rule_run_start(program, &attempt->facts);
}

/* By walking the whole tree, with nothing left over from other expressions. */
static enum rule_outcome judge_plainly(const struct rule_program *program, struct rule_facts facts, size_t index)
{
    struct attempt alone;
    start(&alone, program, facts, RULE_BUDGET, RULE_MEMORY);
    struct rule_value value;
    enum rule_outcome outcome = alone.run ? rule_run_value(alone.run, index, &value) : RULE_EXHAUSTED;
    arena_clear(&alone.arena);
    return outcome == RULE_TRUE && !value_is_true(value) ? RULE_FALSE : outcome;
}

static enum rule_outcome judge(struct attempt *attempt, size_t index)
{
    enum rule_outcome outcome = attempt->run ? rule_run_test(attempt->run, index) : RULE_EXHAUSTED;
    struct match matches[3];
    size_t count = outcome == RULE_TRUE ? rule_run_explain(attempt->run, index, matches, COUNT_OF(matches)) : 0;
    for (size_t i = 0; i < count; i++) {
        uint8_t shown[MAX_MATCH_TEXT];
        REQUIRE(matches[i].field.length && mask_match(&matches[i], shown).length <= sizeof shown);
    }
    return outcome;
}

static void try_request(struct inventor *inventor, const struct rule_program *program, struct census *census)
{
    struct rule_facts facts = invent_facts(inventor);
    struct rule_facts head = facts;
    head.has_body = false;
    head.body = BYTES("");
    struct attempt early;
    struct attempt cramped;
    start(&early, program, head, RULE_BUDGET, RULE_MEMORY);
    uint16_t room = read_u16(&inventor->choices);
    start(&cramped, program, facts, room % 2 ? room / 8 : RULE_BUDGET, room % 2 ? RULE_MEMORY : room / 8);
    for (size_t i = 0; i < rule_program_count(program); i++) {
        enum rule_outcome expected = judge_plainly(program, facts, i);
        enum rule_outcome outcome = judge(&early, i);
        if (outcome == RULE_WANTS_BODY) {
            REQUIRE(rule_program_needs(program, i) & RULE_NEEDS_BODY);
            census->waiting++;
            early.facts.has_body = true;
            early.facts.body = facts.body;
            outcome = judge(&early, i);
        }
        if (expected == RULE_EXHAUSTED || outcome == RULE_EXHAUSTED)
            break;
        REQUIRE(outcome == expected);
        outcome = judge(&cramped, i);
        REQUIRE(outcome == expected || outcome == RULE_EXHAUSTED);
        census->true_ones += expected == RULE_TRUE;
        census->exhausted += outcome == RULE_EXHAUSTED;
        census->ruled_out += rule_run_next(early.run, i) > i;
    }
    arena_clear(&early.arena);
    arena_clear(&cramped.arena);
}

static bool add_expression(struct inventor *inventor, struct rule_program *program)
{
    struct tree *tree = invent_expression(inventor, TYPE_BOOLEAN);
    while (invent_below(inventor, 32) == 31)
        invent_damage(inventor, tree);
    struct rule_fault fault;
    if (rule_program_add(program, &tree->expression, RULE_CONDITION, &fault))
        return true;
    REQUIRE(fault.reason[0] && !fault.lacked_memory && fault.node <= tree->expression.n_nodes);
    for (const char *at = fault.reason; *at; at++)
        REQUIRE(*at >= ' ' && *at <= '~');
    return false;
}

void hold_program_to_promises(struct inventor *inventor, struct census *census)
{
    struct rule_program *program = rule_program_create();
    REQUIRE(program);
    /* The expressions are freed before they are judged, since a program must keep no pointer into them. */
    struct arena source = arena_with_limit(SIZE_MAX);
    struct inventor author = {inventor->choices, &source};
    bool is_loaded = true;
    for (unsigned count = 1 + invent_below(&author, MOST_EXPRESSIONS); count && is_loaded; count--)
        is_loaded = add_expression(&author, program);
    inventor->choices = author.choices;
    arena_clear(&source);
    census->refused += !is_loaded;
    REQUIRE(!is_loaded || rule_program_finish(program));
    for (unsigned count = 1 + invent_below(inventor, MOST_REQUESTS); count && is_loaded; count--)
        try_request(inventor, program, census);
    rule_program_destroy(program);
}

void hold_regex_to_promises(struct inventor *inventor, struct census *census)
{
    struct regex regex;
    char reason[PATTERN_REASON_SIZE];
    bool is_compiled = regex_compile(&regex, invent_regex(inventor), false, inventor->arena, reason);
    census->refused += !is_compiled;
    for (unsigned i = 0; is_compiled && i < TEXTS_FOR_A_REGEX; i++) {
        struct bytes text = invent_text(inventor);
        struct budget budget = budget_of(RULE_BUDGET);
        bool is_found = pattern_find(regex.pattern, text, NULL, 0) == PATTERN_FOUND;
        REQUIRE(regex_find(&regex, text, NULL, 0, &budget) == is_found);
        uint64_t marks = 0;
        census->true_ones += is_found && regex.sieve;
        census->ruled_out += regex.sieve && sieve_scan(regex.sieve, text, &marks) && !marks;
    }
    regex_destroy(&regex);
}
