#include "waf/sieve.h"

#include <stdlib.h>

enum {
    DEFAULT_THRESHOLD = 5
};

static bool is_in_category(const Selvedge__ManagedRule *rule, const char *category)
{
    char level[] = "paranoia-level-0";
    level[sizeof level - 2] = (char)('0' + rule->level);
    for (size_t i = 0; i < rule->n_categories; i++)
        if (strcmp(rule->categories[i], category) == 0)
            return true;
    return rule->level > 1 && strcmp(level, category) == 0;
}

static void override_rule(struct waf_plan *plan, size_t rule, const Selvedge__Override *override)
{
    if (override && override->state != SELVEDGE__OVERRIDE__SWITCH__UNCHANGED)
        mask_set(&plan->running, rule, override->state != SELVEDGE__OVERRIDE__SWITCH__OFF);
    if (override && action_is_a_verdict(override->action))
        plan->actions[rule] = (uint8_t) override->action;
}

static void start_from_the_set(struct waf_plan *plan, const Selvedge__Override *of_set)
{
    bool is_off = of_set && of_set->state == SELVEDGE__OVERRIDE__SWITCH__OFF;
    bool has_action = of_set && action_is_a_verdict(of_set->action);
    plan->judge_action = (uint8_t)(has_action ? of_set->action : SELVEDGE__ACTION__BLOCK);
    plan->threshold = of_set && of_set->score_threshold ? of_set->score_threshold : DEFAULT_THRESHOLD;
    for (size_t i = 0; i < plan->set->rule_count; i++) {
        const Selvedge__ManagedRule *rule = plan->set->rules[i].source;
        mask_set(&plan->running, i, !is_off && rule->level == 1 && !rule->is_off_by_default);
        plan->actions[i] = (uint8_t)(has_action && !rule->score ? of_set->action : rule->action);
    }
}

static void override_rules(struct waf_plan *plan, const Selvedge__Execute *execute)
{
    const struct waf_set *set = plan->set;
    for (size_t i = 0; i < execute->n_categories; i++)
        for (size_t rule = 0; rule < set->rule_count; rule++)
            if (is_in_category(set->rules[rule].source, execute->categories[i]->category))
                override_rule(plan, rule, execute->categories[i]->override);

    bool judges = true;
    for (size_t i = 0; i < execute->n_rules; i++) {
        const Selvedge__Override *override = execute->rules[i]->override;
        struct bytes id = bytes_of_field(execute->rules[i]->rule_id);
        size_t rule = set_find_rule(set, id);
        if (rule < set->rule_count) {
            override_rule(plan, rule, override);
        } else if (override && bytes_equal(id, set->judge_id)) {
            judges = override->state != SELVEDGE__OVERRIDE__SWITCH__OFF;
            plan->judge_action =
                action_is_a_verdict(override->action) ? (uint8_t) override->action : plan->judge_action;
            plan->threshold = override->score_threshold ? override->score_threshold : plan->threshold;
        }
    }
    for (size_t rule = 0; !judges && rule < set->rule_count; rule++)
        if (!plan->actions[rule])
            mask_set(&plan->running, rule, false);
}

static void choose_profiles(struct waf_plan *plan, const Selvedge__Execute *execute)
{
    plan->profiles = 1;
    for (size_t i = 0; i < execute->n_profiles; i++)
        for (size_t profile = 0; profile < plan->set->profile_count; profile++)
            plan->profiles |= (uint64_t)(strcmp(plan->set->profiles[profile], execute->profiles[i]) == 0) << profile;
}

static void note_collections(struct waf_plan *plan)
{
    const struct waf_set *set = plan->set;
    for (size_t rule = 0; rule < set->rule_count; rule++)
        if (mask_has(&plan->running, rule))
            plan->collections |= set->rules[rule].chain.collections;
    for (size_t i = 0; plan->collections && i < set->exemption_count; i++)
        if (plan->profiles >> set->exemptions[i].profile & 1)
            plan->collections |= set->exemptions[i].chain.collections;
}

struct waf_plan *waf_plan_make(struct waf_set *set, const Selvedge__Execute *execute)
{
    struct waf_plan *plan = calloc(1, sizeof *plan + set->rule_count);
    if (!plan)
        return NULL;
    plan->set = set;
    set->references++;
    plan->sieved = *sieve_rules(set->sieve);
    start_from_the_set(plan, execute->of_set);
    override_rules(plan, execute);
    choose_profiles(plan, execute);
    note_collections(plan);
    return plan;
}

void waf_plan_free(struct waf_plan *plan)
{
    if (plan)
        waf_set_release(plan->set);
    free(plan);
}

const struct waf_set *waf_plan_set(const struct waf_plan *plan)
{
    return plan->set;
}

bool waf_plan_reads_body(const struct waf_plan *plan)
{
    return collections_need_body(plan->collections);
}
