#include "waf/report.h"

#include "rules/masking.h"

enum {
    MAX_LOGGED = WAF_MAX_VERDICTS - 3, /* Leaves room for the judge, a challenge and a block. */
};

static struct bytes keep(struct report *report, struct bytes bytes, size_t most)
{
    return arena_copy(report->arena, bytes_of(bytes.data, bytes.length < most ? bytes.length : most));
}

static struct waf_match describe(struct report *report, const struct condition *condition, const struct hit *hit)
{
    uint8_t field[WAF_MAX_FIELD];
    struct writer writer = writer_on(field, sizeof field);
    write_field(&writer, &hit->value);
    struct match match = {
        .field = writer_bytes(&writer), .name = hit->value.name, .text = hit->text, .whole = hit->value.text};
    if (!condition->argument_tail)
        comparison_matches(&condition->comparison, condition->comparison.argument, hit->text, &match.text,
                           &report->inspection->work);
    work_spend(&report->inspection->work, match.whole.length);
    uint8_t masked[MAX_MATCH_TEXT];
    return (struct waf_match){.field = keep(report, match.field, WAF_MAX_FIELD),
                              .text = keep(report, mask_match(&match, masked), WAF_MAX_TEXT)};
}

static bool are_of_one_value(const struct hit *a, const struct hit *b)
{
    return a->value.collection == b->value.collection && a->value.name.data == b->value.name.data &&
           a->value.text.data == b->value.text.data;
}

/* One match for each field, while that leaves room for one of each of the `rules_to_come`. */
static void add_matches(struct report *report, struct waf_verdict *verdict, const Selvedge__ManagedRule *rule,
                        struct outcome outcome, size_t rules_to_come)
{
    if (!verdict->matches &&
        !(verdict->matches = arena_allocate(report->arena, WAF_MAX_MATCHES * sizeof *verdict->matches)))
        return;
    const struct hit *hit = outcome.hits;
    do {
        struct waf_match *match = &verdict->matches[verdict->match_count++];
        *match = hit ? describe(report, outcome.condition, hit) : (struct waf_match){.score = rule->score};
        match->rule_id = keep(report, bytes_of_field(rule->id), WAF_ID_LENGTH);
        for (const struct hit *first = hit; hit && outcome.count && are_of_one_value(hit, first); hit = hit->next) {
            match->score += rule->score;
            outcome.count--;
        }
    } while (hit && outcome.count && verdict->match_count + rules_to_come < WAF_MAX_MATCHES);
}

/* The first rule of its kind to act is the one that counts. NULL for any other. */
static struct waf_verdict *place_for(struct report *report, Selvedge__Action action)
{
    struct waf_result *result = report->result;
    if (action == SELVEDGE__ACTION__LOG)
        return result->verdict_count < MAX_LOGGED ? &result->verdicts[result->verdict_count++] : NULL;
    struct waf_verdict *verdict = action == SELVEDGE__ACTION__BLOCK ? &report->block : &report->challenge;
    return verdict->action ? NULL : verdict;
}

void report_rule(struct report *report, size_t rule, struct outcome outcome)
{
    const Selvedge__ManagedRule *source = report->plan->set->rules[rule].source;
    Selvedge__Action action = report->plan->actions[rule];
    if (!action) {
        uint64_t score = report->judged.score + (uint64_t)source->score * outcome.count;
        report->judged.score = score < UINT32_MAX ? (uint32_t)score : UINT32_MAX;
        if (report->counted_count < WAF_MAX_MATCHES)
            report->counted[report->counted_count++] = (struct counted){source, outcome};
        return;
    }
    struct waf_verdict *verdict = place_for(report, action);
    if (!verdict)
        return;
    *verdict =
        (struct waf_verdict){.rule_id = keep(report, bytes_of_field(source->id), WAF_ID_LENGTH), .action = action};
    add_matches(report, verdict, source, outcome, 0);
}

static void judge_score(struct report *report)
{
    struct waf_verdict *judged = &report->judged;
    judged->action = report->plan->judge_action;
    judged->threshold = report->plan->threshold;
    if (judged->score < judged->threshold)
        return;
    struct waf_result *result = report->result;
    struct waf_verdict *place = judged->action == SELVEDGE__ACTION__LOG ? &result->verdicts[result->verdict_count++]
                                                                        : place_for(report, judged->action);
    if (!place)
        return;
    judged->rule_id = keep(report, report->plan->set->judge_id, WAF_ID_LENGTH);
    for (size_t i = 0; i < report->counted_count; i++)
        add_matches(report, judged, report->counted[i].rule, report->counted[i].outcome, report->counted_count - i - 1);
    *place = *judged;
}

void report_finish(struct report *report)
{
    struct waf_result *result = report->result;
    /* Before the matches are described, which may use up the rest without anything going uninspected. */
    result->is_exhausted = work_ran_out(&report->inspection->work);
    judge_score(report);
    if (report->challenge.action)
        result->verdicts[result->verdict_count++] = report->challenge;
    if (report->block.action)
        result->verdicts[result->verdict_count++] = report->block;
}
