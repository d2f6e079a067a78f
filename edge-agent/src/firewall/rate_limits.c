#include "firewall/steps.h"

#include "store/format.h"

#include <stdlib.h>

enum {
    SHORT_KEY = 256,
    WORK_PER_KEY_BYTE = 2,
    HIGHEST_SCORE = 1000 * 1000,
};

/* A rate limit that the request has reached, and that counts it, or may take its count back, at the response. */
struct late_count {
    struct late_count *next;
    struct placed_rule placed;
    size_t reading;
    uint64_t reached_at;
};

/* A counter with the memory for its key. */
struct keyed_counter {
    struct counter counter;
    uint8_t *long_key;
    uint8_t short_key[SHORT_KEY];
};

static size_t measure_value(struct rule_value value)
{
    size_t size = 1 + sizeof(uint64_t);
    if (value.kind == VALUE_TEXT || value.kind == VALUE_ADDRESS)
        size += value.text.length;
    for (size_t i = 0; value.kind == VALUE_ARRAY && i < value.array.count; i++)
        size += measure_value(value.array.items[i]);
    return size;
}

/* With kinds and lengths, so that no two lists of values make the same key. */
static void write_value(struct writer *key, struct rule_value value)
{
    write_u8(key, (uint8_t)value.kind);
    if (value.kind == VALUE_TEXT || value.kind == VALUE_ADDRESS) {
        struct bytes text = value.kind == VALUE_ADDRESS ? network_of(value.text) : value.text;
        write_u64(key, text.length);
        write_bytes(key, text);
    } else if (value.kind == VALUE_ARRAY) {
        write_u64(key, value.array.count);
        for (size_t i = 0; i < value.array.count; i++)
            write_value(key, value.array.items[i]);
    } else if (value.kind != VALUE_MISSING) {
        write_u64(key, (uint64_t)value.number);
    }
}

/* With RULE_TRUE, free `long_key` afterwards. */
static enum rule_outcome find_counter(struct judgement *judgement, const struct placed_rule *placed,
                                      struct keyed_counter *keyed)
{
    const Selvedge__RateLimit *limit = placed->rule->message->rate_limit;
    struct rule_run *run = run_of(judgement, placed->scope);
    struct rule_value values[MAX_CHARACTERISTICS];
    size_t count = limit->n_characteristics;
    size_t size = 1 + limit->counter_id.len;
    for (size_t i = 0; i < count; i++) {
        enum rule_outcome outcome =
            run ? rule_run_value(run, placed->rule->first_characteristic + i, &values[i]) : RULE_EXHAUSTED;
        if (outcome == RULE_FALSE)
            values[i] = MISSING_VALUE;
        else if (outcome != RULE_TRUE)
            return outcome;
        size += measure_value(values[i]);
    }
    keyed->long_key = NULL;
    if (!budget_spend(&judgement->facts.budget, WORK_PER_KEY_BYTE * size) ||
        (size > SHORT_KEY && !(keyed->long_key = malloc(size))))
        return RULE_EXHAUSTED;

    struct writer key = writer_on(keyed->long_key ? keyed->long_key : keyed->short_key, size);
    write_u8(&key, (uint8_t)limit->counter_id.len);
    write_bytes(&key, bytes_of_field(limit->counter_id));
    for (size_t i = 0; i < count; i++)
        write_value(&key, values[i]);
    keyed->counter = (struct counter){
        .zone_id = judgement->zone_id,
        .key = writer_bytes(&key),
        .period_seconds = limit->period_seconds,
        .limit = limit->limit,
        .mitigation_seconds = limit->mitigation_seconds,
    };
    return RULE_TRUE;
}

static enum rule_outcome test_counting_expression(struct judgement *judgement, const struct placed_rule *placed)
{
    struct rule_run *run = run_of(judgement, placed->scope);
    return run ? rule_run_test(run, placed->rule->counting_expression) : RULE_EXHAUSTED;
}

static bool count_later(struct judgement *judgement, const struct placed_rule *placed)
{
    struct late_count *late = arena_allocate(judgement->arena, sizeof *late);
    if (!late)
        return false;
    *late = (struct late_count){judgement->late_counts, *placed, judgement->reading, judgement->now};
    judgement->late_counts = late;
    return true;
}

/* The counting expression says which requests fill the counter, and the rule's own which ones a full counter stops. */
enum ruling judge_rate_limit(struct judgement *judgement, const struct placed_rule *placed, bool has_matched)
{
    const struct firewall_rule *rule = placed->rule;
    if (!has_matched && !rule->has_counting_expression)
        return RULING_PASS;
    if (rule->counts_responses && rule->counts_by_body && lacks_body(judgement))
        return RULING_WANTS_BODY;
    enum rule_outcome counts = rule->counts_responses ? RULE_FALSE : RULE_TRUE;
    if (rule->has_counting_expression && !rule->counts_responses)
        counts = test_counting_expression(judgement, placed);
    if (counts != RULE_TRUE && counts != RULE_FALSE)
        return interrupt(judgement, placed, counts);

    uint32_t wait = 0, weight = 0;
    if (has_matched || counts == RULE_TRUE) {
        struct keyed_counter keyed;
        enum rule_outcome outcome = find_counter(judgement, placed, &keyed);
        if (outcome != RULE_TRUE)
            return interrupt(judgement, placed, outcome);
        weight = counts == RULE_TRUE && deed_is_new(judgement->deeds, rule, keyed.counter.key);
        if (has_matched)
            wait = counters_admit(judgement->counters, &keyed.counter, weight, judgement->now);
        else
            counters_add(judgement->counters, &keyed.counter, weight, judgement->now);
        free(keyed.long_key);
    }
    bool may_take_back = weight && !wait && rule->message->rate_limit->spares_hits;
    if ((rule->counts_responses || may_take_back) && !count_later(judgement, placed))
        return RULING_UNAVAILABLE;
    enum ruling ruling = wait ? pronounce_rule(judgement, placed) : RULING_PASS;
    if (ruling == RULING_BLOCK)
        judgement->retry_after = wait;
    return ruling;
}

static uint32_t weight_of(const struct http_response *response, const Selvedge__RateLimit *limit)
{
    if (!limit->score_header[0])
        return 1;
    const struct http_field *field = http_fields_named(&response->fields, bytes_of_text(limit->score_header));
    uint64_t score;
    return field && bytes_to_number(field->value, HIGHEST_SCORE, &score) ? (uint32_t)score : 0;
}

static void remove_scores(const struct firewall_policy *policy, struct http_response *response)
{
    const struct firewall_rules *rules = &policy->phases[PHASE_RATE_LIMITS];
    for (size_t i = 0; i < rules->count; i++) {
        const Selvedge__RateLimit *limit = rules->items[i].message->rate_limit;
        if (limit && limit->score_header[0])
            http_fields_remove_named(&response->fields, bytes_of_text(limit->score_header));
    }
}

static void count_late(struct judgement *judgement, const struct placed_rule *placed, uint32_t weight)
{
    struct keyed_counter keyed;
    if (!weight ||
        (placed->rule->has_counting_expression && test_counting_expression(judgement, placed) != RULE_TRUE) ||
        find_counter(judgement, placed, &keyed) != RULE_TRUE)
        return;
    if (deed_is_new(judgement->deeds, placed->rule, keyed.counter.key))
        counters_add(judgement->counters, &keyed.counter, weight, judgement->now);
    free(keyed.long_key);
}

/* It was counted on arrival, so that requests side by side cannot all slip through to the origin. */
static void take_back(struct judgement *judgement, const struct late_count *late)
{
    struct keyed_counter keyed;
    if (find_counter(judgement, &late->placed, &keyed) != RULE_TRUE)
        return;
    counters_take_back(judgement->counters, &keyed.counter, late->reached_at, judgement->now);
    free(keyed.long_key);
}

void count_response(struct judgement *judgement, struct http_response *response)
{
    for (const struct late_count *late = judgement->late_counts; late; late = late->next) {
        if (late->reading != judgement->reading) {
            forget_scratch(judgement);
            judgement->reading = late->reading;
            judgement->facts.target = judgement->readings[late->reading];
        }
        const struct firewall_rule *rule = late->placed.rule;
        bool is_spared = judgement->is_cache_hit && rule->message->rate_limit->spares_hits;
        if (rule->counts_responses && !is_spared)
            count_late(judgement, &late->placed, weight_of(response, rule->message->rate_limit));
        else if (!rule->counts_responses && is_spared)
            take_back(judgement, late);
    }
    judgement->late_counts = NULL;
    for (enum firewall_scope scope = 0; scope < SCOPE_COUNT; scope++)
        if (judgement->policies[scope] && judgement->policies[scope]->has_score_headers)
            remove_scores(judgement->policies[scope], response);
}
