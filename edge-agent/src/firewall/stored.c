#include "firewall/stored.h"

#include "base/log.h"
#include "store/candidate.h"
#include "store/format.h"

#include <stdlib.h>

enum {
    POLICY_BUDGET = 512 << 20,
    SET_BUDGET = 512 << 20,
    SET_WEIGHT_PER_PACKED_BYTE = 8,
};

/* A set, or what stands for an entry that is missing or will never load, so that no request tries it again. */
struct holder {
    struct cached cached;
    struct waf_set *set;
};

static void destroy_holder(struct cached *cached)
{
    struct holder *holder = CONTAINER_OF(cached, struct holder, cached);
    if (holder->set)
        waf_set_release(holder->set);
    free(holder);
}

static struct holder *create_holder(void)
{
    struct holder *holder = malloc(sizeof *holder);
    if (holder)
        *holder = (struct holder){.cached = {.weight = 2 * sizeof *holder, .destroy = destroy_holder}};
    return holder;
}

static void complain(const char *subject, const uint8_t *id, const struct firewall_fault *fault)
{
    char text[2 * STORE_ID_SIZE + 1] = "";
    struct writer writer = writer_on(text, sizeof text - 1);
    write_hex(&writer, bytes_of(id, STORE_ID_SIZE));
    log_error("cannot load %s %s, so requests that need it are refused: %s", subject, text, fault->reason);
}

static struct cached *decode_policy(const struct entry_name *name, struct bytes packed)
{
    struct firewall_fault fault;
    struct firewall_policy *policy = firewall_policy_load(packed, &fault);
    if (policy)
        return &policy->cached;
    if (fault.lacked_memory)
        return NULL;
    complain("the firewall of scope", name->zone_id, &fault);
    struct holder *holder = create_holder();
    return holder ? &holder->cached : NULL;
}

static struct cached *decode_set(const struct entry_name *name, struct bytes packed)
{
    struct holder *holder = create_holder();
    if (!holder)
        return NULL;
    struct firewall_fault fault = {.reason = "it is missing"};
    holder->cached.weight += SET_WEIGHT_PER_PACKED_BYTE * packed.length;
    if (packed.length && (holder->set = firewall_set_load(packed, &fault)))
        return &holder->cached;
    if (fault.lacked_memory) {
        free(holder);
        return NULL;
    }
    complain("the managed set", name->id, &fault);
    return &holder->cached;
}

void stored_firewalls_init(struct stored_firewalls *stored, uint64_t seed)
{
    static const struct cache_kind policies = {KIND_FIREWALL, POLICY_BUDGET, decode_policy};
    static const struct cache_kind sets = {KIND_MANAGED_SET, SET_BUDGET, decode_set};
    entry_cache_init(&stored->policies, &policies, seed);
    entry_cache_init(&stored->sets, &sets, seed);
}

bool stored_policy_find(struct stored_firewalls *stored, const struct store_view *view, const uint8_t *scope_id,
                        struct firewall_policy **policy)
{
    *policy = NULL;
    struct cached *cached = entry_cache_find(&stored->policies, view, scope_id, NULL);
    if (!cached)
        return false;
    bool is_loaded = cached->destroy != destroy_holder;
    if (is_loaded && !digest_equal(cached->hash, (struct digest){0}))
        *policy = CONTAINER_OF(cached, struct firewall_policy, cached);
    else
        cached_release(cached);
    return is_loaded;
}

bool stored_policy_needs_loading(struct stored_firewalls *stored, const struct store_view *view,
                                 const uint8_t *scope_id)
{
    return entry_cache_must_decode(&stored->policies, view, scope_id, NULL);
}

struct waf_set *stored_set_find(struct stored_firewalls *stored, const struct store_view *view, const uint8_t *id)
{
    const uint8_t *scope_id = store_scope_in_force(view, KIND_MANAGED_SET, bytes_of(id, STORE_ID_SIZE));
    struct cached *cached = scope_id ? entry_cache_find(&stored->sets, view, scope_id, id) : NULL;
    if (!cached)
        return NULL;
    struct waf_set *set = CONTAINER_OF(cached, struct holder, cached)->set;
    cached_release(cached); /* The cache still has its own reference. */
    return set;
}
