/*
 * Every match of a pattern passes through some term of each branch that it takes. So one term that is not optional from
 * every branch makes a cut, and the runs that can start at a cut's terms make a clause. A cut's cost is how often
 * harmless text would meet it. The cheapest is taken first, and then others that avoid what has been used.
 */
#include "waf/clauses.h"

#include "waf/comparison.h"
#include "waf/outline.h"

#include <math.h>

enum {
    MAX_STEPS_PER_TERM = 1000,
    MAX_RUNS = 16384,
    MOST_SYMBOLS_LATER_IN_A_RUN = 8,
    MAX_MEMORY = 8 << 20,
};

static const float COST_OF_A_RUN = 1e-5F; /* It makes the automaton larger. */
static const float COST_OF_REUSE = 0.01F;
static const float USELESS = 0.5F;

struct spelling {
    struct run *runs; /* NULL if they are only weighed. */
    size_t count;
    float cost;
    int steps_left;
    bool has_fresh_term;
};

/* What comes after a repeat is not known, and a run ends there. */
static void link_followers(struct term *term, const struct term *after)
{
    for (; term; term = term->next) {
        term->follower = term->next ? term->next : after;
        for (struct branch *branch = term->branches; branch; branch = branch->next)
            link_followers(branch->first, term->repeats ? NULL : term->follower);
    }
}

static float likelihood(const struct run *run)
{
    float product = 1;
    for (size_t i = 0; i < run->length; i++)
        product *= symbol_likelihood(run->symbols[i]);
    return product;
}

static void note_run(struct spelling *spelling, const struct run *run)
{
    spelling->cost += likelihood(run) + COST_OF_A_RUN;
    if (spelling->runs && spelling->count < MAX_RUNS)
        spelling->runs[spelling->count] = *run;
    spelling->count++;
}

/* Notes every way in which `run` can go on at `term`. */
static void spell(struct spelling *spelling, const struct term *term, struct run run)
{
    if (--spelling->steps_left < 0)
        return;
    if (!term || run.length == LONGEST_RUN ||
        (run.length && __builtin_popcountll(term->symbols) > MOST_SYMBOLS_LATER_IN_A_RUN)) {
        note_run(spelling, &run);
        return;
    }
    if (term->is_optional)
        spell(spelling, term->follower, run);
    const struct term *follower = term->repeats ? NULL : term->follower;
    for (const struct branch *branch = term->branches; branch; branch = branch->next)
        spell(spelling, branch->first ? branch->first : follower, run);
    run.length++;
    for (symbol_set symbols = term->symbols; symbols;) {
        run.symbols[run.length - 1] = (uint8_t)symbols_take(&symbols);
        spell(spelling, follower, run);
    }
}

/* A term with too many ways to go on is spelled alone. */
static void spell_from(struct spelling *spelling, const struct term *term)
{
    struct spelling before = *spelling;
    spelling->steps_left = MAX_STEPS_PER_TERM;
    spell(spelling, term, (struct run){0});
    if (spelling->steps_left >= 0)
        return;
    *spelling = before;
    spelling->steps_left = MAX_STEPS_PER_TERM;
    spell(spelling, &(struct term){.symbols = term->symbols}, (struct run){0});
    spelling->steps_left = 0;
}

static void weigh_terms(struct term *term, int64_t *effort)
{
    for (; term; term = term->next) {
        term->cost = INFINITY;
        if (term->is_optional)
            continue;
        for (struct branch *branch = term->branches; branch; branch = branch->next)
            weigh_terms(branch->first, effort);
        if (term->branches || *effort < 0)
            continue;
        struct spelling spelling = {0};
        spell_from(&spelling, term);
        *effort -= MAX_STEPS_PER_TERM - spelling.steps_left;
        term->cost = spelling.cost;
    }
}

static float cost_of(const struct term *term)
{
    return !term ? INFINITY : term->is_used ? term->cost + COST_OF_REUSE : term->cost;
}

static struct term *cheapest_in(const struct branch *branch)
{
    struct term *cheapest = NULL;
    for (struct term *term = branch->first; term; term = term->next)
        if (cost_of(term) < cost_of(cheapest))
            cheapest = term;
    return cheapest;
}

static void weigh_group(struct term *group)
{
    group->cost = 0;
    for (struct branch *branch = group->branches; branch; branch = branch->next) {
        for (struct term *term = branch->first; term; term = term->next)
            if (term->branches && !term->is_optional)
                weigh_group(term);
        group->cost += cost_of(cheapest_in(branch));
    }
}

/* Its neighbours would spell much the same runs, and so they count as used too. */
static void mark_used(const struct branch *branch, const struct term *chosen)
{
    struct term *start = branch->first;
    for (struct term *term = branch->first; term != chosen; term = term->next)
        if (term->branches || term->is_optional || term->repeats)
            start = term->next;
    for (bool is_past = false; start && !(is_past && (start->branches || start->is_optional)); start = start->next) {
        start->is_used = true;
        is_past |= start == chosen;
    }
}

/* The group's cost must be finite. */
static void spell_cut(struct spelling *spelling, const struct term *group)
{
    for (const struct branch *branch = group->branches; branch; branch = branch->next) {
        struct term *chosen = cheapest_in(branch);
        if (chosen->branches) {
            spell_cut(spelling, chosen);
            continue;
        }
        spelling->has_fresh_term |= !chosen->is_used;
        spell_from(spelling, chosen);
        mark_used(branch, chosen);
    }
}

static void require_of_regex(struct prefilter *prefilter, size_t rule, struct term *whole, struct run *runs)
{
    for (size_t clause = 0; clause < CLAUSES_PER_RULE; clause++) {
        weigh_group(whole);
        if (isinf(whole->cost))
            return;
        struct spelling spelling = {.runs = runs};
        spell_cut(&spelling, whole);
        if (!spelling.has_fresh_term)
            return;
        if (spelling.count <= MAX_RUNS && (clause == 0 || spelling.cost < USELESS))
            prefilter_require(prefilter, rule, runs, spelling.count);
    }
}

static struct run rarest_run_in(struct bytes phrase)
{
    struct run rarest = {0};
    struct run run = {.length = phrase.length < LONGEST_RUN ? (uint8_t)phrase.length : LONGEST_RUN};
    for (size_t start = 0; start + run.length <= phrase.length; start++) {
        for (size_t i = 0; i < run.length; i++)
            run.symbols[i] = symbol_of[phrase.data[start + i]];
        if (likelihood(&run) < likelihood(&rarest))
            rarest = run;
    }
    return rarest;
}

static void require_a_phrase(struct prefilter *prefilter, size_t rule, const ProtobufCBinaryData *phrases, size_t count,
                             struct run *runs)
{
    for (size_t i = 0; i < count; i++) {
        if (i == MAX_RUNS || !phrases[i].len)
            return;
        runs[i] = rarest_run_in(bytes_of(phrases[i].data, phrases[i].len));
    }
    prefilter_require(prefilter, rule, runs, count);
}

static void require_a_symbol(struct prefilter *prefilter, size_t rule, symbol_set symbols, struct run *runs)
{
    size_t count = 0;
    while (symbols)
        runs[count++] = (struct run){.length = 1, .symbols = {(uint8_t)symbols_take(&symbols)}};
    prefilter_require(prefilter, rule, runs, count);
}

static symbol_set symbols_outside(struct bytes allowed)
{
    symbol_set symbols = 0;
    for (unsigned byte = 0; byte < 256; byte++)
        if (!allowed.length || !memchr(allowed.data, (int)byte, allowed.length))
            symbols |= SYMBOL_BIT(symbol_of[byte]);
    return symbols;
}

void require_clauses(struct prefilter *prefilter, size_t rule, const Selvedge__Condition *condition, int64_t *effort)
{
    struct arena arena = arena_with_limit(MAX_MEMORY);
    struct run *runs = condition->is_negated ? NULL : arena_allocate(&arena, MAX_RUNS * sizeof *runs);
    struct bytes argument = bytes_of(condition->argument.data, condition->argument.len);
    struct term *whole;
    switch (runs ? condition->comparison : COMPARISON(COMPARISON_UNSPECIFIED)) {
    case COMPARISON(REGEX):
        if (!(whole = outline_regex(argument, &arena)))
            break;
        link_followers(whole, NULL);
        weigh_terms(whole, effort);
        require_of_regex(prefilter, rule, whole, runs);
        break;
    case COMPARISON(PHRASES):
        require_a_phrase(prefilter, rule, condition->phrases, condition->n_phrases, runs);
        break;
    case COMPARISON(EQUALS):
    case COMPARISON(CONTAINS):
    case COMPARISON(BEGINS_WITH):
    case COMPARISON(ENDS_WITH):
        require_a_phrase(prefilter, rule, &condition->argument, 1, runs);
        break;
    case COMPARISON(BYTE_OUTSIDE):
        require_a_symbol(prefilter, rule, symbols_outside(argument), runs);
        break;
    case COMPARISON(BAD_URL_ENCODING):
        require_a_symbol(prefilter, rule, symbols_in(BYTES("%")), runs);
        break;
    case COMPARISON(BAD_UTF8):
        require_a_symbol(prefilter, rule, SYMBOL_BIT(SYMBOL_HIGH), runs);
        break;
    case COMPARISON(CROSS_SITE_SCRIPTING):
        /* libinjection objects only to a tag, or to an attribute that has a value. */
        require_a_symbol(prefilter, rule, symbols_in(BYTES("<=")), runs);
        break;
    default:
        break;
    }
    arena_clear(&arena);
}
