#include "firewall/steps.h"
#include "store/format.h"

enum {
    SCRATCH_LIMIT = 4 * RULE_MEMORY, /* Managed rules parse bodies into it too. */
    STEP_RESERVE = RULE_BUDGET / 20,
};

#define SOURCE(name) SELVEDGE__VERDICT__SOURCE__##name

static enum ruling judge_relay(struct judgement *judgement);

static const struct step {
    Selvedge__Verdict__Source source;
    enum firewall_scope scope;
    enum firewall_phase phase;
    enum ruling (*judge)(struct judgement *judgement); /* In place of a scope's rules. */
} steps[] = {
    {SOURCE(OPERATOR), SCOPE_PLATFORM, PHASE_CUSTOM, NULL},
    {SOURCE(OPERATOR), SCOPE_PLATFORM, .judge = judge_relay},
    {SOURCE(ACCESS_RULE), SCOPE_ZONE, .judge = judge_access},
    {SOURCE(CUSTOM_RULE), SCOPE_ORGANIZATION, PHASE_CUSTOM, NULL},
    {SOURCE(CUSTOM_RULE), SCOPE_ZONE, PHASE_CUSTOM, NULL},
    {SOURCE(SECURITY_LEVEL), SCOPE_ZONE, .judge = judge_security_level},
    {SOURCE(RATE_LIMIT), SCOPE_ORGANIZATION, PHASE_RATE_LIMITS, NULL},
    {SOURCE(RATE_LIMIT), SCOPE_ZONE, PHASE_RATE_LIMITS, NULL},
    {SOURCE(MANAGED_RULE), SCOPE_ORGANIZATION, PHASE_MANAGED, NULL},
    {SOURCE(MANAGED_RULE), SCOPE_ZONE, PHASE_MANAGED, NULL},
};

static bool find_list(void *context, struct bytes id, struct bytes *packed)
{
    struct judgement *judgement = context;
    return judgement->host->find_list(judgement, id, packed);
}

static unsigned find_threat_score(void *context)
{
    return threat_score(context);
}

static struct rule_certificate describe_certificate(void *context)
{
    struct judgement *judgement = context;
    const struct firewall_host *host = judgement->host;
    return host->describe_certificate ? host->describe_certificate(judgement) : (struct rule_certificate){0};
}

static const struct rule_sources costly_facts = {
    .find_list = find_list,
    .threat_score = find_threat_score,
    .certificate = describe_certificate,
};

struct rule_run *run_of(struct judgement *judgement, enum firewall_scope scope)
{
    if (!judgement->runs[scope])
        judgement->runs[scope] = rule_run_start(judgement->policies[scope]->program, &judgement->facts);
    return judgement->runs[scope];
}

void skip_sources(struct judgement *judgement, enum firewall_scope first, unsigned sources)
{
    for (enum firewall_scope scope = first; scope < SCOPE_COUNT; scope++)
        judgement->exemptions[scope].sources |= sources;
}

static bool remember_skip(struct judgement *judgement, struct exemptions *exemptions, const Selvedge__Skip *skip)
{
    if (!exemptions->skips) {
        size_t most = 0;
        for (enum firewall_scope scope = 0; scope < SCOPE_COUNT; scope++)
            most += judgement->policies[scope] ? judgement->policies[scope]->skip_count : 0;
        if (!(exemptions->skips = arena_allocate(judgement->arena, most * sizeof(Selvedge__Skip *))))
            return false;
    }
    exemptions->skips[exemptions->skip_count++] = skip;
    return true;
}

/* It holds for its own scope and those below, so a zone cannot lift its organization's rules. */
static enum ruling apply_skip(struct judgement *judgement, const struct placed_rule *placed, size_t *next)
{
    const Selvedge__Skip *skip = placed->rule->message->skip;
    if (skip->rest_of_ruleset)
        *next = placed->rule->ruleset_end;
    skip_sources(judgement, placed->scope,
                 (skip->rest_of_phase ? 1U << placed->source : 0) |
                     (skip->security_level ? 1U << SOURCE(SECURITY_LEVEL) : 0) |
                     (skip->rate_limits ? 1U << SOURCE(RATE_LIMIT) : 0) |
                     (skip->managed_rules ? 1U << SOURCE(MANAGED_RULE) : 0));
    bool is_narrow = skip->n_managed_sets || skip->n_rules || skip->n_fields;
    for (enum firewall_scope scope = placed->scope; is_narrow && scope < SCOPE_COUNT; scope++)
        if (!remember_skip(judgement, &judgement->exemptions[scope], skip))
            return RULING_UNAVAILABLE;
    return pronounce_rule(judgement, placed);
}

/* `next` is the position of the rule after it, unless that has to change. */
static enum ruling apply(struct judgement *judgement, const struct placed_rule *placed, bool has_matched, size_t *next)
{
    const Selvedge__Rule *rule = placed->rule->message;
    if (rule->rate_limit)
        return judge_rate_limit(judgement, placed, has_matched);
    if (rule->action == SELVEDGE__ACTION__GROUP && !has_matched)
        *next += rule->group_size;
    if (rule->action == SELVEDGE__ACTION__GROUP || !has_matched)
        return RULING_PASS;
    if (rule->action == SELVEDGE__ACTION__SKIP)
        return apply_skip(judgement, placed, next);
    if (rule->action == SELVEDGE__ACTION__EXECUTE)
        return judge_managed(judgement, placed);
    return pronounce_rule(judgement, placed);
}

static enum ruling try_rule(struct judgement *judgement, const struct step *step, const struct firewall_rules *rules)
{
    size_t position = judgement->position;
    struct placed_rule placed = {&rules->items[position], step->scope, step->source, rules->first_condition + position};
    struct rule_run *run = run_of(judgement, step->scope);
    enum rule_outcome outcome = run ? rule_run_test(run, placed.condition) : RULE_EXHAUSTED;
    if (outcome == RULE_WANTS_BODY)
        return RULING_WANTS_BODY;
    if (outcome == RULE_EXHAUSTED) {
        judgement->position = rules->count;
        return pronounce_exhaustion(judgement, &placed);
    }
    size_t next = position + 1;
    enum ruling ruling = apply(judgement, &placed, outcome == RULE_TRUE, &next);
    if (ruling == RULING_WANTS_BODY)
        return ruling;
    const Selvedge__Rule *rule = placed.rule->message;
    if (judgement->reading == READING_LITERAL || ruling != RULING_PASS)
        trace(judgement, step->source, bytes_of_field(rule->ruleset_id), bytes_of_field(rule->id),
              outcome == RULE_TRUE);
    judgement->position = next;
    return ruling;
}

/* Most rules are known to be false without being tried. A few kinds have something to do even then. */
static void pass_over_false_rules(struct judgement *judgement, const struct step *step,
                                  const struct firewall_rules *rules)
{
    const struct rule_run *run = run_of(judgement, step->scope);
    if (!run || judgement->host->trace)
        return;
    size_t candidate = rule_run_next(run, rules->first_condition + judgement->position) - rules->first_condition;
    size_t heeded = rules->items[judgement->position].next_heeded;
    judgement->position = candidate < heeded ? candidate : heeded;
}

static bool is_skipped(const struct judgement *judgement, const struct step *step)
{
    return judgement->exemptions[step->scope].sources & 1U << step->source;
}

void forget_scratch(struct judgement *judgement)
{
    arena_clear(judgement->facts.arena);
    judgement->facts.memo = NULL;
    memset(judgement->runs, 0, sizeof judgement->runs);
}

/* Otherwise, where exhaustion is only logged, one costly rule would switch off the rate limits and the managed rules.
 */
static void grant_reserve(struct judgement *judgement)
{
    struct budget *budget = &judgement->facts.budget;
    if (budget->is_exhausted)
        forget_scratch(judgement);
    if (budget->left < STEP_RESERVE && !judgement->is_rationed)
        *budget = budget_of(STEP_RESERVE);
}

static enum ruling judge_rules(struct judgement *judgement, const struct step *step)
{
    const struct firewall_policy *policy = judgement->policies[step->scope];
    const struct firewall_rules *rules = policy ? &policy->phases[step->phase] : NULL;
    if (!rules || !rules->count)
        return RULING_PASS;
    grant_reserve(judgement);
    enum ruling ruling = RULING_PASS;
    while (ruling == RULING_PASS && judgement->position < rules->count && !is_skipped(judgement, step)) {
        pass_over_false_rules(judgement, step, rules);
        if (judgement->position < rules->count)
            ruling = try_rule(judgement, step, rules);
    }
    return ruling;
}

static void set_client(struct judgement *judgement, struct ip_address client)
{
    forget_scratch(judgement);
    judgement->facts.client = client;
    judgement->facts.has_place = false;
}

/* Otherwise a zone could lift the operator's ban on an address, by trusting it to name another. */
static enum ruling judge_relay(struct judgement *judgement)
{
    if (!judgement->relay.length || !judgement->policies[SCOPE_PLATFORM])
        return RULING_PASS;
    struct ip_address client = judgement->facts.client;
    set_client(judgement, judgement->relay);
    enum ruling ruling = judge_rules(judgement, &steps[0]);
    set_client(judgement, client);
    return ruling;
}

static enum ruling judge_steps(struct judgement *judgement)
{
    for (; judgement->step < COUNT_OF(steps); judgement->step++, judgement->position = 0) {
        const struct step *step = &steps[judgement->step];
        if (is_skipped(judgement, step))
            continue;
        enum ruling ruling = step->judge ? step->judge(judgement) : judge_rules(judgement, step);
        if (ruling != RULING_PASS)
            return ruling;
    }
    return RULING_PASS;
}

/* What one reading has skipped, the next has not. */
static void begin_reading(struct judgement *judgement, size_t reading)
{
    judgement->reading = reading;
    judgement->facts.target = judgement->readings[reading];
    judgement->step = 0;
    memset(judgement->exemptions, 0, sizeof judgement->exemptions);
    skip_sources(judgement, SCOPE_PLATFORM, judgement->sources_off);
    if (judgement->heeds_only_blocks)
        skip_sources(judgement, SCOPE_PLATFORM, ~(1U << SOURCE(OPERATOR) | 1U << SOURCE(ACCESS_RULE)));
    if (judgement->heeds_only_operator)
        skip_sources(judgement, SCOPE_PLATFORM, ~(1U << SOURCE(OPERATOR)));
    if (reading >= judgement->zone_reading_count)
        skip_sources(judgement, SCOPE_ZONE, ~(1U << SOURCE(ACCESS_RULE))); /* The whitelist holds in each. */
}

static bool has_rules_above_zone(const struct judgement *judgement)
{
    return judgement->policies[SCOPE_PLATFORM] || judgement->policies[SCOPE_ORGANIZATION];
}

/* Gives how many, or 0 without room. Where the zone keeps to RFC 3986, all but the first are for those above it. */
static size_t find_readings(struct judgement *judgement)
{
    struct bytes target = judgement->readings[READING_LITERAL] = judgement->facts.target;
    if (firewall_merges_slashes(judgement->policies[SCOPE_ZONE]))
        return list_readings(target, judgement->arena, judgement->readings);
    if (!has_rules_above_zone(judgement))
        return 1;
    struct normal_target merged;
    if (normalize_target(target, true, judgement->arena, &merged) != NORMALIZED)
        return 0;
    size_t first = judgement->first_merged = !bytes_equal(merged.for_origin, target);
    size_t count = list_readings(merged.for_origin, judgement->arena, judgement->readings + first);
    return count ? first + count : 0;
}

/* Otherwise a zone could lift a block on a path, by rewriting it. Gives the new count, or 0 without room. */
static size_t add_readings_before_rewrite(struct judgement *judgement, size_t count)
{
    if (!count || !judgement->before_rewrite.length || !has_rules_above_zone(judgement))
        return count;
    struct normal_target merged;
    if (normalize_target(judgement->before_rewrite, true, judgement->arena, &merged) != NORMALIZED)
        return 0;
    size_t added = list_readings(merged.for_origin, judgement->arena, judgement->readings + count);
    return added ? count + added : 0;
}

void firewall_note_rewrite(struct judgement *judgement, struct normal_target target)
{
    judgement->before_rewrite = judgement->facts.target;
    judgement->after_rewrite = target.for_origin;
    judgement->facts.target = target.for_rules;
}

struct bytes firewall_inspected_target(const struct judgement *judgement)
{
    return judgement->after_rewrite.length ? judgement->after_rewrite : judgement->facts.raw_target;
}

static bool begin(struct judgement *judgement)
{
    struct rule_facts *facts = &judgement->facts;
    facts->budget = budget_of(RULE_BUDGET);
    facts->sources = &costly_facts;
    facts->context = judgement;
    judgement->managed_work = WAF_WORK_BUDGET;

    size_t count = find_readings(judgement);
    judgement->zone_reading_count = firewall_merges_slashes(judgement->policies[SCOPE_ZONE]) ? count : 1;
    judgement->reading_count = add_readings_before_rewrite(judgement, count);
    bool tries_rules_again = judgement->reading_count > 1 || judgement->relay.length;
    if (tries_rules_again && !(judgement->deeds = deeds_create(judgement->arena)))
        return false;
    begin_reading(judgement, READING_LITERAL);
    return judgement->reading_count;
}

static void keep_to_ration(struct judgement *judgement)
{
    if (!judgement->is_rationed)
        return;
    if (judgement->facts.budget.left > RULE_BUDGET / RATIONS_IN_A_BUDGET)
        judgement->facts.budget.left = RULE_BUDGET / RATIONS_IN_A_BUDGET;
    if (judgement->managed_work > WAF_WORK_BUDGET / RATIONS_IN_A_BUDGET)
        judgement->managed_work = WAF_WORK_BUDGET / RATIONS_IN_A_BUDGET;
}

/* What rules have worked out can be large, so a request that waits for its body or its origin holds none of it. */
enum ruling firewall_judge(struct judgement *judgement)
{
    if (!judgement->reading_count && !begin(judgement))
        return RULING_UNAVAILABLE;
    keep_to_ration(judgement);
    struct arena scratch = arena_with_limit(SCRATCH_LIMIT);
    judgement->facts.arena = &scratch;
    enum ruling ruling;
    for (;;) {
        ruling = judge_steps(judgement);
        forget_scratch(judgement);
        if (ruling != RULING_PASS || judgement->reading + 1 == judgement->reading_count)
            break;
        begin_reading(judgement, judgement->reading + 1);
    }
    judgement->facts.arena = NULL;
    if (ruling == RULING_BLOCK)
        raise_threat_score(judgement);
    return ruling;
}

uint64_t firewall_work_spent(const struct judgement *judgement)
{
    return RULE_BUDGET - judgement->facts.budget.left + (uint64_t)(WAF_WORK_BUDGET - judgement->managed_work);
}

bool firewall_awaits_response(const struct judgement *judgement)
{
    for (enum firewall_scope scope = 0; scope < SCOPE_COUNT; scope++)
        if (judgement->policies[scope] && judgement->policies[scope]->has_score_headers)
            return true;
    return judgement->late_counts;
}

void firewall_see_response(struct judgement *judgement, struct http_response *response)
{
    struct arena scratch = arena_with_limit(SCRATCH_LIMIT);
    judgement->facts.arena = &scratch;
    judgement->facts.response = response;
    /* Otherwise a request that had nearly used up its budget would go uncounted. */
    judgement->facts.budget = budget_of(RULE_BUDGET);
    keep_to_ration(judgement);
    count_response(judgement, response);
    forget_scratch(judgement);
    judgement->facts.arena = NULL;
}
