#include "waf/sieve.h"

#include "waf/clauses.h"
#include "waf/transform.h"

enum {
    PREFILTER_EFFORT = 20000000,
    COST_OF_A_VALUE = 30,
    COST_OF_A_SCAN = 20,
    COST_OF_A_SCANNED_BYTE = 2,
};

/* A node of the tree. The root stands for the value as it came. */
struct step {
    struct rule_mask rules;             /* Whose transformations come this way. */
    struct rule_mask ending;            /* Those that compare what this step leaves. */
    struct rule_mask judging_each_step; /* Those that compare it if this step changed it. */
    unsigned transformation;
    struct step *children;
    struct step *sibling;
};

/* A selector with a name or a name's pattern, or one that excludes. */
struct special {
    const struct selector *selector;
    struct rule_mask targeting;
    struct rule_mask excluding;
    struct special *next;
};

/* What the prefilter says of a text. It holds for the text in any case. */
struct scan {
    uint32_t changers; /* A bit for each transformation that could change more than its case. */
    struct rule_mask candidates;
    struct rule_mask hopeful; /* The candidates, and the rules that could still make another text of it. */
};

struct sieve {
    struct step root;
    struct prefilter *prefilter;
    struct rule_mask targeting[COLLECTION_COUNT]; /* All of it. */
    struct special *specials[COLLECTION_COUNT];
    struct rule_mask transforming[TRANSFORMATION_COUNT];
    struct scan of_nothing; /* Most values decode from Base64 to the empty text. */
};

struct form {
    struct bytes text;
    const struct scan *scan;
    uint32_t known; /* A bit for each member of `after` that is set. */
    struct form *after[TRANSFORMATION_COUNT];
};

struct sifting {
    struct inspection *inspection;
    const struct sieve *sieve;
    struct sifted *sifted;
    struct value value;
};

static void *allocate_zeroed(struct waf_set *set, size_t size)
{
    void *piece = arena_allocate(&set->arena, size);
    return piece ? memset(piece, 0, size) : NULL;
}

static bool add_selectors(struct waf_set *set, size_t rule, struct selectors selectors, bool are_excluded)
{
    for (size_t i = 0; i < selectors.count; i++) {
        const struct selector *selector = selectors.items[i];
        if (!are_excluded && !selector->name.length && !selector->name_pattern) {
            mask_set(&set->sieve->targeting[selector->collection], rule, true);
            continue;
        }
        struct special **special = &set->sieve->specials[selector->collection];
        while (*special && (*special)->selector != selector)
            special = &(*special)->next;
        if (!*special && !(*special = allocate_zeroed(set, sizeof **special)))
            return false;
        (*special)->selector = selector;
        mask_set(are_excluded ? &(*special)->excluding : &(*special)->targeting, rule, true);
    }
    return true;
}

static bool add_steps(struct waf_set *set, size_t rule, const struct condition *condition)
{
    struct step *step = &set->sieve->root;
    for (size_t i = 0;; i++) {
        mask_set(&step->rules, rule, true);
        mask_set(&step->judging_each_step, rule, condition->judges_every_step);
        if (i == condition->transformation_count)
            break;
        unsigned transformation = condition->transformations[i];
        struct step **child = &step->children;
        while (*child && (*child)->transformation != transformation)
            child = &(*child)->sibling;
        if (!*child && !(*child = allocate_zeroed(set, sizeof **child)))
            return false;
        step = *child;
        step->transformation = transformation;
        mask_set(&set->sieve->transforming[transformation], rule, true);
    }
    mask_set(&step->ending, rule, !condition->judges_every_step);
    return true;
}

static void scan_text(const struct sieve *sieve, struct bytes text, struct scan *scan)
{
    scan->changers = prefilter_scan(sieve->prefilter, text, &scan->candidates);
    struct rule_mask hopeful = scan->candidates;
    for (uint32_t changers = scan->changers; changers; changers &= changers - 1)
        mask_add(&hopeful, &sieve->transforming[__builtin_ctz(changers)]);
    scan->hopeful = hopeful;
}

bool sieve_build(struct waf_set *set)
{
    if (!(set->sieve = allocate_zeroed(set, sizeof *set->sieve)) || !(set->sieve->prefilter = prefilter_create()))
        return false;
    for (unsigned kind = 0; kind < TRANSFORMATION_COUNT; kind++)
        if (transformation_exists(kind) &&
            !prefilter_mark(set->sieve->prefilter, transformation_triggers(kind), 1U << kind))
            return false;
    int64_t effort = PREFILTER_EFFORT;
    for (size_t rule = 0; rule < set->rule_count; rule++) {
        const struct condition *first = set->rules[rule].chain.conditions;
        if (first->has_counts || first->wants_no_match || first->argument_tail)
            continue;
        if (!add_selectors(set, rule, first->targets, false) || !add_selectors(set, rule, first->excluded, true) ||
            !add_steps(set, rule, first))
            return false;
        require_clauses(set->sieve->prefilter, rule, set->rules[rule].source->conditions[0], &effort);
    }
    if (!prefilter_finish(set->sieve->prefilter))
        return false;
    scan_text(set->sieve, BYTES(""), &set->sieve->of_nothing);
    return true;
}

void sieve_destroy(struct sieve *sieve)
{
    if (sieve)
        prefilter_destroy(sieve->prefilter);
}

const struct rule_mask *sieve_rules(const struct sieve *sieve)
{
    return &sieve->root.rules;
}

static const struct scan *make_scan(const struct sifting *sifting, struct bytes text)
{
    if (!text.length)
        return &sifting->sieve->of_nothing;
    struct scan *scan = scratch_allocate(sifting->inspection, sizeof *scan);
    if (!scan || !work_spend(&sifting->inspection->work, COST_OF_A_SCAN + text.length * COST_OF_A_SCANNED_BYTE))
        return NULL;
    scan_text(sifting->sieve, text, scan);
    return scan;
}

/* Scans the text unless `scan` is given. NULL if work runs out. */
static struct form *make_form(const struct sifting *sifting, struct bytes text, const struct scan *scan)
{
    struct form *form = scratch_allocate(sifting->inspection, sizeof *form);
    if (!form || !(form->scan = scan ? scan : make_scan(sifting, text)))
        return NULL;
    form->text = text;
    form->known = 0;
    return form;
}

static struct form *form_after(const struct sifting *sifting, struct form *form, unsigned transformation)
{
    if (!(form->scan->changers >> transformation & 1)) {
        if (!transformation_lowers(transformation))
            return form;
        transformation = TRANSFORMATION(LOWERCASE);
    }
    if (form->known >> transformation & 1)
        return form->after[transformation];
    form->known |= 1U << transformation;
    struct bytes text = scratch_transform(sifting->inspection, transformation, form->text);
    if (bytes_equal(text, form->text))
        return form->after[transformation] = form;
    bool keeps_symbols = transformation == TRANSFORMATION(LOWERCASE) || bytes_equal_ignoring_case(text, form->text);
    return form->after[transformation] = make_form(sifting, text, keeps_symbols ? form->scan : NULL);
}

static void judge(const struct sifting *sifting, const struct rule_mask *rules, struct bytes text)
{
    struct inspection *inspection = sifting->inspection;
    struct sifted *sifted = sifting->sifted;
    for (size_t rule = mask_next(rules, 0); rule < WAF_MAX_RULES; rule = mask_next(rules, rule + 1)) {
        const struct comparison *comparison = &inspection->set->rules[rule].chain.conditions->comparison;
        if (!comparison_matches(comparison, comparison->argument, text, NULL, &inspection->work))
            continue;
        if (!mask_has(&sifted->rules, rule))
            sifted->hits[rule] = (struct hits){0};
        mask_set(&sifted->rules, rule, true);
        add_hit(inspection, &sifted->hits[rule], &sifting->value, text);
    }
}

static void descend(const struct sifting *sifting, const struct step *step, struct form *form, bool is_changed,
                    const struct rule_mask *wanted)
{
    struct rule_mask hopeful = *wanted;
    mask_keep(&hopeful, &form->scan->hopeful);
    struct rule_mask due = step->ending;
    if (is_changed)
        mask_add(&due, &step->judging_each_step);
    mask_keep(&due, wanted);
    mask_keep(&due, &form->scan->candidates);
    if (!mask_is_empty(&due))
        judge(sifting, &due, form->text);
    for (const struct step *child = step->children; child; child = child->sibling) {
        struct form *next =
            masks_meet(&hopeful, &child->rules) ? form_after(sifting, form, child->transformation) : NULL;
        if (next)
            descend(sifting, child, next, next != form, &hopeful);
    }
}

static struct rule_mask rules_for_value(const struct sifting *sifting)
{
    const struct value *value = &sifting->value;
    struct work *work = &sifting->inspection->work;
    struct rule_mask rules = {0};
    struct rule_mask spared = {0};
    for (unsigned collection = value->collection;; collection = value->narrower) {
        mask_add(&rules, &sifting->sieve->targeting[collection]);
        for (const struct special *special = sifting->sieve->specials[collection]; special; special = special->next) {
            if (selects(special->selector, value, work)) {
                mask_add(&rules, &special->targeting);
                mask_add(&spared, &special->excluding);
            }
        }
        if (collection == value->narrower)
            break;
    }
    for (const struct sparing *sparing = sifting->inspection->sparings; sparing; sparing = sparing->next)
        if (any_selects(sparing->removal->fields, value, work))
            mask_add(&spared, &sparing->removal->rules);
    mask_drop(&rules, &spared);
    mask_keep(&rules, &sifting->inspection->running);
    return rules;
}

void sieve_run(struct inspection *inspection, struct sifted *sifted)
{
    struct sifting sifting = {.inspection = inspection, .sieve = inspection->set->sieve, .sifted = sifted};
    sifted->rules = (struct rule_mask){0};
    for (unsigned collection = 0; collection < COLLECTION_COUNT; collection++) {
        size_t count = collection_is_narrow(collection) ? 0 : inspection->collections.of[collection].count;
        for (size_t i = 0; i < count && work_spend(&inspection->work, COST_OF_A_VALUE); i++) {
            sifting.value = collections_value(&inspection->collections, collection, i);
            struct rule_mask rules = rules_for_value(&sifting);
            struct form *form = mask_is_empty(&rules) ? NULL : make_form(&sifting, sifting.value.text, NULL);
            if (form)
                descend(&sifting, &sifting.sieve->root, form, true, &rules);
            scratch_clear(inspection);
        }
    }
}
