#include "traffic/policy.h"

#include "firewall/loading.h"
#include "store/format.h"

#include <stdlib.h>

enum {
    WEIGHT_OF_A_MESSAGE = 160,
};

static const struct phase {
    bool (*check)(const Selvedge__TrafficRule *rule, struct firewall_fault *fault);
    uint8_t kind; /* Of the entry that has it. */
    bool has_response;
} phases[TRAFFIC_PHASE_COUNT] = {
    [TRAFFIC_REDIRECTS] = {check_redirect_rule, KIND_TRAFFIC, false},
    [TRAFFIC_BULK_REDIRECTS] = {check_bulk_redirect_rule, KIND_BULK_REDIRECTS, false},
    [TRAFFIC_REWRITES] = {check_rewrite_rule, KIND_REQUEST_RULES, false},
    [TRAFFIC_REQUEST_HEADERS] = {check_request_header_rule, KIND_REQUEST_RULES, false},
    [TRAFFIC_RESPONSE_HEADERS] = {check_response_header_rule, KIND_TRAFFIC, true},
};

bool traffic_has_kind(uint8_t kind)
{
    return kind == KIND_TRAFFIC || kind == KIND_REQUEST_RULES || kind == KIND_BULK_REDIRECTS;
}

static bool compile(struct rule_program *program, const struct phase *phase, Selvedge__Expression **expression,
                    enum rule_purpose purpose, struct firewall_fault *fault)
{
    if (!firewall_compile(program, expression, purpose, fault))
        return false;
    unsigned needs = rule_program_needs(program, rule_program_count(program) - 1);
    if (needs & RULE_NEEDS_BODY)
        return firewall_fail(fault, "only the firewall's rules can use the request's body");
    return phase->has_response || !(needs & RULE_NEEDS_RESPONSE) ||
           firewall_fail(fault, "there is no response yet in this phase");
}

bool traffic_compile_condition(struct rule_program *program, Selvedge__Expression **expression,
                               struct firewall_fault *fault)
{
    return compile(program, &(struct phase){.has_response = false}, expression, RULE_CONDITION, fault);
}

static bool compile_text(struct rule_program *program, const struct phase *phase, Selvedge__TrafficText *text,
                         struct firewall_fault *fault)
{
    if (!text || !text->expression)
        return true;
    fault->expression++;
    return compile(program, phase, &text->expression, RULE_VALUE, fault);
}

static bool compile_texts(struct rule_program *program, const struct phase *phase, Selvedge__TrafficRule *rule,
                          struct firewall_fault *fault)
{
    if (rule->redirect && !compile_text(program, phase, rule->redirect->target, fault))
        return false;
    if (rule->bulk_redirect && !compile_text(program, phase, rule->bulk_redirect->key, fault))
        return false;
    if (rule->rewrite && (!compile_text(program, phase, rule->rewrite->path, fault) ||
                          !compile_text(program, phase, rule->rewrite->query, fault)))
        return false;
    for (size_t i = 0; i < rule->n_header_edits; i++)
        if (!compile_text(program, phase, rule->header_edits[i]->value, fault))
            return false;
    fault->expression = 0;
    return true;
}

static bool load_phase(struct traffic_rules *rules, const struct phase *phase, struct firewall_fault *fault)
{
    if (!rules->count)
        return true;
    if (rules->count > MAX_TRAFFIC_RULES)
        return firewall_fail(fault, "a phase has more than %d rules", MAX_TRAFFIC_RULES);
    rules->first_values = calloc(rules->count, sizeof *rules->first_values);
    if (!rules->first_values || !(rules->program = rule_program_create()))
        return firewall_lack_memory(fault);
    for (size_t i = 0; i < rules->count; i++) {
        Selvedge__TrafficRule *rule = rules->items[i];
        if (!phase->check(rule, fault) || !compile(rules->program, phase, &rule->expression, RULE_CONDITION, fault))
            return firewall_blame(fault, bytes_of_field(rule->id));
    }
    for (size_t i = 0; i < rules->count; i++) {
        rules->first_values[i] = rule_program_count(rules->program);
        if (!compile_texts(rules->program, phase, rules->items[i], fault))
            return firewall_blame(fault, bytes_of_field(rules->items[i]->id));
    }
    return rule_program_finish(rules->program) || firewall_lack_memory(fault);
}

static size_t weight_of(const struct traffic_rules *rules)
{
    size_t messages = 0;
    for (size_t i = 0; i < rules->count; i++)
        messages += 3 + 2 * rules->items[i]->n_header_edits;
    return rules->count ? WEIGHT_OF_A_MESSAGE * messages + rule_program_weight(rules->program) : 0;
}

static struct traffic_rules rules_of(Selvedge__TrafficRule **items, size_t count)
{
    return (struct traffic_rules){.items = items, .count = count};
}

static bool load(struct traffic_policy *policy, uint8_t kind, struct firewall_fault *fault)
{
    const Selvedge__Traffic *message = policy->message;
    policy->phases[TRAFFIC_REDIRECTS] = rules_of(message->redirects, message->n_redirects);
    policy->phases[TRAFFIC_BULK_REDIRECTS] = rules_of(message->bulk_redirects, message->n_bulk_redirects);
    policy->phases[TRAFFIC_REWRITES] = rules_of(message->rewrites, message->n_rewrites);
    policy->phases[TRAFFIC_REQUEST_HEADERS] = rules_of(message->request_headers, message->n_request_headers);
    policy->phases[TRAFFIC_RESPONSE_HEADERS] = rules_of(message->response_headers, message->n_response_headers);
    for (enum traffic_phase phase = 0; phase < TRAFFIC_PHASE_COUNT; phase++) {
        if (policy->phases[phase].count && phases[phase].kind != kind)
            return firewall_fail(fault, "it has rules that belong in another kind of entry");
        if (!load_phase(&policy->phases[phase], &phases[phase], fault))
            return false;
        policy->cached.weight += weight_of(&policy->phases[phase]);
    }
    return check_known_fields(&message->base, fault);
}

struct traffic_policy *traffic_policy_load(uint8_t kind, struct bytes packed, struct firewall_fault *fault)
{
    *fault = (struct firewall_fault){.reason = "it cannot be parsed"};
    struct traffic_policy *policy = calloc(1, sizeof *policy);
    if (!policy) {
        firewall_lack_memory(fault);
        return NULL;
    }
    policy->cached.weight = sizeof *policy + WEIGHT_OF_A_MESSAGE + packed.length;
    policy->message = firewall_unpack(&selvedge__traffic__descriptor, packed, MAX_TRAFFIC_MIB, fault);
    if (policy->message && load(policy, kind, fault))
        return policy;
    traffic_policy_destroy(policy);
    return NULL;
}

void traffic_policy_destroy(struct traffic_policy *policy)
{
    if (!policy)
        return;
    for (enum traffic_phase phase = 0; phase < TRAFFIC_PHASE_COUNT; phase++) {
        free(policy->phases[phase].first_values);
        rule_program_destroy(policy->phases[phase].program);
    }
    selvedge__traffic__free_unpacked(policy->message, NULL);
    free(policy);
}

bool traffic_policy_is_sound(uint8_t kind, struct bytes packed, struct firewall_fault *fault)
{
    struct traffic_policy *policy = traffic_policy_load(kind, packed, fault);
    bool is_loaded = policy;
    traffic_policy_destroy(policy);
    return is_loaded;
}
