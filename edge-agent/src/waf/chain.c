#include "waf/chain.h"

enum {
    LONGEST_NUMBER = 20,
    COST_OF_A_CONDITION = 10,
};

struct link {
    struct inspection *inspection;
    size_t rule;
    const struct condition *condition;
    struct hits hits;
    const struct hit *previous;
    /* The latest condition that captures, and its hits. */
    const struct matcher *capturing;
    const struct hit *captured;
};

static bool is_spared(const struct link *link, const struct value *value)
{
    struct work *work = &link->inspection->work;
    for (const struct sparing *sparing = link->inspection->sparings; sparing; sparing = sparing->next)
        if (link->rule != NO_RULE && mask_has(&sparing->removal->rules, link->rule) &&
            any_selects(sparing->removal->fields, value, work))
            return true;
    return any_selects(link->condition->excluded, value, work);
}

/* In the scratch, unless it is one of the parts. */
static struct bytes join(struct inspection *inspection, struct bytes first, struct bytes second, struct bytes third)
{
    if (!first.length && !third.length)
        return second;
    size_t room = first.length + second.length + third.length;
    uint8_t *buffer = scratch_allocate(inspection, room);
    struct writer joined = writer_on(buffer, buffer ? room : 0);
    write_bytes(&joined, first);
    write_bytes(&joined, second);
    write_bytes(&joined, third);
    return writer_bytes(&joined);
}

static struct bytes capture(const struct link *link, const struct selector *selector, const struct hit *hit)
{
    struct bytes groups[PATTERN_MAX_GROUPS];
    bool is_found =
        hit && matcher_find(link->capturing, hit->text, groups, selector->group + 1U, &link->inspection->work);
    return join(link->inspection, selector->prefix, is_found ? groups[selector->group] : BYTES(""), selector->suffix);
}

static struct bytes first_value_of(struct inspection *inspection, const struct selector *selector)
{
    const struct collections *collections = &inspection->collections;
    for (size_t i = 0; i < collections->of[selector->collection].count && work_spend(&inspection->work, 1); i++) {
        struct value value = collections_value(collections, selector->collection, i);
        if (selects(selector, &value, &inspection->work))
            return value.text;
    }
    return BYTES("");
}

static struct bytes argument_of(const struct link *link, const struct hit *captured)
{
    const struct selector *tail = link->condition->argument_tail;
    if (!tail)
        return link->condition->comparison.argument;
    struct bytes end = tail->collection == COLLECTION(CAPTURE) ? capture(link, tail, captured)
                                                               : first_value_of(link->inspection, tail);
    return join(link->inspection, link->condition->comparison.argument, end, BYTES(""));
}

/* `text` comes from `value`, and a capture in the argument from `captured`. */
static void judge(struct link *link, const struct value *value, struct bytes text, const struct hit *captured)
{
    struct inspection *inspection = link->inspection;
    const struct condition *condition = link->condition;
    struct bytes argument = argument_of(link, captured);
    bool is_changed = true;
    for (size_t step = 0;; step++) {
        bool is_last = step == condition->transformation_count;
        if ((condition->judges_every_step ? is_changed : is_last) &&
            comparison_matches(&condition->comparison, argument, text, NULL, &inspection->work))
            add_hit(inspection, &link->hits, value, text);
        if (is_last)
            break;
        struct bytes next = scratch_transform(inspection, condition->transformations[step], text);
        is_changed = !bytes_equal(next, text);
        text = next;
    }
    scratch_clear(inspection);
}

static void judge_count(struct link *link, const struct selector *target)
{
    struct inspection *inspection = link->inspection;
    struct value whole = {.name = target->name, .collection = target->collection, .narrower = target->collection};
    if (is_spared(link, &whole))
        return;
    size_t count = 0;
    for (size_t i = 0; i < inspection->collections.of[target->collection].count && work_spend(&inspection->work, 1);
         i++) {
        struct value value = collections_value(&inspection->collections, target->collection, i);
        count += selects(target, &value, &inspection->work) && !is_spared(link, &value);
    }
    uint8_t digits[LONGEST_NUMBER];
    struct writer number = writer_on(digits, sizeof digits);
    write_decimal(&number, count);
    judge(link, &whole, writer_bytes(&number), link->captured);
}

/* A value that several targets select is judged once, for the first of them. */
static bool is_selected_before(const struct link *link, size_t position, const struct value *value)
{
    for (size_t i = 0; i < position; i++) {
        const struct selector *earlier = link->condition->targets.items[i];
        if (!earlier->is_count && selects(earlier, value, &link->inspection->work))
            return true;
    }
    return false;
}

static void judge_target(struct link *link, size_t position)
{
    struct inspection *inspection = link->inspection;
    const struct selector *target = link->condition->targets.items[position];
    if (target->is_count) {
        judge_count(link, target);
    } else if (target->collection == COLLECTION(MATCHED)) {
        for (const struct hit *hit = link->previous; hit && work_spend(&inspection->work, 1); hit = hit->next)
            judge(link, &hit->value, hit->text, link->captured);
    } else if (target->collection == COLLECTION(CAPTURE)) {
        for (const struct hit *hit = link->captured; hit && work_spend(&inspection->work, 1); hit = hit->next)
            judge(link, &hit->value, capture(link, target, hit), hit);
    } else {
        size_t count = inspection->collections.of[target->collection].count;
        for (size_t i = 0; i < count && work_spend(&inspection->work, 1); i++) {
            struct value value = collections_value(&inspection->collections, target->collection, i);
            if (selects(target, &value, &inspection->work) && !is_selected_before(link, position, &value) &&
                !is_spared(link, &value))
                judge(link, &value, value.text, link->captured);
        }
    }
}

struct outcome chain_run(struct inspection *inspection, const struct chain *chain, size_t rule,
                         const struct hits *first)
{
    struct link link = {.inspection = inspection, .rule = rule};
    struct outcome outcome = {.count = 1};
    for (size_t i = 0; i < chain->count && outcome.count; i++) {
        link.condition = &chain->conditions[i];
        link.hits = i == 0 && first ? *first : (struct hits){0};
        work_spend(&inspection->work, COST_OF_A_CONDITION);
        for (size_t target = 0; (i > 0 || !first) && target < link.condition->targets.count; target++)
            judge_target(&link, target);
        if (link.condition->wants_no_match)
            outcome.count = !link.hits.count && !work_ran_out(&inspection->work);
        else
            outcome.count = link.hits.count;
        link.previous = link.hits.first;
        if (link.previous && (!outcome.hits || !link.condition->has_counts)) {
            outcome.hits = link.previous;
            outcome.condition = link.condition;
        }
        if (condition_captures(link.condition)) {
            link.capturing = link.condition->comparison.matcher;
            link.captured = link.hits.first;
        }
    }
    return outcome;
}
