#include "firewall/trial_entries.h"

#include "cache_rules/policy.h"
#include "firewall/access.h"
#include "rules/list.h"
#include "store/format.h"
#include "traffic/policy.h"

#include <stdlib.h>

static int compare_entries(const void *a, const void *b)
{
    const struct trial_entry *first = a;
    const struct trial_entry *second = b;
    return first->scope != second->scope ? (int)first->scope - (int)second->scope
                                         : bytes_compare(first->key, second->key);
}

const struct trial_entry *trial_entries_find(const struct trial_entries *entries, enum firewall_scope scope,
                                             uint8_t kind, struct bytes rest)
{
    uint8_t buffer[MAX_KEY_SIZE];
    struct writer key = writer_on(buffer, sizeof buffer);
    write_u8(&key, kind);
    write_bytes(&key, rest);
    struct trial_entry sought = {.scope = scope, .key = writer_bytes(&key)};
    return entries->count ? bsearch(&sought, entries->items, entries->count, sizeof sought, compare_entries) : NULL;
}

static bool check_access_rule(struct bytes packed, struct firewall_fault *fault)
{
    Selvedge__AccessRule *rule = selvedge__access_rule__unpack(NULL, packed.length, packed.data);
    bool is_valid = rule && access_rule_is_valid(rule);
    selvedge__access_rule__free_unpacked(rule, NULL);
    return is_valid || firewall_fail(fault, "an access rule is malformed");
}

static bool load_entry(struct trial_entries *entries, struct trial_entry *entry, struct firewall_fault *fault)
{
    struct reader key = reader_on(entry->key);
    uint8_t kind = read_u8(&key);
    if (kind == KIND_FIREWALL && !key.rest.length) {
        const struct firewall_policy *policy = entries->policies[entry->scope] =
            firewall_policy_load(entry->value, fault);
        return policy && check_scope(policy->message, entry->scope, fault);
    }
    if (traffic_has_kind(kind) && entry->scope == (kind == KIND_BULK_REDIRECTS ? SCOPE_ORGANIZATION : SCOPE_ZONE) &&
        !key.rest.length)
        return traffic_policy_is_sound(kind, entry->value, fault);
    if (kind == KIND_CACHE_POLICY && entry->scope == SCOPE_ZONE && !key.rest.length)
        return cache_policy_is_sound(entry->value, fault);
    if (kind == KIND_ACCESS_RULE && entry->scope != SCOPE_PLATFORM && access_target_is_valid(key.rest))
        return check_access_rule(entry->value, fault);
    if (kind == KIND_MANAGED_SET && entry->scope == SCOPE_PLATFORM && key.rest.length == FIREWALL_ID_SIZE)
        return (entry->set = firewall_set_load(entry->value, fault)) != NULL;
    if (kind != KIND_LIST || entry->scope != SCOPE_ORGANIZATION || key.rest.length != FIREWALL_ID_SIZE)
        return firewall_fail(fault, "an entry of kind %u is not the firewall's, or has the wrong key or scope", kind);
    const char *reason = rule_list_check(entry->value);
    return !reason || firewall_fail(fault, "a list: %s", reason);
}

static bool has_sets_of(const struct trial_entries *entries, const struct firewall_rules *rules,
                        struct firewall_fault *fault)
{
    for (size_t i = 0; i < rules->count; i++) {
        const Selvedge__Rule *rule = rules->items[i].message;
        if (rule->action == SELVEDGE__ACTION__EXECUTE &&
            !trial_entries_find(entries, SCOPE_PLATFORM, KIND_MANAGED_SET, bytes_of_field(rule->execute->set_id))) {
            firewall_fail(fault, "the managed set that it executes is missing");
            return firewall_blame(fault, bytes_of_field(rule->id));
        }
    }
    return true;
}

bool trial_entries_load(struct trial_entries *entries, const Selvedge__Trial *trial, struct firewall_fault *fault)
{
    static const enum firewall_scope scopes[] = {
        [SELVEDGE__TRIAL_ENTRY__SCOPE__ZONE] = SCOPE_ZONE,
        [SELVEDGE__TRIAL_ENTRY__SCOPE__ORGANIZATION] = SCOPE_ORGANIZATION,
        [SELVEDGE__TRIAL_ENTRY__SCOPE__PLATFORM] = SCOPE_PLATFORM,
    };
    if (!(entries->items = calloc(trial->n_entries + 1, sizeof *entries->items)))
        return firewall_lack_memory(fault);
    for (; entries->count < trial->n_entries; entries->count++) {
        const Selvedge__TrialEntry *given = trial->entries[entries->count];
        if ((unsigned)given->scope >= COUNT_OF(scopes))
            return firewall_fail(fault, "an entry's scope is unknown");
        entries->items[entries->count] =
            (struct trial_entry){scopes[given->scope], bytes_of_field(given->key), bytes_of_field(given->value), NULL};
    }
    qsort(entries->items, entries->count, sizeof *entries->items, compare_entries);
    for (size_t i = 0; i < entries->count; i++) {
        if (i && compare_entries(&entries->items[i - 1], &entries->items[i]) == 0)
            return firewall_fail(fault, "a scope has the same key twice");
        if (!load_entry(entries, &entries->items[i], fault))
            return false;
    }
    /* Rules can be checked without their sets, which take far longer to load. */
    for (enum firewall_scope scope = 0; trial->n_visits && scope < SCOPE_COUNT; scope++)
        if (entries->policies[scope] && !has_sets_of(entries, &entries->policies[scope]->phases[PHASE_MANAGED], fault))
            return false;
    return true;
}

void trial_entries_clear(struct trial_entries *entries)
{
    for (enum firewall_scope scope = 0; scope < SCOPE_COUNT; scope++)
        firewall_policy_destroy(entries->policies[scope]);
    for (size_t i = 0; i < entries->count; i++)
        if (entries->items[i].set)
            waf_set_release(entries->items[i].set);
    free(entries->items);
    *entries = (struct trial_entries){0};
}
