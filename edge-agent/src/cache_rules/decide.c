#include "cache_rules/decide.h"

#include "cache_rules/key.h"
#include "traffic/walk.h"

/* The rules that have matched so far, as one. */
struct merged {
    Selvedge__CacheRule rule;
    struct digest key_digest;
};

static Selvedge__CacheRule__Switch later(Selvedge__CacheRule__Switch first, Selvedge__CacheRule__Switch second)
{
    return second ? second : first;
}

static bool is_on(Selvedge__CacheRule__Switch value)
{
    return value == SELVEDGE__CACHE_RULE__SWITCH__ON;
}

static void merge(struct merged *merged, const Selvedge__CacheRule *rule, const struct digest *key_digest)
{
    Selvedge__CacheRule *all = &merged->rule;
    all->cache = later(all->cache, rule->cache);
    all->stale_while_updating = later(all->stale_while_updating, rule->stale_while_updating);
    all->deception_armor = later(all->deception_armor, rule->deception_armor);
    all->sorts_query = later(all->sorts_query, rule->sorts_query);
    all->by_device_type = later(all->by_device_type, rule->by_device_type);
    all->edge_ttl = rule->edge_ttl ? rule->edge_ttl : all->edge_ttl;
    all->browser_ttl = rule->browser_ttl ? rule->browser_ttl : all->browser_ttl;
    if (rule->key) {
        all->key = rule->key;
        merged->key_digest = *key_digest;
    }
}

static bool merge_matching_rules(const struct cache_policy *policy, struct rule_facts *facts, struct merged *merged)
{
    struct walk walk = walk_conditions(policy->program, policy->message->n_rules, facts);
    for (size_t position; walk_advance(&walk, &position);)
        merge(merged, policy->message->rules[position], &policy->key_digests[position]);
    return !facts->budget.is_exhausted;
}

static enum cache_eligibility choose_eligibility(const Selvedge__CachePolicy *zone, Selvedge__CacheRule__Switch cache,
                                                 struct bytes target, uint64_t now)
{
    bytes_take_until(&target, '?');
    bool is_barred_by_level = zone->level == SELVEDGE__CACHE_POLICY__LEVEL__NO_QUERY && target.length;
    if (cache ? !is_on(cache) : is_barred_by_level)
        return CACHE_INELIGIBLE;
    if (now < zone->development_mode_until)
        return CACHE_SUSPENDED;
    return cache ? CACHE_ELIGIBLE : CACHE_BY_EXTENSION;
}

static struct cache_ttl ttl_of(const Selvedge__CacheTtl *ttl)
{
    static const enum ttl_mode modes[] = {
        [SELVEDGE__CACHE_TTL__MODE__RESPECT_ORIGIN] = TTL_RESPECT_ORIGIN,
        [SELVEDGE__CACHE_TTL__MODE__OVERRIDE_ORIGIN] = TTL_OVERRIDE_ORIGIN,
        [SELVEDGE__CACHE_TTL__MODE__BYPASS_BY_DEFAULT] = TTL_BYPASS_BY_DEFAULT,
        [SELVEDGE__CACHE_TTL__MODE__BYPASS] = TTL_BYPASS,
    };
    return (struct cache_ttl){modes[ttl->mode], ttl->seconds};
}

static bool copy_edge_ttl(const Selvedge__CacheTtl *ttl, struct arena *arena, struct cache_settings *settings)
{
    settings->edge_ttl = ttl_of(ttl);
    if (!ttl->n_by_status)
        return true;
    struct status_ttl *copies = arena_allocate(arena, ttl->n_by_status * sizeof *copies);
    if (!copies)
        return false;
    for (size_t i = 0; i < ttl->n_by_status; i++) {
        const Selvedge__StatusTtl *given = ttl->by_status[i];
        copies[i] = (struct status_ttl){(uint16_t)given->first, (uint16_t)given->last, given->seconds};
    }
    settings->status_ttls = copies;
    settings->status_ttl_count = ttl->n_by_status;
    return true;
}

bool cache_policy_decide(const struct cache_policy *policy, const struct http_request *request, uint64_t now,
                         struct rule_facts *facts, struct arena *arena, struct cache_decision *decision)
{
    const Selvedge__CachePolicy *zone = policy->message;
    struct merged merged = {.rule = SELVEDGE__CACHE_RULE__INIT};
    if (policy->program && !merge_matching_rules(policy, facts, &merged))
        return false;
    const Selvedge__CacheRule *rule = &merged.rule;
    struct cache_settings *settings = &decision->settings;
    *settings = (struct cache_settings){
        .eligibility = choose_eligibility(zone, rule->cache, request->target, now),
        .browser_ttl = {zone->least_browser_ttl ? TTL_AT_LEAST : TTL_RESPECT_ORIGIN, zone->least_browser_ttl},
        .forbids_stale_while_updating = rule->stale_while_updating == SELVEDGE__CACHE_RULE__SWITCH__OFF,
        .has_deception_armor = is_on(rule->deception_armor),
    };
    if (rule->browser_ttl)
        settings->browser_ttl = ttl_of(rule->browser_ttl);
    bool is_by_device = is_on(rule->by_device_type) || (rule->key && rule->key->by_device_type);
    decision->device_type = is_by_device ? cache_device_type(&request->fields) : BYTES("");
    struct key_recipe recipe = {
        .custom = rule->key,
        .custom_digest = merged.key_digest,
        .ignores_query = zone->level == SELVEDGE__CACHE_POLICY__LEVEL__IGNORE_QUERY && !(rule->key && rule->key->query),
        .sorts_query = is_on(rule->sorts_query),
        .device_type = decision->device_type,
    };
    return (!rule->edge_ttl || copy_edge_ttl(rule->edge_ttl, arena, settings)) &&
           cache_key_target(&recipe, request->target, facts, arena, &settings->key_target) &&
           cache_key_extra(&recipe, &request->fields, facts, arena, &settings->key_extra);
}
