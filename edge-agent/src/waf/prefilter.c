#include "waf/prefilter.h"

#include <stdlib.h>

enum {
    MAX_STATES = UINT16_MAX,
    FIRST_CAPACITY = 256,
    PARTS = 3,
    OVERLAP = LONGEST_RUN - 1, /* Of parts, so that every run lies wholly in one. */
    SHORTEST_IN_PARTS = 24,
};

/* What it shows that a text leads to some state. */
struct evidence {
    struct rule_mask clauses[CLAUSES_PER_RULE]; /* For each, the rules for which it is met. */
    uint32_t marks;
};

struct prefilter {
    uint16_t (*moves)[SYMBOL_COUNT];
    uint16_t *findings; /* For each state, a position in `evidence`, or 0 if no run ends there. */
    size_t state_count;
    size_t state_capacity;
    struct evidence *evidence; /* The first is for the clauses that rules do not have, which any text meets. */
    size_t evidence_count;
    size_t evidence_capacity;
    /* Room for a scan's pass. Between scans only 0 counts as found. */
    uint16_t *found;
    bool *is_found;
};

/* Notes each finding once. */
struct pass {
    uint16_t (*moves)[SYMBOL_COUNT];
    const uint16_t *findings;
    uint16_t *found;
    bool *is_found;
};

static bool grow_states(struct prefilter *prefilter)
{
    size_t capacity = prefilter->state_capacity ? prefilter->state_capacity * 2 : FIRST_CAPACITY;
    void *moves = reallocarray(prefilter->moves, capacity, sizeof *prefilter->moves);
    if (!moves)
        return false;
    prefilter->moves = moves;
    void *findings = reallocarray(prefilter->findings, capacity, sizeof *prefilter->findings);
    if (!findings)
        return false;
    prefilter->findings = findings;
    prefilter->state_capacity = capacity;
    return true;
}

static bool add_state(struct prefilter *prefilter)
{
    if (prefilter->state_count == MAX_STATES ||
        (prefilter->state_count == prefilter->state_capacity && !grow_states(prefilter)))
        return false;
    memset(prefilter->moves[prefilter->state_count], 0, sizeof *prefilter->moves);
    prefilter->findings[prefilter->state_count++] = 0;
    return true;
}

static bool add_evidence(struct prefilter *prefilter)
{
    if (prefilter->evidence_count == prefilter->evidence_capacity) {
        size_t capacity = prefilter->evidence_capacity ? prefilter->evidence_capacity * 2 : FIRST_CAPACITY;
        struct evidence *evidence = reallocarray(prefilter->evidence, capacity, sizeof *evidence);
        if (!evidence)
            return false;
        prefilter->evidence = evidence;
        prefilter->evidence_capacity = capacity;
    }
    prefilter->evidence[prefilter->evidence_count++] = (struct evidence){0};
    return true;
}

struct prefilter *prefilter_create(void)
{
    struct prefilter *prefilter = calloc(1, sizeof *prefilter);
    if (!prefilter || !add_state(prefilter) || !add_evidence(prefilter)) {
        prefilter_destroy(prefilter);
        return NULL;
    }
    memset(prefilter->evidence->clauses, 0xff, sizeof prefilter->evidence->clauses);
    return prefilter;
}

void prefilter_destroy(struct prefilter *prefilter)
{
    if (!prefilter)
        return;
    free(prefilter->moves);
    free(prefilter->findings);
    free(prefilter->evidence);
    free(prefilter->found);
    free(prefilter->is_found);
    free(prefilter);
}

static struct evidence *evidence_of_run(struct prefilter *prefilter, const struct run *run)
{
    size_t state = 0;
    for (size_t i = 0; i < run->length; i++) {
        if (!prefilter->moves[state][run->symbols[i]]) {
            if (!add_state(prefilter))
                return NULL;
            prefilter->moves[state][run->symbols[i]] = (uint16_t)(prefilter->state_count - 1);
        }
        state = prefilter->moves[state][run->symbols[i]];
    }
    if (!prefilter->findings[state]) {
        if (!add_evidence(prefilter))
            return NULL;
        prefilter->findings[state] = (uint16_t)(prefilter->evidence_count - 1);
    }
    return &prefilter->evidence[prefilter->findings[state]];
}

void prefilter_require(struct prefilter *prefilter, size_t rule, const struct run *runs, size_t count)
{
    size_t clause = 0;
    while (!mask_has(&prefilter->evidence[0].clauses[clause], rule))
        if (++clause == CLAUSES_PER_RULE)
            return;
    for (size_t i = 0; i < count; i++) {
        struct evidence *evidence = evidence_of_run(prefilter, &runs[i]);
        if (!evidence)
            return;
        mask_set(&evidence->clauses[clause], rule, true);
    }
    mask_set(&prefilter->evidence[0].clauses[clause], rule, false);
}

bool prefilter_mark(struct prefilter *prefilter, symbol_set symbols, uint32_t marks)
{
    if (symbols == EVERY_SYMBOL) {
        prefilter->evidence[0].marks |= marks;
        return true;
    }
    while (symbols) {
        struct evidence *evidence = evidence_of_run(prefilter, &(struct run){1, {(uint8_t)symbols_take(&symbols)}});
        if (!evidence)
            return false;
        evidence->marks |= marks;
    }
    return true;
}

static void add_to_evidence(struct evidence *evidence, const struct evidence *more)
{
    evidence->marks |= more->marks;
#pragma GCC unroll 4
    for (size_t clause = 0; clause < CLAUSES_PER_RULE; clause++)
        mask_add(&evidence->clauses[clause], &more->clauses[clause]);
}

/* Each state, the shallowest first, takes over the findings and the missing moves of the longest suffix that is one. */
static bool link_suffixes(struct prefilter *prefilter)
{
    struct waiting {
        uint16_t state;
        uint16_t suffix;
    } *queue = calloc(prefilter->state_count, sizeof *queue);
    if (!queue)
        return false;
    for (size_t head = 0, tail = 1; head < tail; head++) {
        uint16_t state = queue[head].state;
        uint16_t suffix = queue[head].suffix;
        uint16_t inherited = prefilter->findings[suffix];
        if (!prefilter->findings[state])
            prefilter->findings[state] = inherited;
        else if (inherited)
            add_to_evidence(&prefilter->evidence[prefilter->findings[state]], &prefilter->evidence[inherited]);
        for (size_t symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
            uint16_t fallback = state ? prefilter->moves[suffix][symbol] : 0;
            if (prefilter->moves[state][symbol])
                queue[tail++] = (struct waiting){prefilter->moves[state][symbol], fallback};
            else
                prefilter->moves[state][symbol] = fallback;
        }
    }
    free(queue);
    return true;
}

static int compare_evidence(const void *a, const void *b, void *context)
{
    const struct evidence *one = (const struct evidence *)context + *(const uint16_t *)a;
    const struct evidence *other = (const struct evidence *)context + *(const uint16_t *)b;
    int order = (one->marks > other->marks) - (one->marks < other->marks);
    for (size_t i = 0; !order && i < CLAUSES_PER_RULE; i++)
        order = memcmp(one->clauses[i].words, other->clauses[i].words, sizeof one->clauses[i].words);
    return order;
}

/* Thousands of runs show a few hundred different things. Kept once, they stay in the processor's cache. */
static bool merge_equal_evidence(struct prefilter *prefilter)
{
    size_t count = prefilter->evidence_count;
    uint16_t *order = calloc(2 * count, sizeof *order);
    struct evidence *merged = calloc(count, sizeof *merged);
    if (!order || !merged) {
        free(order);
        free(merged);
        return false;
    }
    uint16_t *moved_to = order + count;
    for (size_t i = 0; i < count; i++)
        order[i] = (uint16_t)i;
    qsort_r(order + 1, count - 1, sizeof *order, compare_evidence, prefilter->evidence);
    uint16_t last = 0;
    for (size_t i = 0; i < count; i++) {
        last += i && compare_evidence(&order[i - 1], &order[i], prefilter->evidence) != 0;
        merged[last] = prefilter->evidence[order[i]];
        moved_to[order[i]] = last;
    }
    for (size_t state = 0; state < prefilter->state_count; state++)
        prefilter->findings[state] = moved_to[prefilter->findings[state]];
    free(order);
    free(prefilter->evidence);
    prefilter->evidence = merged;
    prefilter->evidence_count = last + 1U;
    return true;
}

static void *shrunk(void *memory, size_t size)
{
    void *smaller = realloc(memory, size);
    return smaller ? smaller : memory;
}

bool prefilter_finish(struct prefilter *prefilter)
{
    if (!link_suffixes(prefilter) || !merge_equal_evidence(prefilter))
        return false;
    prefilter->moves = shrunk(prefilter->moves, prefilter->state_count * sizeof *prefilter->moves);
    prefilter->evidence = shrunk(prefilter->evidence, prefilter->evidence_count * sizeof *prefilter->evidence);
    prefilter->found = calloc(prefilter->evidence_count, sizeof *prefilter->found);
    prefilter->is_found = calloc(prefilter->evidence_count, sizeof *prefilter->is_found);
    if (!prefilter->found || !prefilter->is_found)
        return false;
    prefilter->is_found[0] = true;
    return true;
}

static inline size_t advance(struct pass *pass, size_t state, uint8_t byte)
{
    state = pass->moves[state][symbol_of[byte]];
    uint16_t finding = pass->findings[state];
    if (!pass->is_found[finding]) {
        pass->is_found[finding] = true;
        *pass->found++ = finding;
    }
    return state;
}

/* Each move waits for the one before it, and so all but a short text is read as several parts at once. */
static inline void read_text(struct pass *pass, struct bytes text)
{
    size_t states[PARTS] = {0};
    size_t at = 0;
    if (text.length >= SHORTEST_IN_PARTS) {
        size_t stride = (text.length - OVERLAP) / PARTS;
        for (; at < stride + OVERLAP; at++) {
#pragma GCC unroll 4
            for (size_t part = 0; part < PARTS; part++)
                states[part] = advance(pass, states[part], text.data[part * stride + at]);
        }
        at += (PARTS - 1) * stride;
    }
    for (; at < text.length; at++)
        states[PARTS - 1] = advance(pass, states[PARTS - 1], text.data[at]);
}

uint32_t prefilter_scan(struct prefilter *prefilter, struct bytes text, struct rule_mask *candidates)
{
    struct pass pass = {prefilter->moves, prefilter->findings, prefilter->found, prefilter->is_found};
    read_text(&pass, text);
    struct evidence evidence = prefilter->evidence[0];
    for (const uint16_t *finding = prefilter->found; finding < pass.found; finding++) {
        add_to_evidence(&evidence, &prefilter->evidence[*finding]);
        pass.is_found[*finding] = false;
    }
    *candidates = evidence.clauses[0];
    for (size_t clause = 1; clause < CLAUSES_PER_RULE; clause++)
        mask_keep(candidates, &evidence.clauses[clause]);
    return evidence.marks;
}
