#include "cache_rules/check.h"

#include "cache_rules/settings.h"
#include "traffic/check.h"

static bool check_status_ttl(const Selvedge__StatusTtl *ttl, struct firewall_fault *fault)
{
    if (ttl->first < 100 || ttl->first > ttl->last || ttl->last > 999 || ttl->seconds < STATUS_TTL_NO_STORE)
        return firewall_fail(fault, "a lifetime by status is malformed");
    return check_known_fields(&ttl->base, fault);
}

static bool check_ttl(const Selvedge__CacheTtl *ttl, Selvedge__CacheTtl__Mode last_mode, size_t most_statuses,
                      struct firewall_fault *fault)
{
    if (!ttl)
        return true;
    if ((unsigned)ttl->mode > last_mode || ttl->seconds > INT32_MAX)
        return firewall_fail(fault, "a lifetime is malformed");
    if (ttl->n_by_status > most_statuses)
        return firewall_fail(fault, "it has more than %zu lifetimes by status", most_statuses);
    for (size_t i = 0; i < ttl->n_by_status; i++)
        if (!check_status_ttl(ttl->by_status[i], fault))
            return false;
    return check_known_fields(&ttl->base, fault);
}

static bool check_count(size_t count, struct firewall_fault *fault)
{
    return count <= MAX_KEY_ITEMS || firewall_fail(fault, "a list in the key has more than %d items", MAX_KEY_ITEMS);
}

static bool check_items(const ProtobufCBinaryData *items, size_t count, struct firewall_fault *fault)
{
    for (size_t i = 0; i < count; i++)
        if (!items[i].len || items[i].len > MAX_KEY_ITEM)
            return firewall_fail(fault, "a name in the key is empty, or has more than %d bytes", MAX_KEY_ITEM);
    return check_count(count, fault);
}

static bool check_key(const Selvedge__CacheKey *key, struct firewall_fault *fault)
{
    if ((unsigned)key->query > SELVEDGE__CACHE_KEY__QUERY__ONLY_LISTED)
        return firewall_fail(fault, "the key's use of the query is unknown");
    for (size_t i = 0; i < key->n_header_words; i++) {
        const Selvedge__HeaderWord *pair = key->header_words[i];
        if (!check_items(&pair->name, 1, fault) || !check_items(&pair->word, 1, fault) ||
            !check_known_fields(&pair->base, fault))
            return false;
    }
    return check_count(key->n_header_words, fault) && check_items(key->parameters, key->n_parameters, fault) &&
           check_items(key->header_values, key->n_header_values, fault) &&
           check_items(key->header_presences, key->n_header_presences, fault) &&
           check_items(key->cookie_values, key->n_cookie_values, fault) &&
           check_items(key->cookie_presences, key->n_cookie_presences, fault) && check_known_fields(&key->base, fault);
}

bool check_cache_rule(const Selvedge__CacheRule *rule, struct firewall_fault *fault)
{
    if (rule->id.len != FIREWALL_ID_SIZE)
        return firewall_fail(fault, "a rule's id is malformed");
    const Selvedge__CacheRule__Switch switches[] = {
        rule->cache, rule->stale_while_updating, rule->deception_armor, rule->sorts_query, rule->by_device_type,
    };
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if ((unsigned)switches[i] > SELVEDGE__CACHE_RULE__SWITCH__OFF)
            return firewall_fail(fault, "a switch is neither on nor off");
    return check_ttl(rule->edge_ttl, SELVEDGE__CACHE_TTL__MODE__BYPASS_BY_DEFAULT, MAX_STATUS_TTLS, fault) &&
           check_ttl(rule->browser_ttl, SELVEDGE__CACHE_TTL__MODE__BYPASS, 0, fault) &&
           (!rule->key || check_key(rule->key, fault)) && check_known_fields(&rule->base, fault);
}
