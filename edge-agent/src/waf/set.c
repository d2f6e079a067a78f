#include "waf/set.h"

#include "base/unpack.h"
#include "waf/loader.h"
#include "waf/sieve.h"

#include <stdlib.h>

enum {
    MAX_ENTRY = 4 << 20,
    MAX_MEMORY = 64 << 20,
    MAX_EXEMPTIONS = 2048,
    MAX_CATEGORIES = 64,
    MAX_LEVEL = 4,
    MAX_SCORE = 1000,
};

size_t set_find_rule(const struct waf_set *set, struct bytes id)
{
    size_t position = id.length == WAF_ID_LENGTH ? 0 : set->rule_count;
    while (position < set->rule_count && memcmp(set->rules[position].source->id.data, id.data, WAF_ID_LENGTH) != 0)
        position++;
    return position;
}

bool action_is_a_verdict(Selvedge__Action action)
{
    return action >= SELVEDGE__ACTION__BLOCK && action <= SELVEDGE__ACTION__LOG;
}

static bool add_rule(struct loader *loader, const Selvedge__ManagedRule *source)
{
    struct waf_set *set = loader->set;
    struct bytes id = bytes_of_field(source->id);
    loader->number = source->number;
    if (id.length != WAF_ID_LENGTH || set_find_rule(set, id) < set->rule_count || bytes_equal(id, set->judge_id))
        return loader_refuse(loader, "has no id of its own");
    loader->problem->is_in_rule = true;
    memcpy(loader->problem->rule_id, id.data, WAF_ID_LENGTH);
    if (!loader_knows(loader, &source->base))
        return false;
    if (source->level < 1 || source->level > MAX_LEVEL)
        return loader_refuse(loader, "has a level outside 1 to %d", MAX_LEVEL);
    if (source->score ? source->action || source->score > MAX_SCORE : !action_is_a_verdict(source->action))
        return loader_refuse(loader, "must either score up to %d, or block, challenge or log", MAX_SCORE);
    if (source->score && !set->judge_id.length)
        return loader_refuse(loader, "scores in a set that has no judge");
    if (source->n_categories > MAX_CATEGORIES)
        return loader_refuse(loader, "is in more than %d categories", MAX_CATEGORIES);
    if (!source->n_conditions)
        return loader_refuse(loader, "has no condition");
    mask_set(&set->scoring, set->rule_count, source->score);
    struct managed_rule *rule = &set->rules[set->rule_count++];
    rule->source = source;
    loader->problem->is_in_rule = !load_chain(loader, source->conditions, source->n_conditions, &rule->chain);
    return !loader->problem->is_in_rule;
}

static bool load_removal(struct loader *loader, const Selvedge__Removal *source, struct removal *removal)
{
    for (size_t i = 0; i < source->n_rules; i++) {
        if (source->rules[i] >= loader->set->rule_count)
            return loader_refuse(loader, "removes a rule that the set lacks");
        mask_set(&removal->rules, source->rules[i], true);
    }
    return loader_knows(loader, &source->base) &&
           load_fields(loader, source->fields, source->n_fields, &removal->fields);
}

static bool add_exemption(struct loader *loader, const Selvedge__Exemption *source)
{
    struct waf_set *set = loader->set;
    struct exemption *exemption = &set->exemptions[set->exemption_count++];
    loader->number = source->number;
    while (exemption->profile < set->profile_count && strcmp(set->profiles[exemption->profile], source->profile) != 0)
        exemption->profile++;
    if (exemption->profile == MAX_PROFILES)
        return loader_refuse(loader, "goes over the limit of %d profiles", MAX_PROFILES - 1);
    if (exemption->profile == set->profile_count)
        set->profiles[set->profile_count++] = source->profile;
    if (!(exemption->removals = loader_allocate(loader, source->n_removals, sizeof *exemption->removals)))
        return false;
    for (size_t i = 0; i < source->n_removals; i++)
        if (!load_removal(loader, source->removals[i], &exemption->removals[exemption->removal_count++]))
            return false;
    return loader_knows(loader, &source->base) &&
           load_chain(loader, source->conditions, source->n_conditions, &exemption->chain);
}

static bool load(struct loader *loader, struct bytes entry)
{
    struct waf_set *set = loader->set;
    if (entry.length > MAX_ENTRY)
        return loader_refuse(loader, "is larger than %d bytes", MAX_ENTRY);
    bool lacked_room;
    const Selvedge__ManagedSet *source = unpack(&selvedge__managed_set__descriptor, entry, &set->arena, &lacked_room);
    if (!source)
        return lacked_room ? loader_lack_memory(loader) : loader_refuse(loader, "is malformed");
    if (!loader_knows(loader, &source->base))
        return false;
    if (source->n_rules > WAF_MAX_RULES || source->n_exemptions > MAX_EXEMPTIONS)
        return loader_refuse(loader, "has more than %d rules or %d exemptions", WAF_MAX_RULES, MAX_EXEMPTIONS);
    set->judge_id = bytes_of_field(source->judge_id);
    if (set->judge_id.length && set->judge_id.length != WAF_ID_LENGTH)
        return loader_refuse(loader, "has a judge whose id is not %d bytes", WAF_ID_LENGTH);
    if (!(set->rules = loader_allocate(loader, source->n_rules, sizeof *set->rules)) ||
        !(set->exemptions = loader_allocate(loader, source->n_exemptions, sizeof *set->exemptions)))
        return false;
    for (size_t i = 0; i < source->n_rules; i++)
        if (!add_rule(loader, source->rules[i]))
            return false;
    for (size_t i = 0; i < source->n_exemptions; i++)
        if (!add_exemption(loader, source->exemptions[i]))
            return false;
    loader->number = 0;
    return sieve_build(set) || loader_lack_memory(loader);
}

struct waf_set *waf_set_load(struct bytes entry, struct waf_problem *problem)
{
    *problem = (struct waf_problem){0};
    struct loader loader = {.set = malloc(sizeof *loader.set), .problem = problem};
    if (!loader.set) {
        loader_lack_memory(&loader);
        return NULL;
    }
    *loader.set =
        (struct waf_set){.references = 1, .arena = arena_with_limit(MAX_MEMORY), .profiles = {""}, .profile_count = 1};
    if (load(&loader, entry))
        return loader.set;
    waf_set_release(loader.set);
    return NULL;
}

void waf_set_release(struct waf_set *set)
{
    if (!set || --set->references)
        return;
    sieve_destroy(set->sieve);
    destroy_matchers(set);
    arena_clear(&set->arena);
    free(set);
}
