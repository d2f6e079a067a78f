#include "firewall/check.h"

enum {
    MAX_CONTENT = 32 * 1024,
    MAX_FIELD_TEXT = 256,
    MAX_LISTED = 2000, /* Ids, fields or overrides in one rule. */
    MAX_SECONDS = 7 * 24 * 3600,
    MAX_COUNTER_ID = 64,
    MAX_EXEMPT_PATHS = 1000,
    MAX_TRUSTED_RANGES = 1000,
};

static bool stops_or_logs(Selvedge__Action action)
{
    return action == SELVEDGE__ACTION__BLOCK || action == SELVEDGE__ACTION__LOG || action_is_challenge(action);
}

static bool fits_phase(Selvedge__Action action, enum firewall_phase phase)
{
    if (action == SELVEDGE__ACTION__GROUP)
        return true;
    if (action == SELVEDGE__ACTION__SKIP)
        return phase != PHASE_RATE_LIMITS;
    return phase == PHASE_MANAGED ? action == SELVEDGE__ACTION__EXECUTE : stops_or_logs(action);
}

static bool is_field_text(const char *text)
{
    size_t length = 0;
    while (text[length] >= ' ' && text[length] <= '~')
        length++;
    return !text[length] && length <= MAX_FIELD_TEXT;
}

static bool are_ids(const ProtobufCBinaryData *ids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (ids[i].len != FIREWALL_ID_SIZE)
            return false;
    return count <= MAX_LISTED;
}

static bool check_response(const Selvedge__BlockResponse *response, struct firewall_fault *fault)
{
    if (response->status < 400 || response->status > 499)
        return firewall_fail(fault, "the response's status is not from 400 to 499");
    if (!is_field_text(response->content_type))
        return firewall_fail(fault, "the response's content type is not printable ASCII, or is too long");
    return response->content.len <= MAX_CONTENT ||
           firewall_fail(fault, "the response is larger than %d bytes", MAX_CONTENT);
}

static bool check_skip(const Selvedge__Skip *skip, struct firewall_fault *fault)
{
    if (!skip)
        return firewall_fail(fault, "it does not say what to skip");
    bool is_sound = are_ids(skip->managed_sets, skip->n_managed_sets) && are_ids(skip->rules, skip->n_rules) &&
                    skip->n_fields <= MAX_LISTED;
    return is_sound || firewall_fail(fault, "it skips a malformed id, or more than %d of a kind", MAX_LISTED);
}

static bool is_override(const Selvedge__Override *override)
{
    return !override || ((unsigned) override->state <= SELVEDGE__OVERRIDE__SWITCH__OFF &&
                         (!override->action || stops_or_logs(override->action)));
}

static bool check_execute(const Selvedge__Execute *execute, struct firewall_fault *fault)
{
    if (!execute || execute->set_id.len != FIREWALL_ID_SIZE)
        return firewall_fail(fault, "it names no managed set");
    if (execute->n_categories > MAX_LISTED || execute->n_rules > MAX_LISTED || execute->n_profiles > MAX_LISTED)
        return firewall_fail(fault, "it has more than %d overrides of a kind", MAX_LISTED);
    bool is_sound = is_override(execute->of_set);
    for (size_t i = 0; i < execute->n_categories; i++)
        is_sound &= is_override(execute->categories[i]->override);
    for (size_t i = 0; i < execute->n_rules; i++)
        is_sound &= is_override(execute->rules[i]->override) && execute->rules[i]->rule_id.len == FIREWALL_ID_SIZE;
    return is_sound || firewall_fail(fault, "an override is malformed");
}

static bool check_rate_limit(const Selvedge__RateLimit *limit, struct firewall_fault *fault)
{
    if (!limit || !limit->limit || !limit->period_seconds)
        return firewall_fail(fault, "it has no limit, or no period");
    if (limit->period_seconds > MAX_SECONDS || limit->mitigation_seconds > MAX_SECONDS)
        return firewall_fail(fault, "its period or its mitigation is longer than %d seconds", MAX_SECONDS);
    if (limit->n_characteristics > MAX_CHARACTERISTICS)
        return firewall_fail(fault, "it has more than %d characteristics", MAX_CHARACTERISTICS);
    if (!limit->counter_id.len || limit->counter_id.len > MAX_COUNTER_ID)
        return firewall_fail(fault, "its counter's id does not have 1 to %d bytes", MAX_COUNTER_ID);
    return is_field_text(limit->score_header) || firewall_fail(fault, "the name of its score's header is malformed");
}

bool check_rule(const Selvedge__Rule *rule, enum firewall_phase phase, size_t following, struct firewall_fault *fault)
{
    if (rule->id.len != FIREWALL_ID_SIZE || rule->ruleset_id.len != FIREWALL_ID_SIZE)
        return firewall_fail(fault, "a rule's id, or its ruleset's, is not %d bytes", FIREWALL_ID_SIZE);
    if (!fits_phase(rule->action, phase))
        return firewall_fail(fault, "its action is unknown to this edge, or belongs in another phase");
    if (rule->response && !check_response(rule->response, fault))
        return false;
    if (phase == PHASE_RATE_LIMITS && rule->action != SELVEDGE__ACTION__GROUP)
        return check_rate_limit(rule->rate_limit, fault);
    if (rule->rate_limit)
        return firewall_fail(fault, "a rate limit has no effect here");
    switch (rule->action) {
    case SELVEDGE__ACTION__GROUP:
        return rule->group_size <= following || firewall_fail(fault, "its group reaches past the last rule");
    case SELVEDGE__ACTION__SKIP:
        return check_skip(rule->skip, fault);
    case SELVEDGE__ACTION__EXECUTE:
        return check_execute(rule->execute, fault);
    default:
        return true;
    }
}

static bool is_address_range(const Selvedge__Member *range)
{
    return (range->text.len == 4 || range->text.len == 16) && range->last_address.len == range->text.len &&
           memcmp(range->text.data, range->last_address.data, range->text.len) <= 0;
}

bool check_settings(const Selvedge__FirewallSettings *settings, struct firewall_fault *fault)
{
    if ((unsigned)settings->normalization > SELVEDGE__FIREWALL_SETTINGS__NORMALIZATION__RFC_3986)
        return firewall_fail(fault, "its kind of normalization is unknown to this edge");
    if (settings->exhausted_action && !stops_or_logs(settings->exhausted_action))
        return firewall_fail(fault, "its action for an exhausted budget does not block, challenge or log");
    if (settings->n_exempt_paths > MAX_EXEMPT_PATHS)
        return firewall_fail(fault, "it has more than %d exempt paths", MAX_EXEMPT_PATHS);
    for (size_t i = 0; i < settings->n_exempt_paths; i++)
        if (settings->exempt_paths[i][0] != '/')
            return firewall_fail(fault, "an exempt path does not start with a slash");
    if (settings->n_trusted_proxies > MAX_TRUSTED_RANGES)
        return firewall_fail(fault, "it has more than %d ranges of trusted proxies", MAX_TRUSTED_RANGES);
    for (size_t i = 0; i < settings->n_trusted_proxies; i++)
        if (!is_address_range(settings->trusted_proxies[i]))
            return firewall_fail(fault, "a range of trusted proxies is malformed");
    return true;
}

bool check_scope(const Selvedge__Firewall *firewall, enum firewall_scope scope, struct firewall_fault *fault)
{
    if (scope != SCOPE_ZONE && firewall->settings)
        return firewall_fail(fault, "only a zone has settings");
    bool is_only_custom = !firewall->n_rate_limits && !firewall->n_managed_rules && !firewall->has_access_rules;
    return scope != SCOPE_PLATFORM || is_only_custom || firewall_fail(fault, "the platform has only custom rules");
}
