#include "traffic/stored.h"

#include "base/log.h"
#include "store/format.h"
#include "traffic/policy.h"

#include <stdlib.h>

enum {
    POLICY_BUDGET = 256 << 20 /* For each kind of entry. */
};

static void destroy(struct cached *cached)
{
    traffic_policy_destroy(CONTAINER_OF(cached, struct traffic_policy, cached));
}

/* It is cached in the entry's place, so that no request tries that again. */
static struct traffic_policy *create_stand_in(const uint8_t *scope_id, const struct firewall_fault *fault)
{
    char id[2 * STORE_ID_SIZE + 1] = "";
    struct writer writer = writer_on(id, sizeof id - 1);
    write_hex(&writer, bytes_of(scope_id, STORE_ID_SIZE));
    log_error("cannot load the traffic rules of scope %s, so its requests are refused: %s", id, fault->reason);
    struct traffic_policy *policy = calloc(1, sizeof *policy);
    if (policy)
        policy->cached.weight = sizeof *policy;
    return policy;
}

static struct cached *decode(uint8_t kind, const struct entry_name *name, struct bytes packed)
{
    struct firewall_fault fault;
    struct traffic_policy *policy = traffic_policy_load(kind, packed, &fault);
    if (!policy && (fault.lacked_memory || !(policy = create_stand_in(name->zone_id, &fault))))
        return NULL;
    policy->cached.destroy = destroy;
    return &policy->cached;
}

static struct cached *decode_traffic(const struct entry_name *name, struct bytes packed)
{
    return decode(KIND_TRAFFIC, name, packed);
}

static struct cached *decode_request_rules(const struct entry_name *name, struct bytes packed)
{
    return decode(KIND_REQUEST_RULES, name, packed);
}

static struct cached *decode_bulk_redirects(const struct entry_name *name, struct bytes packed)
{
    return decode(KIND_BULK_REDIRECTS, name, packed);
}

void stored_traffic_init(struct entry_cache caches[static TRAFFIC_ENTRY_COUNT], uint64_t seed)
{
    static const struct cache_kind kinds[TRAFFIC_ENTRY_COUNT] = {
        [OF_TRAFFIC] = {KIND_TRAFFIC, POLICY_BUDGET, decode_traffic},
        [OF_REQUESTS] = {KIND_REQUEST_RULES, POLICY_BUDGET, decode_request_rules},
        [OF_ORGANIZATION] = {KIND_BULK_REDIRECTS, POLICY_BUDGET, decode_bulk_redirects},
    };
    for (enum traffic_entry entry = 0; entry < TRAFFIC_ENTRY_COUNT; entry++)
        entry_cache_init(&caches[entry], &kinds[entry], seed);
}

static bool has_rules(const struct traffic_policy *policy)
{
    for (enum traffic_phase phase = 0; phase < TRAFFIC_PHASE_COUNT; phase++)
        if (policy->phases[phase].count)
            return true;
    return false;
}

bool stored_traffic_take(struct cached *cached, struct traffic_policy **policy)
{
    *policy = NULL;
    struct traffic_policy *found = CONTAINER_OF(cached, struct traffic_policy, cached);
    bool is_loaded = found->message;
    if (has_rules(found))
        *policy = found;
    else
        cached_release(cached);
    return is_loaded;
}
