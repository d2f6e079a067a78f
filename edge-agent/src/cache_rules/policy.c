#include "cache_rules/policy.h"

#include "base/log.h"
#include "cache_rules/check.h"
#include "firewall/loading.h"
#include "store/format.h"
#include "traffic/policy.h"

#include <stdlib.h>

enum {
    MAX_POLICY_MIB = 4,
    MAX_CACHE_RULES = 4096,
    WEIGHT_OF_A_RULE = 512,
    WEIGHT_OF_A_BYTE = 16, /* A short name takes a pointer, a length and an allocation. */
    POLICY_BUDGET = 256 << 20,
};

static bool digest_key(const Selvedge__CacheKey *key, struct digest *digest)
{
    uint8_t *packed = malloc(selvedge__cache_key__get_packed_size(key) + 1);
    bool is_made =
        packed && digest_of_entry(BYTES(""), bytes_of(packed, selvedge__cache_key__pack(key, packed)), digest);
    free(packed);
    return is_made;
}

static bool load_rule(struct cache_policy *policy, size_t index, struct firewall_fault *fault)
{
    Selvedge__CacheRule *rule = policy->message->rules[index];
    if (!check_cache_rule(rule, fault) || !traffic_compile_condition(policy->program, &rule->expression, fault))
        return false;
    policy->cached.weight += WEIGHT_OF_A_RULE + WEIGHT_OF_A_BYTE * selvedge__cache_rule__get_packed_size(rule);
    return !rule->key || digest_key(rule->key, &policy->key_digests[index]) || firewall_lack_memory(fault);
}

static bool load(struct cache_policy *policy, struct firewall_fault *fault)
{
    const Selvedge__CachePolicy *message = policy->message;
    if ((unsigned)message->level > SELVEDGE__CACHE_POLICY__LEVEL__NO_QUERY || message->least_browser_ttl > INT32_MAX)
        return firewall_fail(fault, "a setting is out of range");
    if (message->n_rules > MAX_CACHE_RULES)
        return firewall_fail(fault, "it has more than %d rules", MAX_CACHE_RULES);
    if (!check_known_fields(&message->base, fault))
        return false;
    if (!message->n_rules)
        return true;
    policy->key_digests = calloc(message->n_rules, sizeof *policy->key_digests);
    if (!policy->key_digests || !(policy->program = rule_program_create()))
        return firewall_lack_memory(fault);
    for (size_t i = 0; i < message->n_rules; i++)
        if (!load_rule(policy, i, fault))
            return firewall_blame(fault, bytes_of_field(message->rules[i]->id));
    if (!rule_program_finish(policy->program))
        return firewall_lack_memory(fault);
    policy->cached.weight += rule_program_weight(policy->program);
    return true;
}

static struct cache_policy *create_empty(void)
{
    struct cache_policy *policy = calloc(1, sizeof *policy);
    if (policy)
        policy->cached.weight = sizeof *policy + sizeof *policy->message;
    return policy;
}

struct cache_policy *cache_policy_load(struct bytes packed, struct firewall_fault *fault)
{
    *fault = (struct firewall_fault){.reason = "it cannot be parsed"};
    struct cache_policy *policy = create_empty();
    if (!policy) {
        firewall_lack_memory(fault);
        return NULL;
    }
    policy->message = firewall_unpack(&selvedge__cache_policy__descriptor, packed, MAX_POLICY_MIB, fault);
    if (policy->message && load(policy, fault))
        return policy;
    cache_policy_destroy(policy);
    return NULL;
}

void cache_policy_destroy(struct cache_policy *policy)
{
    if (!policy)
        return;
    free(policy->key_digests);
    rule_program_destroy(policy->program);
    selvedge__cache_policy__free_unpacked(policy->message, NULL);
    free(policy);
}

bool cache_policy_is_sound(struct bytes packed, struct firewall_fault *fault)
{
    struct cache_policy *policy = cache_policy_load(packed, fault);
    bool is_loaded = policy;
    cache_policy_destroy(policy);
    return is_loaded;
}

static void destroy(struct cached *cached)
{
    cache_policy_destroy(CONTAINER_OF(cached, struct cache_policy, cached));
}

/* An empty one is kept in place of an entry that will never load, so that no request tries that again. */
static struct cached *decode(const struct entry_name *name, struct bytes packed)
{
    struct firewall_fault fault;
    struct cache_policy *policy = cache_policy_load(packed, &fault);
    if (!policy && !fault.lacked_memory) {
        char id[2 * STORE_ID_SIZE + 1] = "";
        struct writer writer = writer_on(id, sizeof id - 1);
        write_hex(&writer, bytes_of(name->zone_id, STORE_ID_SIZE));
        log_error("cannot load the cache rules of zone %s, so nothing of it is cached: %s", id, fault.reason);
        policy = create_empty();
    }
    if (!policy)
        return NULL;
    policy->cached.destroy = destroy;
    return &policy->cached;
}

void cache_policies_init(struct entry_cache *cache, uint64_t seed)
{
    static const struct cache_kind kind = {KIND_CACHE_POLICY, POLICY_BUDGET, decode};
    entry_cache_init(cache, &kind, seed);
}
