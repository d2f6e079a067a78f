#include "waf/report.h"
#include "waf/sieve.h"

enum {
    COST_OF_A_PARSED_BYTE = 2
};

static struct rule_mask rules_named_by(const struct waf_set *set, struct bytes set_id, const Selvedge__Skip *skip)
{
    struct rule_mask rules = {0};
    for (size_t i = 0; i < skip->n_managed_sets; i++)
        if (bytes_equal(bytes_of_field(skip->managed_sets[i]), set_id))
            memset(&rules, 0xff, sizeof rules);
    for (size_t i = 0; i < skip->n_rules; i++) {
        size_t rule = set_find_rule(set, bytes_of_field(skip->rules[i]));
        if (rule < set->rule_count)
            mask_set(&rules, rule, true);
        else if (bytes_equal(bytes_of_field(skip->rules[i]), set->judge_id))
            mask_add(&rules, &set->scoring);
    }
    return rules;
}

static void heed_skip(struct inspection *inspection, struct bytes set_id, const Selvedge__Skip *skip)
{
    work_spend(&inspection->work, skip->n_rules * inspection->set->rule_count);
    struct rule_mask rules = rules_named_by(inspection->set, set_id, skip);
    if (mask_is_empty(&rules))
        return;
    struct removal *removal = inspection_allocate(inspection, sizeof *removal);
    struct selector *fields = inspection_allocate(inspection, skip->n_fields * sizeof *fields);
    const struct selector **items = inspection_allocate(inspection, skip->n_fields * sizeof(struct selector *));
    if (!removal || !fields || !items)
        return;
    *removal = (struct removal){rules, {items, 0}};
    for (size_t i = 0; i < skip->n_fields; i++)
        if (read_field(bytes_of_text(skip->fields[i]), &fields[i]))
            items[removal->fields.count++] = &fields[i];
    /* A field that is unknown here spares nothing, and must not turn into the whole request. */
    if (removal->fields.count || !skip->n_fields)
        inspection_remove(inspection, removal);
}

static void heed_exemptions(struct inspection *inspection, uint64_t profiles)
{
    const struct waf_set *set = inspection->set;
    for (const struct exemption *one = set->exemptions; one < set->exemptions + set->exemption_count; one++) {
        if (!(profiles >> one->profile & 1) || !chain_run(inspection, &one->chain, NO_RULE, NULL).count)
            continue;
        for (size_t i = 0; i < one->removal_count; i++)
            inspection_remove(inspection, &one->removals[i]);
    }
}

static void run_rules(struct inspection *inspection, const struct rule_mask *sieved, struct report *report)
{
    struct sifted sifted;
    struct rule_mask due = inspection->running;
    mask_drop(&due, sieved);
    mask_keep(&inspection->running, sieved);
    sieve_run(inspection, &sifted);
    mask_add(&due, &sifted.rules);
    for (size_t rule = mask_next(&due, 0); rule < WAF_MAX_RULES; rule = mask_next(&due, rule + 1)) {
        const struct hits *first = mask_has(&sifted.rules, rule) ? &sifted.hits[rule] : NULL;
        struct outcome outcome = chain_run(inspection, &inspection->set->rules[rule].chain, rule, first);
        if (outcome.count)
            report_rule(report, rule, outcome);
    }
}

void waf_inspect(const struct waf_plan *plan, struct bytes set_id, const struct waf_request *request, int64_t *work,
                 struct arena *arena, struct waf_result *result)
{
    struct inspection inspection;
    inspection_begin(&inspection, plan, *work);
    result->verdict_count = 0;
    struct report report = {.inspection = &inspection, .plan = plan, .arena = arena, .result = result};
    for (size_t i = 0; i < request->skip_count; i++)
        heed_skip(&inspection, set_id, request->skips[i]);
    if (!mask_is_empty(&inspection.running) &&
        work_spend(&inspection.work, request->body.length * COST_OF_A_PARSED_BYTE)) {
        if (!collections_gather(&inspection.collections, request, plan->collections, &inspection.arena))
            work_abandon(&inspection.work);
        heed_exemptions(&inspection, plan->profiles);
        run_rules(&inspection, &plan->sieved, &report);
    }
    report_finish(&report);
    *work = work_end(&inspection.work);
    inspection_end(&inspection);
}
