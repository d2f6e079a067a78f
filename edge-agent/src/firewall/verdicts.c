#include "firewall/steps.h"

#include "store/format.h"

enum {
    MAX_EVIDENCE = 4
};

static bool is_news(struct judgement *judgement, const struct verdict *verdict)
{
    /* A request uses up its budget once, however many steps that cuts short. */
    if (verdict->source == SELVEDGE__VERDICT__SOURCE__WORK_BUDGET) {
        bool was_reported = judgement->has_reported_exhaustion;
        judgement->has_reported_exhaustion = true;
        return !was_reported;
    }
    uint8_t buffer[1 + 2 * FIREWALL_ID_SIZE];
    struct writer name = writer_on(buffer, sizeof buffer);
    write_u8(&name, (uint8_t)verdict->source);
    write_bytes(&name, verdict->rule_id);
    write_bytes(&name, verdict->executor_id);
    return deed_is_new(judgement->deeds, judgement, writer_bytes(&name));
}

enum ruling pronounce(struct judgement *judgement, struct verdict *verdict)
{
    enum ruling ruling = verdict->action == SELVEDGE__ACTION__BLOCK ? RULING_BLOCK : RULING_PASS;
    if (action_is_challenge(verdict->action)) {
        if (judgement->heeds_only_blocks)
            return RULING_PASS;
        verdict->passage = judgement->host->find_passage(judgement);
        ruling = verdict->passage ? RULING_PASS : RULING_CHALLENGE;
        /* Under attack, every request of every welcome visitor would otherwise be an event. */
        verdict->is_unlogged = verdict->source == SELVEDGE__VERDICT__SOURCE__SECURITY_LEVEL &&
                               verdict->passage == SELVEDGE__VERDICT__PASSAGE__BY_CLEARANCE;
    }
    if (ruling != RULING_PASS || is_news(judgement, verdict))
        judgement->host->report(judgement, verdict);
    return ruling;
}

static struct verdict verdict_of(const struct placed_rule *placed)
{
    const Selvedge__Rule *rule = placed->rule->message;
    return (struct verdict){
        .source = placed->source,
        .action = rule->action,
        .ruleset_id = bytes_of_field(rule->ruleset_id),
        .rule_id = bytes_of_field(rule->id),
    };
}

enum ruling pronounce_rule(struct judgement *judgement, const struct placed_rule *placed)
{
    const Selvedge__Rule *rule = placed->rule->message;
    struct match matches[MAX_EVIDENCE];
    struct verdict verdict = verdict_of(placed);
    verdict.is_unlogged = rule->is_unlogged && rule->action == SELVEDGE__ACTION__SKIP;
    verdict.matches = matches;
    if (!verdict.is_unlogged)
        verdict.match_count =
            rule_run_explain(run_of(judgement, placed->scope), placed->condition, matches, MAX_EVIDENCE);
    enum ruling ruling = pronounce(judgement, &verdict);
    if (ruling == RULING_BLOCK)
        judgement->response = rule->response;
    return ruling;
}

enum ruling pronounce_exhaustion(struct judgement *judgement, const struct placed_rule *placed)
{
    if (judgement->is_rationed)
        return RULING_OVER_RATION;
    Selvedge__Action chosen = firewall_settings(judgement->policies[SCOPE_ZONE])->exhausted_action;
    struct verdict verdict = verdict_of(placed);
    verdict.source = SELVEDGE__VERDICT__SOURCE__WORK_BUDGET;
    /* No zone's setting opens a way past the operator's rules, or its organization's. */
    verdict.action = chosen && placed->scope == SCOPE_ZONE ? chosen : SELVEDGE__ACTION__BLOCK;
    return pronounce(judgement, &verdict);
}
